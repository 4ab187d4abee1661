"""Find pairs of recordings that share landmarks, in time linear in their number."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

BUCKETS = 16
# A key that many recordings share pairs each with only the next few. That still chains true copies together.
REACH = 3


class Postings(NamedTuple):
    """Which recordings have which keys."""

    keys: NDArray[np.uint32]
    owners: NDArray[np.uint64]


def bucket_postings(sketches: Sequence[tuple[int, bytes]]) -> Iterator[tuple[int, Postings]]:
    keys = np.frombuffer(b"".join(sketch for _, sketch in sketches), "<u4")
    owners = np.repeat(np.array([owner for owner, _ in sketches], np.uint64), [len(s) // 4 for _, s in sketches])
    for bucket in range(BUCKETS):
        if (mine := keys % BUCKETS == bucket).any():
            yield bucket, Postings(keys[mine], owners[mine])


def shared_keys(bucket: Iterable[Postings]) -> Iterator[tuple[int, Counter[int]]]:
    """For each owner, how many of this bucket's keys it shares with which higher owners."""
    keys, owners = map(np.concatenate, zip(*bucket, strict=True))
    order = np.lexsort((owners, keys))
    keys, owners = keys[order], owners[order]
    votes: dict[int, Counter[int]] = {}
    for step in range(1, REACH + 1):
        same = np.flatnonzero(keys[step:] == keys[:-step])
        for one, other in zip(owners[same].tolist(), owners[same + step].tolist(), strict=True):
            votes.setdefault(one, Counter())[other] += 1
    yield from votes.items()
