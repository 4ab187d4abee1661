"""Plan on metadata. Splices stay on their pages, groups meet in panels, and only a few figures meet in one place."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

import apache_beam as beam
from apache_beam.pvalue import AsDict, AsIter, AsSingleton

from beam_pipeline import progress
from beam_pipeline.batches import addressing, deliver, deliver_together
from beam_pipeline.composite import composite, once
from beam_pipeline.job import Job
from beam_pipeline.packing import Batch
from hydrobeam.catalog.types import Split
from hydrobeam.planning.balance import Sizes
from hydrobeam.planning.census import Census, LabelCounts, count_labels, take_census
from hydrobeam.planning.panel import Allotment, Panel
from hydrobeam.planning.plan import Plan, make_plan, share_caps
from hydrobeam.planning.regrouping import Regrouping
from hydrobeam.planning.selection import Selection, select
from hydrobeam.planning.tally import Tally, tally
from hydrobeam.scan.survey import Survey


def _census(job: Job, pages: Iterable[LabelCounts]) -> Census:
    return take_census(pages, job.settings)


@addressing
def _by_group(page: tuple[int, Batch[Survey]], census: Census, job: Job) -> Iterator[tuple[int, Tally]]:
    return ((job.bucket_of(counted.unit.group), counted) for counted in tally(*page, census))


@addressing
def _by_panel(tallies: Batch[Tally], census: Census) -> Iterator[tuple[int, Tally]]:
    classes: dict[str, set[str]] = defaultdict(set)
    for counted in tallies:
        classes[counted.unit.group].update(counted.labels)
    panels = {group: census.panel_of(group, held) for group, held in classes.items()}
    return ((panels[counted.unit.group], counted) for counted in tallies)


def _panel(sent: tuple[int, Batch[Tally]], job: Job) -> Panel:
    return Panel.of(*sent, job.settings)


def _training_sizes(panel: Panel) -> tuple[int, dict[str, Sizes]]:
    return panel.number, panel.training_sizes()


def _caps(job: Job, sizes: Mapping[int, dict[str, Sizes]]) -> dict[int, dict[str, int]]:
    return share_caps(sizes, job.settings)


def _capped(panel: Panel, caps: Mapping[int, dict[str, int]]) -> Panel:
    return panel.capped(caps[panel.number])


@composite
def _cap(panels: beam.PCollection, job: Job) -> beam.PCollection:
    caps = panels.pipeline | "Share" >> once(_caps, job, AsDict(panels | beam.Map(_training_sizes)))
    return panels | beam.Map(_capped, AsSingleton(caps))


def _totals(panel: Panel) -> tuple[int, dict[Split, dict[str, int]]]:
    return panel.number, panel.totals()


def _plan(job: Job, census: Census, totals: Mapping[int, dict[Split, dict[str, int]]], regrouping: Regrouping) -> Plan:
    plan = Plan(census, {}, {}, regrouping.refusal) if regrouping.refusal else make_plan(census, totals, job.settings)
    progress.start("render", sum(sharding.examples for sharding in plan.sharding.values()))
    return plan


@addressing
def _allot(panel: Panel, plan: Plan, job: Job) -> Iterable[tuple[int, Allotment]]:
    return () if plan.refusal else panel.allot(plan.first_positions[panel.number], job.settings)


@composite
def plan_build(pages: beam.PCollection, regrouping: beam.PCollection, job: Job) -> tuple[beam.PCollection, ...]:
    """The plan, the allotments for each page, and each panel's groups by split."""
    counts = pages | "Surveys" >> beam.Values() | beam.Map(count_labels)
    census = AsSingleton(pages.pipeline | "Census" >> once(_census, job, AsIter(counts)))
    tallies = pages | beam.FlatMap(_by_group, census, job) | "By group" >> deliver() | "Tallies" >> beam.Values()
    panels = tallies | beam.FlatMap(_by_panel, census) | "By panel" >> deliver() | beam.Map(_panel, job)
    split, cap = "Split" >> beam.Map(Panel.split, census, job.settings), "Cap" >> _cap(job)
    panels = panels | split | cap if job.settings.order == "split-first" else panels | cap | split
    totals = panels | beam.Map(_totals)
    plan = pages.pipeline | "Plan" >> once(_plan, job, census, AsDict(totals), AsSingleton(regrouping))
    return plan, panels | beam.FlatMap(_allot, AsSingleton(plan), job), panels | beam.Map(Panel.groups)


def _select(page: tuple[int, Batch[Survey], Batch[Allotment]], plan: Plan, job: Job) -> Selection:
    number, surveys, allotments = page
    return select(number, sorted(surveys, key=lambda survey: survey.number), allotments.items, plan, job.settings)


@composite
def select_runs(sent: tuple[beam.PCollection, ...], plan: beam.PCollection, job: Job) -> beam.PCollection:
    return sent | deliver_together() | beam.Map(_select, AsSingleton(plan), job)
