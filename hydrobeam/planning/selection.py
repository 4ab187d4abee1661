"""Fill one unit's quotas with actual splices, and pack them into runs for the shards."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hydrobeam import draws
from hydrobeam.catalog.types import Split
from hydrobeam.config.build import BuildSettings
from hydrobeam.planning.plan import Allotment, Labels, Plan, examples_per_pick
from hydrobeam.planning.sharding import ShardId
from hydrobeam.splicing.spans import Span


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


def select(
    candidates: Iterable[Run], allotment: Allotment, plan: Plan, settings: BuildSettings
) -> dict[Split, list[Pick]]:
    """The picks of each split, in order of recording and time."""
    variants = range(len(settings.augment.variants) if settings.order == "augment-first" else 1)
    by_class: dict[str | None, list[Pick]] = defaultdict(list)
    for source, _, cuts in candidates:
        for cut in cuts:
            by_class[plan.class_of(cut.labels, settings)] += [Pick(source, cut, variant) for variant in variants]
    chosen: dict[Split, list[Pick]] = defaultdict(list)
    for label, quotas in allotment.quotas.items():
        picks = _spread_over_recordings(by_class[label], sum(quotas.values()), settings.seed)
        if len(quotas) > 1:
            picks.sort(key=lambda pick: pick.draw(settings.seed, "split"))
        for split, quota in quotas.items():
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


def pack(
    group: str, picks: list[Pick], split: Split, first_position: int, plan: Plan, settings: BuildSettings
) -> Iterator[tuple[ShardId, Run]]:
    """Neighbouring cuts that go to the same shard form a run, which is decoded in one piece."""
    sharding, expansion = plan.sharding[split], examples_per_pick(split, settings)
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
