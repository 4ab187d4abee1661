"""Plan on metadata. Only each group's counts meet in one place; splices stay spread over the workers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam

from beam_pipeline import progress
from beam_pipeline.composite import composite
from beam_pipeline.job import Job
from hydrobeam.dataset.ledger import LedgerRow
from hydrobeam.features.track import MIX
from hydrobeam.planning.fate import Use, ledger_row
from hydrobeam.planning.plan import Allotment, Labels, Plan, make_plan
from hydrobeam.planning.regrouping import Regrouping
from hydrobeam.planning.selection import Cut, Run, Source, pack, select
from hydrobeam.planning.sharding import ShardId
from hydrobeam.scan.survey import Survey
from hydrobeam.splicing.stretches import Unit

Tally = tuple[Unit, Counter[Labels]]


def _candidates(survey: Survey) -> Iterator[tuple[str, tuple[Unit, Run]]]:
    cuts = defaultdict(list)
    for splice in survey.splices:
        cuts[splice.unit, splice.channel or MIX].append(Cut(splice.span, splice.labels))
    for (unit, channel), own in cuts.items():
        recording, content = survey.recording, survey.content_hash or survey.stamp
        source = Source(recording.name, channel, recording.location, survey.stamp, content, survey.peaks[channel])
        yield ascii(unit), (unit, Run(source, unit.group, own))


class _CountLabels(beam.CombineFn):  # type: ignore[misc]
    def create_accumulator(self) -> dict[Unit, Counter[Labels]]:
        return defaultdict(Counter)

    def add_input(self, tallies: dict[Unit, Counter[Labels]], candidate: tuple[str, tuple[Unit, Run]]) -> Any:
        _, (unit, run) = candidate
        tallies[unit].update(cut.labels for cut in run.cuts)
        return tallies

    def merge_accumulators(self, accumulators: Iterable[dict[Unit, Counter[Labels]]]) -> Any:
        merged = self.create_accumulator()
        for tallies in accumulators:
            for unit, counts in tallies.items():
                merged[unit].update(counts)
        return merged

    def extract_output(self, tallies: dict[Unit, Counter[Labels]]) -> list[Tally]:
        return list(tallies.items())


def _decide(tallies: list[Tally], regrouping: Regrouping, job: Job) -> Iterator[Any]:
    plan, allotments = make_plan(tallies, regrouping.pinned, job.settings)
    if regrouping.refusal:
        plan, allotments = (
            Plan(plan.available, plan.classes, refusal=regrouping.refusal),
            dict.fromkeys(allotments, Allotment()),
        )
    progress.start("render", sum(sharding.examples for sharding in plan.sharding.values()))
    yield plan
    for unit, allotment in allotments.items():
        yield beam.pvalue.TaggedOutput("allotments", (ascii(unit), allotment))


@composite
def plan_build(
    surveys: beam.PCollection, regrouping: beam.PCollection, job: Job
) -> tuple[beam.PCollection, beam.PCollection]:
    """The plan, and each unit's candidate splices beside its allotment."""
    candidates = surveys | beam.FlatMap(_candidates)
    decided = (
        candidates
        | beam.CombineGlobally(_CountLabels())
        | beam.FlatMap(_decide, beam.pvalue.AsSingleton(regrouping), job).with_outputs("allotments", main="plan")
    )
    return decided.plan, (decided.allotments, candidates) | beam.CoGroupByKey()


def _select(joined: Any, plan: Plan, job: Job) -> Iterator[tuple[ShardId, Run]]:
    (allotment,), candidates = joined
    runs = [run for _, run in candidates]
    for split, picks in select(runs, allotment, plan, job.settings).items():
        yield from pack(runs[0].group, picks, split, allotment.first_position[split], plan, job.settings)


@composite
def select_runs(work: beam.PCollection, plan: beam.PCollection, job: Job) -> beam.PCollection:
    return work | beam.Values() | beam.FlatMap(_select, beam.pvalue.AsSingleton(plan), job)


def _use(shard: ShardId, run: Run) -> tuple[str, Use]:
    return ascii(run.source.name), Use(shard.split, run.examples, [cut.span for cut in run.cuts])


def _by_name(survey: Survey) -> tuple[str, Survey]:
    return ascii(survey.recording.name), survey


def _row(joined: Any, plan: Plan, job: Job) -> LedgerRow:
    (survey,), uses = joined
    return ledger_row(survey, uses, plan, job.settings)


@composite
def account(inputs: tuple[beam.PCollection, beam.PCollection], plan: beam.PCollection, job: Job) -> beam.PCollection:
    surveys, runs = inputs
    joined = (surveys | beam.Map(_by_name), runs | beam.MapTuple(_use)) | beam.CoGroupByKey()
    return joined | beam.Values() | beam.Map(_row, beam.pvalue.AsSingleton(plan), job)
