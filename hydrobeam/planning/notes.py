"""What a user should know about a build, in plain words."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations

from hydrobeam.catalog.types import Recording
from hydrobeam.config.build import BuildSettings
from hydrobeam.dataset.info import DatasetInfo
from hydrobeam.dataset.ledger import LEDGER_FILE, MAX_NAMED, SEPARATOR, Totals
from hydrobeam.features.filter_bank import band_edges_hz, design


def listed(names: Collection[str], of: int = 0) -> str:
    """`of` is their number, if only the first are given."""
    more = f" and {unnamed} more" if (unnamed := (of or len(names)) - MAX_NAMED) > 0 else ""
    return ", ".join(list(names)[:MAX_NAMED]) + more


def skip_counts(totals: Totals) -> str:
    return listed([f"{count:,} {kind}" for kind, count in totals.skipped.most_common()])


def _skipped_for(kind: str, totals: Totals) -> str:
    return listed([row.path for row in totals.first_skipped if row.kind_of_reason == kind], totals.skipped[kind])


def input_notes(recordings: Sequence[Recording], settings: BuildSettings, by_time: bool) -> Iterator[str]:
    """Those that are known before any audio is read."""
    if by_time and settings.split.by != "time":
        yield (
            "The annotated recordings have too few groups to split, so they were split by time blocks with a gap "
            "between them. Scores will be better than on a new deployment."
        )
    elif by_time:
        yield "Split by time blocks with a gap between them: one recording can be in several splits."
    layout = design(settings)
    if layout.hop_samples > layout.window_samples:
        yield (
            f"Frames are {layout.hop_samples} samples apart but only {layout.window_samples} long, so short sounds "
            "can fall between them. Raise spectrogram.window_samples or spectrogram.frames."
        )
    edges = [band_edges_hz(settings, scale) for scale in settings.spectrogram.scales]
    # A call that lies wholly under the second band's peak is in the picture, but as one smear.
    low_hz, high_hz = min(edge[1] for edge in edges), max(edge[-1] for edge in edges)
    calls = [event for recording in recordings for event in recording.events if event.high_hz]
    totals = Counter(call.label for call in calls)
    outside = Counter(
        call.label for call in calls if not low_hz <= ((call.low_hz or 0) + (call.high_hz or 0)) / 2 <= high_hz
    )
    if outside:
        counts = [f"{label} ({count} of {totals[label]} calls)" for label, count in sorted(outside.items())]
        yield (
            f"Annotated frequencies lie outside the band of {low_hz:,.0f} to {high_hz:,.0f} Hz: {listed(counts)}. "
            "See the presets baleen and odontocete."
        )


def result_notes(info: DatasetInfo, totals: Totals) -> Iterator[str]:
    yield from _recording_notes(totals, info.config)
    cells = {cell for cell in totals.labels if cell and cell not in info.available_splices}
    labels = {label for cell in cells for label in cell.split(SEPARATOR)} - info.available_splices.keys()
    if lost := sorted(labels):
        yield f"These labels gave no usable splice, so they are not classes: {listed(lost)}."
    yield from _class_notes(info)
    yield from _leak_notes(info)
    if info.problems:
        yield f"Problems in the sources: {len(info.problems):,}. `hydrobeam inspect --json` lists them."


def _recording_notes(totals: Totals, settings: BuildSettings) -> Iterator[str]:
    if totals.tapes and settings.split.by == "group":
        taped, tapes = totals.tapes.total(), len(totals.tapes)
        yield f"Watkins tapes were inferred from {taped:,} file names. Each of the {tapes:,} tapes is one group."
    if skipped := skip_counts(totals):
        yield f"Skipped: {skipped}."
    if conflicts := _skipped_for("conflict", totals):
        yield f"Conflict: the same audio has different labels, so all of these were left out: {conflicts}."
    if unlinked := _skipped_for("would link splits", totals):
        yield f"Left out, because they would link groups that are in different splits: {unlinked}."
    if copies := totals.near_duplicates:
        fate = "" if settings.split.by == "example" else " Each shares a group with its original."
        yield f"Near-duplicates of other recordings: {copies:,}.{fate}"
    if warned := totals.warned:
        yield f"Recordings with a warning in {LEDGER_FILE}: {warned:,}."
    if unused := totals.unused_calls:
        yield f"Annotated calls in no splice (overlapped, silent, skipped or in a gap between blocks): {unused:,}."
    if ambiguous := totals.ambiguous_splices:
        yield f"Splices left out for holding several labels: {ambiguous:,}. Set labels.multi=true to keep them."
    if silent := totals.silent_splices:
        yield f"Splices of digital silence left out: {silent:,}."


def _class_notes(info: DatasetInfo) -> Iterator[str]:
    settings = info.config
    if dropped := [label for label in info.available_splices if label not in info.classes]:
        yield f"Classes dropped for having under {settings.select.min_splices} splices: {listed(dropped)}."
    missing = {
        split: [label for label in info.classes if label not in info.examples.get(split, {})]
        for split in ("train", "validation", "test")
        if getattr(settings.split, split) or split in info.examples
    }
    cause = "Too few examples" if settings.split.by == "example" else "Too few groups"
    if untrained := missing.get("train"):
        yield f"No training examples, so a model cannot learn: {listed(untrained)}."
    if untested := missing.get("test"):
        yield f"{cause} for every split. These train, but are in no test and have no honest score: {listed(untested)}."
    if unvalidated := [label for label in missing.get("validation", []) if label not in missing.get("test", [])]:
        yield f"{cause} for every split. These train, but have no honest score in validation: {listed(unvalidated)}."


def _leak_notes(info: DatasetInfo) -> Iterator[str]:
    settings = info.config
    if len(info.groups) < 2:
        return
    if settings.split.by == "example":
        noisy = settings.order == "augment-first" and len(settings.augment.variants) > 1
        crossing = "noisy copies of a splice" if noisy else "splices of one recording"
        yield f"Split by example: {crossing} cross splits. This leak makes scores better than on new recordings."
        return
    if settings.split.by == "recording":
        yield "Split by recording: if several come from one tape or site, scores will be better than on new ones."
    pairs = combinations(map(set, info.groups.values()), 2)
    if shared := sorted({group for one, other in pairs for group in one & other}):
        yield f"The split column puts these groups in several splits, which is a leak: {listed(shared)}."
