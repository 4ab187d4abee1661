"""What planning knows of the recordings on one page of the catalog: counts, and no splices."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hydrobeam.catalog.types import Split
from hydrobeam.planning.census import Census
from hydrobeam.scan.survey import Survey
from hydrobeam.splicing.stretches import Unit


class Tally(NamedTuple):
    """One unit on one page."""

    unit: Unit
    page: int
    pinned: Split | None  # where an earlier build put it
    sizes: dict[str, dict[int, int]]  # by class, how many recordings have each number of splices
    labels: dict[str, int]  # splices, counted under every class that they hold


def tally(page: int, surveys: Iterable[Survey], census: Census) -> Iterator[Tally]:
    """Leaves out splices that have no class."""
    tallies: dict[Unit, Tally] = {}
    for survey in surveys:
        own: dict[tuple[Unit, str], int] = defaultdict(int)
        for (unit, labels), count in Counter((splice.unit, splice.labels) for splice in survey.splices).items():
            if (rarest := census.class_of(labels)) is None:
                continue
            own[unit, rarest] += count
            if unit not in tallies:
                tallies[unit] = Tally(unit, page, survey.past.splits.get(unit.group), {}, {})
            held = tallies[unit].labels
            for label in filter(census.kept.__contains__, labels):
                held[label] = held.get(label, 0) + count
        for (unit, rarest), count in own.items():
            sizes = tallies[unit].sizes.setdefault(rarest, {})
            sizes[count] = sizes.get(count, 0) + 1
    # In a fixed order, since the split adds up floats over them.
    return (one._replace(labels=dict(sorted(one.labels.items()))) for one in tallies.values())
