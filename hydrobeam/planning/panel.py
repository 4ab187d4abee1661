"""A panel is a bounded set of groups that are split and capped together. Most builds have one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from hydrobeam import draws
from hydrobeam.catalog.types import SPLITS, Split
from hydrobeam.config.build import BuildSettings
from hydrobeam.planning.balance import Sizes, in_proportion, share_out, spread, total_of
from hydrobeam.planning.census import Census
from hydrobeam.planning.splitting import Counts, split_examples, split_groups
from hydrobeam.planning.tally import Tally
from hydrobeam.splicing.stretches import Unit

Quotas = dict[str, dict[Split, int]]  # by class: splices, or examples if augmented first


class Allotment(NamedTuple):
    """What one unit gives from one page."""

    unit: Unit
    split: Split | None  # None if split by example
    quotas: Quotas
    first_position: dict[Split, int]  # among the examples of the split


def picks_per_splice(settings: BuildSettings) -> int:
    return len(settings.augment.variants) if settings.order == "augment-first" else 1


def examples_per_pick(split: Split, settings: BuildSettings) -> int:
    """In the default order a quota counts splices, and those of train are augmented afterwards."""
    return len(settings.augment.variants) if settings.order == "split-first" and split == "train" else 1


@dataclass(frozen=True)
class Panel:
    number: int
    tallies: dict[Unit, list[Tally]]  # both in a random order
    picks: dict[Split, Counts]  # all are in train until the panel is split
    split_of: dict[Unit, Split] = field(default_factory=dict)

    @classmethod
    def of(cls, number: int, tallies: Iterable[Tally], settings: BuildSettings) -> "Panel":
        by_unit, counts, each = defaultdict(list), defaultdict[str, dict[Unit, int]](dict), picks_per_splice(settings)
        for tally in sorted(tallies, key=lambda tally: draws.draw(settings.seed, "order", *tally.unit)):
            by_unit[tally.unit].append(tally)
            for label, sizes in tally.sizes.items():
                counts[label][tally.unit] = counts[label].get(tally.unit, 0) + total_of(sizes) * each
        for pages in by_unit.values():
            if len(pages) > 1:
                pages.sort(key=lambda tally: draws.draw(settings.seed, "order", *tally.unit, tally.page))
        return cls(number, dict(by_unit), {"train": dict(sorted(counts.items()))})

    def split(self, census: Census, settings: BuildSettings) -> "Panel":
        counts = self.picks["train"]
        if settings.split.by == "example":
            return replace(self, picks=split_examples(counts, census.names_validation, settings))
        remaining = {unit for units in counts.values() for unit in units}
        tallies = [tally for unit, pages in self.tallies.items() if unit in remaining for tally in pages]
        split_of = split_groups(tallies, census.names_validation, settings)
        picks = {
            split: {label: {u: n for u, n in units.items() if split_of[u] == split} for label, units in counts.items()}
            for split in SPLITS
        }
        return replace(self, picks=picks, split_of=split_of)

    def training_sizes(self) -> dict[str, Sizes]:
        return {label: Counter(units.values()) for label, units in self.picks["train"].items() if units}

    def capped(self, kept: Mapping[str, int]) -> "Panel":
        """`kept` is this panel's part of each class's training picks."""
        train = {
            label: {unit: n for unit, n in zip(units, spread(list(units.values()), kept[label]), strict=True) if n}
            for label, units in self.picks["train"].items()
            if units
        }
        return replace(self, picks=self.picks | {"train": train})

    def totals(self) -> dict[Split, dict[str, int]]:
        return {
            split: {label: sum(units.values()) for label, units in counts.items()}
            for split, counts in self.picks.items()
        }

    def groups(self) -> dict[Split, set[str]]:
        return {
            split: {unit.group for units in counts.values() for unit in units} for split, counts in self.picks.items()
        }

    def allot(self, first_positions: Mapping[Split, int], settings: BuildSettings) -> Iterator[tuple[int, Allotment]]:
        """Each allotment with its page."""
        by_unit: dict[Unit, Quotas] = {unit: {} for unit in self.tallies}
        for split, counts in self.picks.items():
            for label, units in counts.items():
                for unit, quota in units.items():
                    by_unit[unit].setdefault(label, {})[split] = quota
        positions, examples = dict(first_positions), {split: examples_per_pick(split, settings) for split in SPLITS}
        for unit, pages in self.tallies.items():
            for tally, quotas in zip(pages, _by_page(by_unit[unit], pages, settings), strict=True):
                first: dict[Split, int] = {}
                for by_split in quotas.values():
                    for split, quota in by_split.items():
                        first.setdefault(split, positions[split])
                        positions[split] += quota * examples[split]
                yield tally.page, Allotment(unit, self.split_of.get(unit), quotas, first)


def _by_page(quotas: Quotas, pages: list[Tally], settings: BuildSettings) -> list[Quotas]:
    """A unit's quotas, shared out evenly over its recordings wherever they are."""
    if len(pages) == 1:
        return [quotas]
    shared: list[Quotas] = [{} for _ in pages]
    each = picks_per_splice(settings)
    for label, by_split in quotas.items():
        sizes = [{size * each: n for size, n in tally.sizes.get(label, {}).items()} for tally in pages]
        left = share_out(sizes, sum(by_split.values()))
        for split, quota in by_split.items():
            for index, taken in enumerate(in_proportion(left, quota)):
                left[index] -= taken
                if taken:
                    shared[index].setdefault(label, {})[split] = taken
    return shared
