"""Find pairs of recordings that share landmarks, in time linear in their number."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hydrobeam import draws
from hydrobeam.scan.likeness import MIN_SHARED_LANDMARKS
from hydrobeam.scan.survey import Survey

Postings = NDArray[np.void]  # a landmark's key, and a recording that has it
Votes = NDArray[np.uint64]  # two recordings' numbers, packed so that sorting groups them by the first

# A key that many recordings share pairs each with only a few. They are ranked at random, or the neighbours of a cut
# would always be the other cuts of its tape.
REACH = 3
CANDIDATES_PER_RECORDING = 3
_POSTING = np.dtype([("key", "u4"), ("rank", "u4"), ("owner", "u4")])
_LOW_HALF = np.uint64(2**32 - 1)


def _by_address(values: NDArray[Any], addresses: NDArray[Any]) -> Iterator[tuple[int, NDArray[Any]]]:
    order = addresses.argsort()
    distinct, starts = np.unique(addresses[order], return_index=True)
    return zip(distinct.tolist(), np.split(values[order], starts)[1:], strict=True)


def postings_by_bucket(surveys: Sequence[Survey], buckets: int) -> Iterator[tuple[int, Postings]]:
    owners = np.array([(0, draws.draw(0, one.recording.name) >> 32, one.number) for one in surveys], _POSTING)
    postings = np.repeat(owners, [len(one.sketch) // 4 for one in surveys])
    postings["key"] = np.frombuffer(b"".join(one.sketch for one in surveys), "<u4")
    return _by_address(postings, postings["key"] % buckets)


def votes_by_page(bucket: Sequence[Postings], page_starts: Sequence[int]) -> Iterator[tuple[int, Votes]]:
    """For each key that two recordings share, each gets a vote for the other."""
    postings = np.concatenate(bucket)
    postings = postings[np.lexsort((postings["owner"], postings["rank"], postings["key"]))]
    keys, owners = postings["key"], postings["owner"].astype(np.uint64)
    onward = np.concatenate(
        [(owners[:-step] << 32 | owners[step:])[keys[step:] == keys[:-step]] for step in range(1, REACH + 1)]
    )
    votes = np.concatenate([onward, onward << 32 | onward >> 32])
    return _by_address(votes, np.searchsorted(np.array(page_starts, np.uint64), votes >> 32, side="right") - 1)


def likeliest(votes: Sequence[Votes]) -> list[tuple[int, int]]:
    """The pairs that are worth comparing."""
    pairs, counts = np.unique(np.concatenate([np.zeros(0, np.uint64), *votes]), return_counts=True)
    pairs, counts = pairs[counts >= MIN_SHARED_LANDMARKS], counts[counts >= MIN_SHARED_LANDMARKS]
    pairs = pairs[np.lexsort((-counts, pairs >> 32))]
    ones = pairs >> 32
    best = np.arange(len(pairs)) - ones.searchsorted(ones) < CANDIDATES_PER_RECORDING
    return list(zip(ones[best].tolist(), (pairs[best] & _LOW_HALF).tolist(), strict=True))
