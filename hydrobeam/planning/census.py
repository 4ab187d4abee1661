"""The counts by label of a whole collection, and the classes that follow from them."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from hydrobeam.config.build import BuildSettings
from hydrobeam.scan.survey import Survey

Labels = tuple[str, ...]


class LabelCounts(NamedTuple):
    """Of one page of the catalog."""

    splices: Counter[str]
    validated: set[str]  # labels that a split column puts in validation


def count_labels(surveys: Iterable[Survey]) -> LabelCounts:
    splices = [splice for survey in surveys for splice in survey.splices]
    validated = {label for splice in splices if splice.unit.split == "validation" for label in splice.labels}
    return LabelCounts(Counter(label for splice in splices for label in splice.labels), validated)


class Census(NamedTuple):
    available: dict[str, int]  # clean splices by label
    kept: frozenset[str]  # the labels with enough splices
    names_validation: bool

    @property
    def classes(self) -> list[str]:
        return sorted(self.kept)

    def class_of(self, labels: Labels) -> str | None:
        """For balancing, a splice with several labels belongs to the rarest."""
        return min(filter(self.kept.__contains__, labels), key=self.available.__getitem__, default=None)


def take_census(pages: Iterable[LabelCounts], settings: BuildSettings) -> Census:
    available, validated = Counter[str](), set[str]()
    for page in pages:
        available.update(page.splices)
        validated |= page.validated
    kept = frozenset(label for label, count in available.items() if count >= settings.select.min_splices)
    return Census(dict(sorted(available.items())), kept, not validated.isdisjoint(kept))
