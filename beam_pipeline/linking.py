"""Keep near-duplicate recordings in one group, and audio that an earlier build split in its split."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import apache_beam as beam

from beam_pipeline import local_workers
from beam_pipeline.batches import addressing, deliver, deliver_together
from beam_pipeline.composite import composite, once
from beam_pipeline.job import Job
from beam_pipeline.packing import Batch
from beam_pipeline.stash import Stashed
from beam_pipeline.tasks.comparing import Excerpt, compare
from hydrobeam.dataset.history import History
from hydrobeam.planning.candidates import Pairs, likeliest, postings_by_bucket, votes_by_page
from hydrobeam.planning.regrouping import Claim, Link, Member, Regrouping, claims, regroup
from hydrobeam.scan.likeness import excerpt_rate
from hydrobeam.scan.survey import Survey

PAIRS_PER_TASK = 32


@addressing
def _postings(surveys: Batch[Survey], job: Job) -> Iterator[tuple[int, Pairs]]:
    return postings_by_bucket([(survey.number, survey.sketch) for survey in surveys if survey.splices], job.buckets)


@addressing
def _votes(postings: Batch[Pairs], job: Job) -> Iterator[tuple[int, Pairs]]:
    return votes_by_page(postings.items, job.page_starts)


@addressing
def _excerpts(surveys: Batch[Survey], job: Job) -> Iterator[tuple[int, Excerpt]]:
    for survey in surveys:
        if survey.splices:
            place = survey.recording.location, survey.channel, survey.first_frame
            known_copies = survey.past.copies if survey.cached else None
            yield job.page_of(survey.number), Excerpt(Member.of(survey), survey.number, *place, known_copies)


@addressing
def _propose(page: tuple[int, Batch[Excerpt], Batch[Pairs]], job: Job) -> Iterator[tuple[int, tuple[Excerpt, int]]]:
    _, excerpts, votes = page
    by_number = {excerpt.number: excerpt for excerpt in excerpts}
    return ((job.page_of(other), (by_number[one], other)) for one, other in likeliest(votes.items))


@addressing
def _pair(page: tuple[int, Batch[Excerpt], Batch[tuple[Excerpt, int]]]) -> Iterator[tuple[str, list[Excerpt]]]:
    number, excerpts, proposed = page
    by_number = {excerpt.number: excerpt for excerpt in excerpts}
    pairs = sorted(sorted([one, by_number[other]]) for one, other in proposed)
    # Cuts of one tape are most of the candidates, and they are together already.
    apart = [[a, b] for a, b in pairs if not (a.member.groups == b.member.groups and a.member.free and b.member.free)]
    return ((f"{number}.{index // PAIRS_PER_TASK}", pair) for index, pair in enumerate(apart))


def _verify(pairs: Batch[list[Excerpt]], rate: int) -> list[Link]:
    return local_workers.run(compare, pairs, rate)


@composite
def _find_links(surveys: beam.PCollection, job: Job) -> beam.PCollection:
    excerpts = surveys | beam.FlatMap(_excerpts, job)
    postings = surveys | beam.FlatMap(_postings, job) | "By key" >> deliver() | "Postings" >> beam.Values()
    votes = postings | beam.FlatMap(_votes, job)
    proposed = (excerpts, votes) | "To the first" >> deliver_together() | beam.FlatMap(_propose, job)
    pairs = (excerpts, proposed) | "To the second" >> deliver_together() | beam.FlatMap(_pair)
    return pairs | deliver() | beam.Values() | beam.FlatMap(_verify, excerpt_rate(job.settings))


@addressing
def _by_audio(surveys: Batch[Survey], job: Job) -> Iterator[tuple[int, tuple[str, Member]]]:
    for survey in surveys:
        # Of an annotated recording only some spans were read, so the probe has to stand for it.
        audio = survey.content_hash or survey.probe_hash
        yield job.bucket_of(audio or survey.recording.name), (audio, Member.of(survey))


def _claims(bucket: tuple[int, Batch[tuple[str, Member]]], history: Mapping[int, Stashed[History]]) -> list[Claim]:
    number, members = bucket
    splits = history[number].fetch().audio
    return [claim for audio, member in members for claim in claims(member, splits.get(audio))]


def _regroup(job: Job, links: Iterable[Link], moved: Iterable[Claim]) -> Regrouping:
    return regroup(list(links), list(moved), join=job.settings.split.by != "example")


@addressing
def _to_pages(surveys: Batch[Survey], regrouping: Regrouping, job: Job) -> Iterator[tuple[int, Survey]]:
    for survey in map(regrouping.apply, surveys):
        yield job.page_of(survey.number), replace(survey, sketch=b"") if survey.sketch else survey


@composite
def link_copies(
    surveys: beam.PCollection, history: Mapping[int, Stashed[History]], job: Job
) -> tuple[beam.PCollection, beam.PCollection]:
    """Each page with its surveys in their final groups, and the one Regrouping that made them so."""
    links = beam.pvalue.AsIter(surveys | "Find" >> _find_links(job)) if job.settings.split.link_copies else []
    moved = []
    if history:
        by_audio = surveys | beam.FlatMap(_by_audio, job) | "By audio" >> deliver()
        moved = beam.pvalue.AsIter(by_audio | beam.FlatMap(_claims, history))
    regrouping = surveys.pipeline | "Regroup" >> once(_regroup, job, links, moved)
    return surveys | beam.FlatMap(_to_pages, beam.pvalue.AsSingleton(regrouping), job) | deliver(), regrouping
