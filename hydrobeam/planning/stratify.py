"""Deal whole groups to splits, so that each class comes close to the wanted shares."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from hydrobeam import draws
from hydrobeam.catalog.types import Split

# What it costs for a class to be missing from a split. Any of these outweighs uneven shares.
MISSING_COST: dict[Split, float] = {"train": 1e6, "test": 1e3, "validation": 1e2}
LARGE_SHARE = 0.25
MAX_PASSES = 20
MAX_GROUPS_TO_SWAP = 24  # swaps take quadratic time, and with many groups single moves are fine enough


class _Deal:
    def __init__(self, groups: Mapping[str, Counter[str]], shares: Mapping[Split, float]) -> None:
        self.groups = groups
        self.shares = {split: share / sum(shares.values()) for split, share in shares.items() if share > 0}
        self.totals: Counter[str] = Counter()
        for counts in groups.values():
            self.totals.update(counts)
        self.held: dict[Split, Counter[str]] = {split: Counter() for split in self.shares}
        self.split_of: dict[str, Split] = {}

    def _cost(self, split: Split, label: str, count: int) -> float:
        error = count / self.totals[label] - self.shares[split]
        return error * error / self.shares[split] + (0 if count else MISSING_COST[split])

    def cost_of_adding(self, group: str, split: Split) -> float:
        held = self.held[split]
        return sum(
            self._cost(split, label, held[label] + count) - self._cost(split, label, held[label])
            for label, count in self.groups[group].items()
        )

    def add(self, group: str, split: Split) -> float:
        cost = self.cost_of_adding(group, split)
        self.held[split].update(self.groups[group])
        self.split_of[group] = split
        return cost

    def remove(self, group: str) -> float:
        split = self.split_of.pop(group)
        self.held[split].subtract(self.groups[group])
        return -self.cost_of_adding(group, split)

    def move_to_best(self, group: str) -> bool:
        old = self.split_of.get(group)
        if old:
            self.remove(group)
        best = min(self.shares, key=lambda split: self.cost_of_adding(group, split) - 1e-9 * (split == old))
        self.add(group, best)
        return best != old

    def swap_if_better(self, one: str, other: str) -> bool:
        here, there = self.split_of[one], self.split_of[other]
        if here == there:
            return False
        if self.remove(one) + self.remove(other) + self.add(one, there) + self.add(other, here) < -1e-4:
            return True
        for group, split in ((one, here), (other, there)):
            self.remove(group)
            self.add(group, split)
        return False


def stratify(
    groups: Mapping[str, Counter[str]], shares: Mapping[Split, float], seed: int, pinned: Mapping[str, Split]
) -> dict[str, Split]:
    """`groups` counts each group's splices by class. A class with few groups fills train, then test."""
    deal = _Deal(groups, shares)
    kept = {group: pinned[group] for group in groups if group in pinned}
    if len(deal.shares) == 1:
        return dict.fromkeys(groups, next(iter(deal.shares))) | kept
    for group, split in kept.items():
        if split in deal.shares:
            deal.add(group, split)
    # A group that dominates a class goes first: dealt late, it would be stuck alone in a small split.
    large = {g for g, counts in groups.items() if any(n > LARGE_SHARE * deal.totals[c] for c, n in counts.items())}
    order = sorted(
        groups.keys() - kept.keys(),
        key=lambda group: (-groups[group].total() if group in large else 0, draws.draw(seed, "split", group)),
    )
    by_class = defaultdict(list)
    for group in order:
        for label in groups[group]:
            by_class[label].append(group)
    swappable = [members for _, members in sorted(by_class.items()) if len(members) <= MAX_GROUPS_TO_SWAP]
    for _ in range(MAX_PASSES):
        changes = sum(deal.move_to_best(group) for group in order)
        for members in swappable:
            changes += sum(deal.swap_if_better(one, other) for i, one in enumerate(members) for other in members[:i])
        if not changes:
            break
    return deal.split_of | kept
