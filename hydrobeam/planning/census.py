"""The counts by label of a whole collection, and what follows from them alone."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from hydrobeam import draws
from hydrobeam.config.build import BuildSettings
from hydrobeam.scan.survey import Survey

Labels = tuple[str, ...]

PANEL_GROUPS = 10_000


class LabelCounts(NamedTuple):
    """Of one page of the catalog."""

    splices: Counter[str]
    groups: Counter[str]
    all_groups: int
    validated: set[str]  # labels that a split column puts in validation


def count_labels(surveys: Iterable[Survey]) -> LabelCounts:
    held = Counter((splice.unit, splice.labels) for survey in surveys for splice in survey.splices)
    splices: Counter[str] = Counter()
    for (_, labels), count in held.items():
        for label in labels:
            splices[label] += count
    groups = Counter(label for _, label in {(unit.group, label) for unit, labels in held for label in labels})
    validated = {label for unit, labels in held if unit.split == "validation" for label in labels}
    return LabelCounts(splices, groups, len({unit.group for unit, _ in held}), validated)


@dataclass(frozen=True)
class Census:
    available: dict[str, int]  # clean splices by label
    panels: dict[str, range]  # by class, which is a label with enough splices. Rarer classes have lower ones
    names_validation: bool

    @property
    def classes(self) -> list[str]:
        return sorted(self.panels)

    def class_of(self, labels: Labels) -> str | None:
        """For balancing, a splice with several labels belongs to the rarest."""
        return min(filter(self.panels.__contains__, labels), key=self.available.__getitem__, default=None)

    def panel_of(self, group: str, classes: Iterable[str]) -> int:
        """A group is split together with the others of its rarest class, which needs it most."""
        panels = min((self.panels[label] for label in classes), key=lambda panels: panels.start)
        return panels[draws.draw(0, "panel", group) % len(panels)]


def take_census(pages: Iterable[LabelCounts], settings: BuildSettings) -> Census:
    available, groups, all_groups, validated = Counter[str](), Counter[str](), 0, set[str]()
    for page in pages:
        available.update(page.splices)
        groups.update(page.groups)
        all_groups += page.all_groups
        validated |= page.validated
    classes = {label: groups[label] for label, count in available.items() if count >= settings.select.min_splices}
    panels = _panels(classes) if all_groups > PANEL_GROUPS else dict.fromkeys(classes, range(1))
    return Census(dict(sorted(available.items())), panels, not validated.isdisjoint(classes))


def _panels(groups: dict[str, int]) -> dict[str, range]:
    """Rare classes share a panel, and a common one has several."""
    panels, first, filled = {}, 0, 0
    for label in sorted(groups, key=lambda label: (groups[label], label)):
        if filled and filled + groups[label] > PANEL_GROUPS:
            first, filled = first - (-filled // PANEL_GROUPS), 0
        filled += groups[label]
        panels[label] = range(first, first - (-filled // PANEL_GROUPS))
    return panels
