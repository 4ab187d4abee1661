"""The one global decision of a build: from each group's counts, how many examples it gives to which split."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from hydrobeam import draws
from hydrobeam.catalog.types import SPLITS, Split
from hydrobeam.config.build import BuildSettings
from hydrobeam.planning.balance import class_cap, spread
from hydrobeam.planning.sharding import Sharding, plan_shards
from hydrobeam.planning.splitting import Counts, split_examples, split_groups
from hydrobeam.splicing.stretches import Unit

Labels = tuple[str, ...]


@dataclass(frozen=True)
class Plan:
    available: dict[str, int]  # clean splices by label
    classes: list[str]  # those with enough splices
    sharding: dict[Split, Sharding] = field(default_factory=dict)
    groups: dict[Split, list[str]] = field(default_factory=dict)
    split_of: dict[Unit, Split] = field(default_factory=dict)  # empty if split by example
    refusal: str = ""  # why the settings cannot be met with this data

    def class_of(self, labels: Labels, settings: BuildSettings) -> str | None:
        """For balancing, a splice with several labels belongs to the rarest."""
        kept = (label for label in labels if self.available[label] >= settings.select.min_splices)
        return min(kept, key=self.available.__getitem__, default=None)


@dataclass
class Allotment:
    """One unit's part of the plan."""

    quotas: dict[str, dict[Split, int]] = field(default_factory=dict)  # splices, or examples if augmented first
    first_position: dict[Split, int] = field(default_factory=dict)  # among the examples of the split


def examples_per_pick(split: Split, settings: BuildSettings) -> int:
    """In the default order a quota counts splices, and those of train are augmented afterwards."""
    return len(settings.augment.variants) if settings.order == "split-first" and split == "train" else 1


def make_plan(
    tallies: Iterable[tuple[Unit, Counter[Labels]]], pinned: Mapping[str, Split], settings: BuildSettings
) -> tuple[Plan, dict[Unit, Allotment]]:
    ordered = sorted(tallies, key=lambda tally: draws.draw(settings.seed, "order", *tally[0]))
    available: Counter[str] = Counter()
    for _, tally in ordered:
        for labels, count in tally.items():
            available.update(dict.fromkeys(labels, count))
    classes = sorted(label for label, count in available.items() if count >= settings.select.min_splices)
    plan = Plan(dict(sorted(available.items())), classes)

    counts: Counts = {label: {} for label in classes}
    labels_held: dict[Unit, Counter[str]] = defaultdict(Counter)
    for unit, tally in ordered:
        for labels, count in sorted(tally.items()):
            if (label := plan.class_of(labels, settings)) is not None:
                counts[label][unit] = counts[label].get(unit, 0) + count
                labels_held[unit].update({name: count for name in labels if name in counts})

    if settings.order == "augment-first":
        variants = len(settings.augment.variants)
        counts = {label: {unit: n * variants for unit, n in units.items()} for label, units in counts.items()}
        by_split = _split(_cap(counts, settings), labels_held, pinned, plan, settings)
    else:
        by_split = _split(counts, labels_held, pinned, plan, settings)
        by_split["train"] = _cap(by_split["train"], settings)
    if "background" in settings.augment.colours and not by_split["train"].get(settings.background.label or ""):
        refusal = "augment.colours has `background`, but the training split has no background class to draw it from"
        plan, by_split = replace(plan, refusal=refusal), {}
    return plan, _allot(plan, by_split, [unit for unit, _ in ordered], settings)


def _cap(counts: Counts, settings: BuildSettings) -> Counts:
    counts = {label: units for label, units in counts.items() if units}
    if not counts:
        return counts
    cap = class_cap([sum(units.values()) for units in counts.values()], settings.select)
    return {
        label: {unit: n for unit, n in zip(units, spread(list(units.values()), cap), strict=True) if n}
        for label, units in counts.items()
    }


def _split(
    counts: Counts,
    labels_held: Mapping[Unit, Counter[str]],
    pinned: Mapping[str, Split],
    plan: Plan,
    settings: BuildSettings,
) -> dict[Split, Counts]:
    """Also fills in the plan's split of each unit."""
    if settings.split.by == "example":
        return split_examples(counts, settings)
    remaining = {unit for units in counts.values() for unit in units}
    split_of = split_groups({unit: held for unit, held in labels_held.items() if unit in remaining}, pinned, settings)
    plan.split_of.update(split_of)
    return {
        split: {label: {u: n for u, n in units.items() if split_of[u] == split} for label, units in counts.items()}
        for split in SPLITS
    }


def _allot(
    plan: Plan, by_split: Mapping[Split, Counts], units: list[Unit], settings: BuildSettings
) -> dict[Unit, Allotment]:
    """Also fills in the plan's shards and groups."""
    allotments = {unit: Allotment() for unit in units}
    for split, counts in by_split.items():
        picks: Counter[Unit] = Counter()
        for label, quotas in counts.items():
            picks.update(quotas)
            for unit, quota in quotas.items():
                allotments[unit].quotas.setdefault(label, {})[split] = quota
        position, variants = 0, examples_per_pick(split, settings)
        for unit in filter(picks.__contains__, units):
            allotments[unit].first_position[split] = position
            position += picks[unit] * variants
        if position:
            plan.sharding[split] = plan_shards(split, position, variants, settings)
            plan.groups[split] = sorted({unit.group for unit in picks})
    return allotments
