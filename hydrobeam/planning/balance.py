"""Cap over-represented classes."""

import math
from bisect import bisect_left
from collections.abc import Collection, Sequence

from hydrobeam.config.build import SelectSettings


def water_level(sizes: Collection[int], total: float) -> int:
    """The lowest cap at which the capped sizes still add up to `total`."""
    return bisect_left(range(max(sizes) + 1), total, key=lambda cap: sum(min(size, cap) for size in sizes))


def class_cap(sizes: Collection[int], settings: SelectSettings) -> int:
    if settings.over_representation is None:
        return max(sizes)
    cap = math.floor(settings.over_representation * min(sizes) + 1e-9)
    # One tiny class must not cost most of the data.
    return max(cap, water_level(sizes, settings.keep_at_least * sum(sizes)))


def spread(sizes: Sequence[int], total: int) -> list[int]:
    """Take `total` from the groups as evenly as their sizes allow. Earlier groups give the odd ones."""
    if total >= sum(sizes):
        return list(sizes)
    level = water_level(sizes, total)
    taken = [min(size, level - 1) for size in sizes]
    can_give_more = [index for index, size in enumerate(sizes) if size >= level]
    for index in can_give_more[: total - sum(taken)]:
        taken[index] += 1
    return taken
