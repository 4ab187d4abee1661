"""Find pairs of recordings that share landmarks, in time linear in their number.

A posting is a landmark's key and a recording's number; a vote is two recordings' numbers, the lower first.
Each is packed into 64 bits, so that sorting does the grouping.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from hydrobeam.scan.likeness import MIN_SHARED_LANDMARKS

Pairs = NDArray[np.uint64]

# A key that many recordings share pairs each with only the next few. That still chains true copies together.
REACH = 3
CANDIDATES_PER_RECORDING = 3
_LOW_HALF = np.uint64(2**32 - 1)


def _by_address(pairs: Pairs, addresses: NDArray[np.integer]) -> Iterator[tuple[int, Pairs]]:
    order = addresses.argsort(kind="stable")
    distinct, starts = np.unique(addresses[order], return_index=True)
    return zip(distinct.tolist(), np.split(pairs[order], starts)[1:], strict=True)


def postings_by_bucket(sketches: Sequence[tuple[int, bytes]], buckets: int) -> Iterator[tuple[int, Pairs]]:
    keys = np.frombuffer(b"".join(sketch for _, sketch in sketches), "<u4")
    owners = np.repeat(np.array([owner for owner, _ in sketches], np.uint64), [len(s) // 4 for _, s in sketches])
    return _by_address((keys.astype(np.uint64) << 32 | owners).astype(np.uint64, copy=False), keys % buckets)


def votes_by_page(bucket: Sequence[Pairs], page_starts: Sequence[int]) -> Iterator[tuple[int, Pairs]]:
    """One vote for each key that two recordings share, for the page of the first."""
    postings = np.sort(np.concatenate(bucket))
    keys, owners = postings >> 32, postings & _LOW_HALF
    votes = np.concatenate(
        [(owners[:-step] << 32 | owners[step:])[keys[step:] == keys[:-step]] for step in range(1, REACH + 1)]
    )
    return _by_address(votes, np.searchsorted(np.array(page_starts, np.uint64), votes >> 32, side="right") - 1)


def likeliest(votes: Sequence[Pairs]) -> list[tuple[int, int]]:
    """The pairs that are worth comparing."""
    pairs, counts = np.unique(np.concatenate([np.zeros(0, np.uint64), *votes]), return_counts=True)
    pairs, counts = pairs[counts >= MIN_SHARED_LANDMARKS], counts[counts >= MIN_SHARED_LANDMARKS]
    pairs = pairs[np.lexsort((-counts, pairs >> 32))]
    ones = pairs >> 32
    best = np.arange(len(pairs)) - ones.searchsorted(ones) < CANDIDATES_PER_RECORDING
    return list(zip(ones[best].tolist(), (pairs[best] & _LOW_HALF).tolist(), strict=True))
