"""Plan on metadata. Splices stay on their pages, groups meet in panels, and only a few figures meet in one place."""

from collections.abc import Iterable, Mapping

import apache_beam as beam
from apache_beam.pvalue import AsDict, AsIter, AsSingleton

from beam_pipeline import progress
from beam_pipeline.job import Job
from beam_pipeline.steps import composite, deliver, deliver_together, each, once
from beam_pipeline.tasks import planning as tasks
from beam_pipeline.tasks.selecting import settle
from hydrobeam.catalog.types import Split
from hydrobeam.planning.balance import Sizes
from hydrobeam.planning.census import Census, LabelCounts, take_census
from hydrobeam.planning.panel import Panel
from hydrobeam.planning.plan import Plan, make_plan, share_caps
from hydrobeam.planning.regrouping import Regrouping
from hydrobeam.planning.seating import GroupCounts, Seating, plan_seating


def _census(job: Job, pages: Iterable[LabelCounts]) -> Census:
    return take_census(pages, job.settings)


def _seating(_: Job, buckets: Iterable[GroupCounts]) -> Seating:
    return plan_seating(buckets)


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


@composite
def plan_build(pages: beam.PCollection, regrouping: beam.PCollection, job: Job) -> tuple[beam.PCollection, ...]:
    """The plan, the allotments for each page, and each panel's groups by split."""
    census = AsSingleton(pages.pipeline | "Census" >> once(_census, job, AsIter(pages | each(tasks.count_page))))
    tallies = pages | each(tasks.by_group, census, job) | "By group" >> deliver()
    seating = AsSingleton(pages.pipeline | "Seating" >> once(_seating, job, AsIter(tallies | each(tasks.count_bucket))))
    panels = tallies | each(tasks.by_panel, seating) | "By panel" >> deliver() | each(tasks.form_panel, job)
    split, cap = each(tasks.split, census, job), "Cap" >> _cap(job)
    panels = panels | split | cap if job.settings.order == "split-first" else panels | cap | split
    totals = panels | beam.Map(_totals)
    plan = pages.pipeline | "Plan" >> once(_plan, job, census, AsDict(totals), AsSingleton(regrouping))
    return plan, panels | each(tasks.allot, AsSingleton(plan), job), panels | beam.Map(Panel.groups)


@composite
def select(sent: tuple[beam.PCollection, ...], plan: beam.PCollection, job: Job) -> beam.PCollection:
    return sent | deliver_together() | each(settle, AsSingleton(plan), job)
