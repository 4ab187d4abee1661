"""Find near-duplicates, and audio that an earlier build split under another group."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from beam_pipeline.batches import Batch, addressing
from beam_pipeline.job import Job
from beam_pipeline.stash import Stashed
from hydrobeam.audio import open_audio
from hydrobeam.dataset.history import History
from hydrobeam.planning.candidates import Postings, Votes, likeliest, postings_by_bucket, votes_by_page
from hydrobeam.planning.regrouping import Claim, Link, Member, Regrouping, claims
from hydrobeam.scan.likeness import MIN_AGREEMENT, Fingerprint, agreement, fingerprint
from hydrobeam.scan.survey import Survey

PAIRS_PER_TASK = 32


class Excerpt(NamedTuple):
    member: Member
    number: int
    location: str
    channel: int
    first_frame: int
    known_copies: tuple[str, ...] | None  # if it is as an earlier build found it


Pair = tuple[Excerpt, Excerpt]


@addressing
def postings(surveys: Batch[Survey], job: Job) -> Iterator[tuple[int, Postings]]:
    return postings_by_bucket([survey for survey in surveys if survey.splices], job.buckets)


@addressing
def votes(bucket: tuple[int, Batch[Postings]], job: Job) -> Iterator[tuple[int, Votes]]:
    return votes_by_page(bucket[1].items, job.page_starts)


@addressing
def excerpts(surveys: Batch[Survey], job: Job) -> Iterator[tuple[int, Excerpt]]:
    for survey in surveys:
        if survey.splices:
            place = survey.recording.location, survey.channel, survey.first_frame
            known_copies = survey.past.copies if survey.cached else None
            yield job.page_of(survey.number), Excerpt(Member.of(survey), survey.number, *place, known_copies)


@addressing
def propose(page: tuple[int, Batch[Excerpt], Batch[Votes]], job: Job) -> Iterator[tuple[int, tuple[Excerpt, int]]]:
    _, own, voted = page
    by_number = {excerpt.number: excerpt for excerpt in own}
    return ((job.page_of(other), (by_number[one], other)) for one, other in likeliest(voted.items))


@addressing
def pair_up(page: tuple[int, Batch[Excerpt], Batch[tuple[Excerpt, int]]]) -> Iterator[tuple[str, Pair]]:
    number, own, proposed = page
    by_number = {excerpt.number: excerpt for excerpt in own}
    pairs = sorted({(min(one, by_number[other]), max(one, by_number[other])) for one, other in proposed})
    # Cuts of one tape are most of the candidates, and they are together already.
    apart = [(a, b) for a, b in pairs if not (a.member.groups == b.member.groups and a.member.free and b.member.free)]
    return ((f"{number}.{index // PAIRS_PER_TASK}", pair) for index, pair in enumerate(apart))


def compare(task: tuple[str, Batch[Pair]], rate: int) -> list[Link]:
    @lru_cache(maxsize=8)
    def heard(excerpt: Excerpt) -> Fingerprint:
        with open_audio(excerpt.location) as reader:
            return fingerprint(reader, excerpt.channel, excerpt.first_frame, rate)

    def alike(one: Excerpt, other: Excerpt) -> bool:
        if one.known_copies is not None and other.known_copies is not None:
            return other.member.name in one.known_copies
        return agreement(heard(one), heard(other)) >= MIN_AGREEMENT

    return [(one.member, other.member) for one, other in task[1] if alike(one, other)]


@addressing
def members_by_audio(surveys: Batch[Survey], job: Job) -> Iterator[tuple[int, tuple[str, Member]]]:
    for survey in surveys:
        # Of an annotated recording only some spans were read, so the probe has to stand for it.
        audio = survey.content_hash or survey.probe_hash
        yield job.bucket_of(audio or survey.recording.name), (audio, Member.of(survey))


def find_claims(bucket: tuple[int, Batch[tuple[str, Member]]], history: Mapping[int, Stashed[History]]) -> list[Claim]:
    number, members = bucket
    splits = history[number].fetch().audio
    return [claim for audio, member in members for claim in claims(member, splits.get(audio))]


@addressing
def to_pages(surveys: Batch[Survey], regrouping: Regrouping, job: Job) -> Iterator[tuple[int, Survey]]:
    for survey in map(regrouping.apply, surveys):
        yield job.page_of(survey.number), replace(survey, sketch=b"") if survey.sketch else survey
