"""Which panel each group goes to. It is split together with the others of its rarest class, which needs it most."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from hydrobeam import draws
from hydrobeam.planning.tally import Tally

PANEL_GROUPS = 10_000

Seating = dict[str, range]  # each class's panels. Rarer classes have lower ones


class GroupCounts(NamedTuple):
    total: int
    by_class: Counter[str]


def _classes_by_group(tallies: Iterable[Tally]) -> dict[str, set[str]]:
    classes: dict[str, set[str]] = defaultdict(set)
    for tally in tallies:
        classes[tally.unit.group].update(tally.labels)
    return classes


def count_groups(tallies: Iterable[Tally]) -> GroupCounts:
    """All of a group's tallies must be here, or none."""
    classes = _classes_by_group(tallies)
    return GroupCounts(len(classes), Counter(label for held in classes.values() for label in held))


def plan_seating(buckets: Iterable[GroupCounts]) -> Seating:
    """Rare classes share a panel, and a common one has several."""
    total, groups = 0, Counter[str]()
    for bucket in buckets:
        total += bucket.total
        groups.update(bucket.by_class)
    if total <= PANEL_GROUPS:
        return dict.fromkeys(groups, range(1))
    seating, first, filled = {}, 0, 0
    for label in sorted(groups, key=lambda label: (groups[label], label)):
        if filled and filled + groups[label] > PANEL_GROUPS:
            first, filled = first + math.ceil(filled / PANEL_GROUPS), 0
        filled += groups[label]
        seating[label] = range(first, first + math.ceil(filled / PANEL_GROUPS))
    return seating


def seat(tallies: Sequence[Tally], seating: Seating) -> Iterator[tuple[int, Tally]]:
    """Each tally with its panel. All of a group's tallies must be here, or none."""
    panel_of = {}
    for group, classes in _classes_by_group(tallies).items():
        panels = min((seating[label] for label in classes), key=lambda panels: panels.start)
        panel_of[group] = panels[draws.draw(0, "panel", group) % len(panels)]
    return ((panel_of[tally.unit.group], tally) for tally in tallies)
