"""Count each page's splices, and bring the counts of each group to its panel."""

from collections.abc import Iterable, Iterator

from beam_pipeline.batches import Batch, addressing
from beam_pipeline.job import Job
from hydrobeam.planning.census import Census, LabelCounts, count_labels
from hydrobeam.planning.panel import Allotment, Panel
from hydrobeam.planning.plan import Plan
from hydrobeam.planning.seating import GroupCounts, Seating, count_groups, seat
from hydrobeam.planning.tally import Tally, tally
from hydrobeam.scan.survey import Survey


def count_page(page: tuple[int, Batch[Survey]]) -> list[LabelCounts]:
    return [count_labels(page[1])]


@addressing
def by_group(page: tuple[int, Batch[Survey]], census: Census, job: Job) -> Iterator[tuple[int, Tally]]:
    return ((job.bucket_of(counted.unit.group), counted) for counted in tally(*page, census))


def count_bucket(bucket: tuple[int, Batch[Tally]]) -> list[GroupCounts]:
    return [count_groups(bucket[1])]


@addressing
def by_panel(bucket: tuple[int, Batch[Tally]], seating: Seating) -> Iterator[tuple[int, Tally]]:
    return seat(bucket[1].items, seating)


def form_panel(sent: tuple[int, Batch[Tally]], job: Job) -> list[Panel]:
    return [Panel.of(*sent, job.settings)]


def split(panel: Panel, census: Census, job: Job) -> list[Panel]:
    return [panel.split(census, job.settings)]


@addressing
def allot(panel: Panel, plan: Plan, job: Job) -> Iterable[tuple[int, Allotment]]:
    return () if plan.refusal else panel.allot(plan.first_positions[panel.number], job.settings)
