"""Decide the splits: of whole groups, or of single examples. A table's own `split` column comes first."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator

import numpy as np

from hydrobeam import draws
from hydrobeam.catalog.types import SPLITS, Split
from hydrobeam.config.build import BuildSettings
from hydrobeam.planning.stratify import MISSING_COST, stratify
from hydrobeam.planning.tally import Tally
from hydrobeam.splicing.stretches import Unit

Counts = dict[str, dict[Unit, int]]  # class -> unit -> count
Shares = dict[Split, float]


def _pools(
    units: Collection[Unit], names_validation: bool, settings: BuildSettings
) -> Iterator[tuple[list[Unit], Shares]]:
    """Sets of units, each with the shares in which it is dealt."""
    named: dict[str, set[Split]] = defaultdict(set)
    for group, split in units:
        if split:
            named[group].add(split)
    pools: dict[Split | None, list[Unit]] = defaultdict(list)
    for unit in units:
        # A row with a blank split follows the rest of its group.
        pools[unit.split or next((split for split in SPLITS if split in named.get(unit.group, ())), None)].append(unit)
    wanted = settings.split
    for split, members in pools.items():
        if split is None:
            yield members, {"train": wanted.train, "validation": wanted.validation, "test": wanted.test}
        elif split == "train" and not names_validation and wanted.train:
            yield members, {"train": wanted.train, "validation": wanted.validation}
        else:
            yield members, {split: 1}


def split_groups(tallies: Iterable[Tally], names_validation: bool, settings: BuildSettings) -> dict[Unit, Split]:
    by_unit, splits = defaultdict(list), {}
    for tally in tallies:
        by_unit[tally.unit].append(tally)
    for members, shares in _pools(by_unit, names_validation, settings):
        groups: dict[str, Counter[str]] = defaultdict(Counter)
        kept = {}
        for tally in (tally for unit in members for tally in by_unit[unit]):
            groups[tally.unit.group].update(tally.labels)
            # A known group keeps its split, unless the column now says otherwise.
            if tally.pinned and tally.pinned in shares:
                kept[tally.unit.group] = tally.pinned
        dealt = stratify(groups, shares, settings.seed, kept)
        splits.update({unit: dealt[unit.group] for unit in members})
    return splits


def split_examples(counts: Counts, names_validation: bool, settings: BuildSettings) -> dict[Split, Counts]:
    """Deal each class in the wanted shares, at random across its units."""
    result: dict[Split, Counts] = {split: defaultdict(dict) for split in SPLITS}
    present = dict.fromkeys(unit for units in counts.values() for unit in units)
    for members, shares in _pools(present, names_validation, settings):
        pool = set(members)
        for label, all_units in counts.items():
            units = [unit for unit in all_units if unit in pool]
            owners = np.repeat(np.arange(len(units)), [all_units[unit] for unit in units])
            draws.generator(settings.seed, "split", label).shuffle(owners)
            for split, size in _apportion(len(owners), shares).items():
                for index, count in sorted(Counter(owners[:size].tolist()).items()):
                    result[split][label][units[index]] = count
                owners = owners[size:]
    return result


def _apportion(total: int, shares: Shares) -> dict[Split, int]:
    """Whole numbers in the given proportions, with none left at 0 if that can be helped."""
    first, *others = sorted((split for split in shares if shares[split]), key=lambda split: -MISSING_COST[split])
    sizes = {first: total}
    for split in others:
        sizes[split] = max(min(max(round(total * shares[split] / sum(shares.values())), 1), sizes[first] - 1), 0)
        sizes[first] -= sizes[split]
    return sizes
