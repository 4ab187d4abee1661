"""Cap over-represented classes, and take what is kept evenly."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate, pairwise

from hydrobeam.config.build import SelectSettings

Sizes = Mapping[int, int]  # how many groups, or recordings, have each size


def total_of(sizes: Sizes, cap: float = math.inf) -> int:
    return int(sum(min(size, cap) * count for size, count in sizes.items()))


def water_level(sizes: Sizes, total: float) -> int:
    """The lowest cap at which the capped sizes still add up to `total`."""
    return bisect_left(range(max(sizes) + 1), total, key=lambda cap: total_of(sizes, cap))


def class_cap(sizes: Collection[int], settings: SelectSettings) -> int:
    if settings.over_representation is None:
        return max(sizes)
    cap = math.floor(settings.over_representation * min(sizes) + 1e-9)
    # One tiny class must not cost most of the data.
    return max(cap, water_level(Counter(sizes), settings.keep_at_least * sum(sizes)))


def spread(sizes: Sequence[int], total: int) -> list[int]:
    """Take `total` from the groups as evenly as their sizes allow. Earlier groups give the odd ones."""
    if not 0 < total < sum(sizes):
        return [min(size, total) for size in sizes]
    level = water_level(Counter(sizes), total)
    taken = [min(size, level - 1) for size in sizes]
    can_give_more = [index for index, size in enumerate(sizes) if size >= level]
    for index in can_give_more[: total - sum(taken)]:
        taken[index] += 1
    return taken


def share_out(parts: Sequence[Sizes], total: int) -> list[int]:
    """What each part must give, so that spreading within the parts is as even as spreading over them all."""
    whole: Counter[int] = Counter()
    for part in parts:
        whole.update(part)
    if not 0 < total < total_of(whole):
        return [min(total_of(part), total) for part in parts]
    level = water_level(whole, total)
    taken = [total_of(part, level - 1) for part in parts]
    can_give_more = [total_of(part, level) - given for part, given in zip(parts, taken, strict=True)]
    return [given + odd for given, odd in zip(taken, in_proportion(can_give_more, total - sum(taken)), strict=True)]


def in_proportion(sizes: Sequence[int], total: int) -> list[int]:
    """Whole numbers that add up to `total`, which is at most the sum of the sizes. None exceeds its size."""
    whole = sum(sizes)
    return [after - before for before, after in pairwise(-(-n * total // whole) for n in accumulate(sizes, initial=0))]
