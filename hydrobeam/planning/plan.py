"""The decisions that concern a whole build. They need only a few figures from each panel."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from hydrobeam.catalog.types import SPLITS, Split
from hydrobeam.config.build import BuildSettings
from hydrobeam.planning.balance import Sizes, class_cap, share_out, total_of
from hydrobeam.planning.census import Census
from hydrobeam.planning.panel import examples_per_pick
from hydrobeam.planning.sharding import Sharding, plan_shards


class Plan(NamedTuple):
    census: Census
    sharding: dict[Split, Sharding]
    first_positions: dict[int, dict[Split, int]]  # of each panel, among the examples of each split
    refusal: str = ""  # why the settings cannot be met with this data


def share_caps(panels: Mapping[int, Mapping[str, Sizes]], settings: BuildSettings) -> dict[int, dict[str, int]]:
    """From the sizes of each panel's training groups, how much of each class it keeps."""
    by_class: dict[str, dict[int, Sizes]] = defaultdict(dict)
    for number in sorted(panels):
        for label, sizes in panels[number].items():
            by_class[label][number] = sizes
    kept: dict[int, dict[str, int]] = {number: {} for number in panels}
    if by_class:
        cap = class_cap([sum(map(total_of, parts.values())) for parts in by_class.values()], settings.select)
        for label, parts in by_class.items():
            for number, count in zip(parts, share_out(list(parts.values()), cap), strict=True):
                kept[number][label] = count
    return kept


def make_plan(census: Census, panels: Mapping[int, Mapping[Split, Mapping[str, int]]], settings: BuildSettings) -> Plan:
    """`panels` counts each one's picks by split and class."""
    background = settings.background.label or ""
    if "background" in settings.augment.colours and not any(p["train"].get(background) for p in panels.values()):
        refusal = "augment.colours has `background`, but the training split has no background class to draw it from"
        return Plan(census, {}, {}, refusal)
    positions, first_positions = dict.fromkeys(SPLITS, 0), {}
    for number in sorted(panels):
        first_positions[number] = dict(positions)
        for split, picks in panels[number].items():
            positions[split] += sum(picks.values()) * examples_per_pick(split, settings)
    sharding = {
        split: plan_shards(split, examples, examples_per_pick(split, settings), settings)
        for split, examples in positions.items()
        if examples
    }
    return Plan(census, sharding, first_positions)
