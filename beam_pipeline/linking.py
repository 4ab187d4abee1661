"""Keep near-duplicate recordings in one group."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import apache_beam as beam

from beam_pipeline.composite import composite
from beam_pipeline.job import Job
from hydrobeam import draws
from hydrobeam.audio import open_audio
from hydrobeam.dataset.history import History
from hydrobeam.features.arrays import Spectrum
from hydrobeam.planning.candidates import bucket_postings, shared_keys
from hydrobeam.planning.regrouping import Claim, Link, Member, Regrouping, claims, regroup
from hydrobeam.scan.likeness import MIN_AGREEMENT, MIN_SHARED_LANDMARKS, agreement, excerpt_rate, excerpt_spectrum
from hydrobeam.scan.survey import Survey

CANDIDATES_PER_RECORDING = 3
SKETCHES_PER_BATCH = 4096


class Excerpt(NamedTuple):
    member: Member
    location: str
    channel: int
    first_frame: int
    cached: bool


def _owner(survey: Survey) -> int:
    return draws.draw(0, survey.recording.name) >> 1


def _sketches(survey: Survey) -> list[tuple[int, bytes]]:
    return [(_owner(survey), survey.sketch)] if survey.splices else []


def _excerpts(survey: Survey) -> list[tuple[int, Excerpt]]:
    excerpt = Excerpt(Member.of(survey), survey.recording.location, survey.channel, survey.first_frame, survey.cached)
    return [(_owner(survey), excerpt)] if survey.splices else []


def _propose(joined: Any) -> Iterator[tuple[int, Excerpt]]:
    (excerpt,), votes = joined
    likeliest = sorted(sum(votes, Counter[int]()).items(), key=lambda vote: (-vote[1], vote[0]))
    for other, shared in likeliest[:CANDIDATES_PER_RECORDING]:
        if shared >= MIN_SHARED_LANDMARKS:
            yield other, excerpt


def _verify(joined: Any, known_links: frozenset[tuple[str, str]], rate: int) -> Iterator[Link]:
    @lru_cache(maxsize=2)
    def spectrum(excerpt: Excerpt) -> Spectrum:
        with open_audio(excerpt.location) as reader:
            return excerpt_spectrum(reader, excerpt.channel, excerpt.first_frame, rate)

    (excerpt,), proposed = joined
    for candidate in proposed:
        one, other = sorted([excerpt, candidate])
        if one.member.groups == other.member.groups and one.member.free and other.member.free:
            continue  # they are together already, and cuts of one tape are most of the candidates
        if one.cached and other.cached:
            same = (one.member.name, other.member.name) in known_links
        else:
            same = agreement(spectrum(one), spectrum(other)) >= MIN_AGREEMENT
        if same:
            yield one.member, other.member


@composite
def _find_links(surveys: beam.PCollection, history: History, job: Job) -> beam.PCollection:
    excerpts = surveys | beam.FlatMap(_excerpts)
    votes = (
        surveys
        | beam.FlatMap(_sketches)
        | beam.BatchElements(SKETCHES_PER_BATCH, SKETCHES_PER_BATCH)
        | beam.FlatMap(bucket_postings)
        | beam.GroupByKey()
        | beam.Values()
        | beam.FlatMap(shared_keys)
    )
    proposed = (excerpts, votes) | "Count" >> beam.CoGroupByKey() | "Votes" >> beam.Values() | beam.FlatMap(_propose)
    pairs = (excerpts, proposed) | "Pair" >> beam.CoGroupByKey() | "Pairs" >> beam.Values()
    return pairs | beam.FlatMap(_verify, frozenset(history.links), excerpt_rate(job.settings))


def _regroup(history: History, links: Iterable[Link], moved: Iterable[Claim], job: Job) -> Regrouping:
    return regroup(links, moved, history.groups, join=job.settings.split.by != "example")


def _apply(survey: Survey, regrouping: Regrouping) -> Survey:
    return regrouping.apply(survey)


@composite
def link_copies(surveys: beam.PCollection, history: History, job: Job) -> tuple[beam.PCollection, beam.PCollection]:
    """The surveys with their final groups, and the one Regrouping that made them so."""
    links = beam.pvalue.AsIter(surveys | _find_links(history, job)) if job.settings.split.link_copies else []
    moved = beam.pvalue.AsIter(surveys | beam.FlatMap(claims, history)) if history.audio else []
    regrouping = surveys.pipeline | beam.Create([history]) | beam.Map(_regroup, links, moved, job)
    return surveys | beam.Map(_apply, beam.pvalue.AsSingleton(regrouping)), regrouping
