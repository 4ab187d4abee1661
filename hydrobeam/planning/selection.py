"""Fill the quotas of one page's units with actual splices, and pack them into runs for the shards."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from hydrobeam import draws
from hydrobeam.catalog.types import Split
from hydrobeam.config.build import BuildSettings
from hydrobeam.features.track import MIX
from hydrobeam.planning.census import Census, Labels
from hydrobeam.planning.panel import Allotment, Quotas, examples_per_pick, picks_per_splice
from hydrobeam.planning.plan import Plan
from hydrobeam.planning.sharding import ShardId, Sharding
from hydrobeam.scan.survey import Survey
from hydrobeam.splicing.spans import Span
from hydrobeam.splicing.stretches import Unit


class Source(NamedTuple):
    """One channel of a scanned recording."""

    name: str
    channel: int
    location: str
    stamp: str
    content: str  # the hash of its samples, or the stamp if only some were read
    peak: float


class Cut(NamedTuple):
    span: Span
    labels: Labels
    variants: tuple[int, ...] = ()  # positions in AugmentSettings.variants


class Run(NamedTuple):
    """Cuts of one source, in order of time."""

    source: Source
    group: str
    cuts: list[Cut]

    @property
    def examples(self) -> int:
        return sum(len(cut.variants) for cut in self.cuts)


class Pick(NamedTuple):
    source: Source
    cut: Cut
    variant: int

    def draw(self, seed: int, purpose: str) -> int:
        return draws.draw(seed, purpose, self.source.name, self.source.channel, self.cut.span[0], self.variant)


ByClass = dict[str | None, list[Pick]]


class Selection(NamedTuple):
    """All that was decided about one page of the catalog."""

    page: int
    surveys: Sequence[Survey]
    split_of: dict[Unit, Split]  # empty if split by example
    runs: list[tuple[ShardId, Run]]


def select(
    page: int, surveys: Sequence[Survey], allotments: Sequence[Allotment], plan: Plan, settings: BuildSettings
) -> Selection:
    candidates = _candidates(surveys, plan.census, picks_per_splice(settings))
    runs = [
        placed
        for unit, _, quotas, first_position in allotments
        for split, picks in _fill(quotas, candidates[unit], settings).items()
        for placed in _pack(unit.group, picks, plan.sharding[split], first_position[split], settings)
    ]
    return Selection(page, surveys, {unit: split for unit, split, _, _ in allotments if split}, runs)


def _candidates(surveys: Iterable[Survey], census: Census, variants: int) -> dict[Unit, ByClass]:
    candidates: dict[Unit, ByClass] = defaultdict(lambda: defaultdict(list))
    class_of = cache(census.class_of)
    for survey in surveys:
        name, location, content = survey.recording.name, survey.recording.location, survey.content_hash or survey.stamp
        sources = [Source(name, n, location, survey.stamp, content, peak) for n, peak in enumerate(survey.peaks)]
        for span, channel, labels, unit in survey.splices:
            source, cut = sources[channel or MIX], Cut(span, labels)
            candidates[unit][class_of(labels)] += [Pick(source, cut, variant) for variant in range(variants)]
    return candidates


def _fill(quotas: Quotas, by_class: ByClass, settings: BuildSettings) -> dict[Split, list[Pick]]:
    """The picks of each split, in order of recording and time."""
    chosen: dict[Split, list[Pick]] = defaultdict(list)
    for label, by_split in quotas.items():
        picks = _spread_over_recordings(by_class[label], sum(by_split.values()), settings.seed)
        if len(by_split) > 1:
            picks.sort(key=lambda pick: pick.draw(settings.seed, "split"))
        for split, quota in by_split.items():
            chosen[split] += picks[:quota]
            picks = picks[quota:]
    return {split: sorted(picks) for split, picks in chosen.items()}


def _spread_over_recordings(picks: list[Pick], count: int, seed: int) -> list[Pick]:
    """At random, but every recording gives one before any gives two."""
    if count == len(picks):
        return picks
    given: Counter[str] = Counter()
    turns = []
    for pick in sorted(picks, key=lambda pick: pick.draw(seed, "select")):
        given[pick.source.name] += 1
        turns.append((given[pick.source.name], pick))
    return [pick for _, pick in sorted(turns, key=lambda turn: turn[0])[:count]]


def _pack(
    group: str, picks: list[Pick], sharding: Sharding, first_position: int, settings: BuildSettings
) -> Iterator[tuple[ShardId, Run]]:
    """Neighbouring cuts that go to the same shard form a run, which is decoded in one piece."""
    expansion = examples_per_pick(sharding.split, settings)
    examples = ((source, cut, variant + extra) for source, cut, variant in picks for extra in range(expansion))
    runs: list[tuple[int, Run]] = []
    for position, (source, cut, variant) in enumerate(examples, start=first_position):
        turn = position // sharding.run_examples
        if not (runs and runs[-1][0] == turn and _continues(runs[-1][1], source, cut, settings)):
            runs.append((turn, Run(source, group, [])))
        cuts = runs[-1][1].cuts
        earlier = cuts.pop().variants if cuts and cuts[-1].span == cut.span else ()
        cuts.append(Cut(cut.span, cut.labels, (*earlier, variant)))
    for turn, run in runs:
        yield sharding.shard_at(turn * sharding.run_examples), run


def _continues(run: Run, source: Source, cut: Cut, settings: BuildSettings) -> bool:
    return run.source == source and cut.span[0] - run.cuts[-1].span[1] <= settings.splice_samples // 4
