"""Tell which of some candidate pairs are near-duplicates."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from hydrobeam.audio import open_audio
from hydrobeam.planning.regrouping import Link, Member
from hydrobeam.scan.likeness import MIN_AGREEMENT, Fingerprint, agreement, fingerprint


class Excerpt(NamedTuple):
    member: Member
    number: int
    location: str
    channel: int
    first_frame: int
    known_copies: tuple[str, ...] | None  # if it is as an earlier build found it


def compare(pairs: Iterable[list[Excerpt]], rate: int) -> list[Link]:
    @lru_cache(maxsize=8)
    def heard(excerpt: Excerpt) -> Fingerprint:
        with open_audio(excerpt.location) as reader:
            return fingerprint(reader, excerpt.channel, excerpt.first_frame, rate)

    def alike(one: Excerpt, other: Excerpt) -> bool:
        if one.known_copies is not None and other.known_copies is not None:
            return other.member.name in one.known_copies
        return agreement(heard(one), heard(other)) >= MIN_AGREEMENT

    return [(one.member, other.member) for one, other in pairs if alike(one, other)]
