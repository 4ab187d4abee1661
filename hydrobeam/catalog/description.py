"""A catalog with the facts of its audio: what `hydrobeam catalog` shows."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from multiprocessing.pool import ThreadPool
from typing import Any, Literal, NamedTuple

from tqdm import tqdm

from hydrobeam.catalog.merging import is_unlabelled
from hydrobeam.catalog.types import SPLITS, Catalog, Event, Recording
from hydrobeam.config.build import BuildSettings
from hydrobeam.cores import usable_cores
from hydrobeam.durations import duration
from hydrobeam.scan.survey import survey

LINES_SHOWN = 20

_GROUP_ORIGINS = {
    "column": "from the group column",
    "folder": "from folders",
    "pattern": "from the pattern",
    "tape": "Watkins tapes, inferred from file names",
    "recording": "of one recording each",
}


class Entry(NamedTuple):
    recording: Recording
    status: Literal["ok", "warning", "refused"]
    reason: str
    seconds: float | None = None
    sample_rate: int | None = None
    channels: int | None = None

    def end_of(self, event: Event) -> float | None:
        return self.seconds if event.end_seconds is None else event.end_seconds


def describe(catalog: Catalog, settings: BuildSettings) -> list[Entry]:
    """Read each recording's audio, as a build would."""
    only_audio = all(map(is_unlabelled, catalog.recordings))
    # Without linking, no fingerprints are taken.
    settings = settings.model_copy(update={"split": settings.split.model_copy(update={"link_copies": False})})
    with ThreadPool(usable_cores()) as pool:
        entries = pool.imap(partial(_entry, settings=settings, only_audio=only_audio), catalog.recordings)
        return list(tqdm(entries, "Reading", len(catalog.recordings), leave=False, unit="file", disable=None))


def _entry(recording: Recording, settings: BuildSettings, only_audio: bool) -> Entry:
    if recording.skip_reason and not only_audio:
        return Entry(recording, "refused", recording.skip_reason)
    # With a label on all of it, all of it is read.
    found = survey(recording._replace(events=(Event("sound"),), skip_reason="") if only_audio else recording, settings)
    if found.refusal:
        return Entry(recording, "refused", found.refusal)
    reason = "; ".join(found.warnings)
    return Entry(recording, "warning" if reason else "ok", reason, found.seconds, found.sample_rate, found.channels)


def label_counts(entries: Iterable[Entry]) -> dict[str, dict[str, Any]]:
    events: Counter[str] = Counter()
    recordings: Counter[str] = Counter()
    seconds: defaultdict[str, float] = defaultdict(float)
    groups = defaultdict(set)
    for entry in entries:
        if entry.status != "refused":
            recordings.update({event.label for event in entry.recording.events})
            for event in entry.recording.events:
                events[event.label] += 1
                seconds[event.label] += (entry.end_of(event) or 0.0) - event.start_seconds
                groups[event.label].add(event.group or entry.recording.group)
    return {
        label: {
            "events": events[label],
            "recordings": recordings[label],
            "groups": len(groups[label]),
            "seconds": round(seconds[label], 6),
        }
        for label in sorted(events)
    }


def as_json(entries: Sequence[Entry], problems: Sequence[str]) -> dict[str, Any]:
    return {"recordings": list(map(_entry_json, entries)), "labels": label_counts(entries), "problems": problems}


def _entry_json(entry: Entry) -> dict[str, Any]:
    recording = entry.recording
    optional = ("channel", "low_hz", "high_hz", "group", "split")
    return {
        "path": recording.name,
        "status": entry.status,
        "reason": entry.reason,
        "seconds": entry.seconds,
        "sample_rate": entry.sample_rate,
        "channels": entry.channels,
        "group": recording.group,
        "split": recording.split,
        "events": [
            {"start": event.start_seconds, "end": entry.end_of(event), "label": event.label}
            | {key: getattr(event, key) for key in optional if getattr(event, key) is not None}
            for event in recording.events
        ],
        "unknown_spans": recording.unknown_spans,
    }


def as_text(entries: Sequence[Entry], problems: Sequence[str]) -> str:
    statuses = Counter(entry.status for entry in entries)
    lines = [
        f"Recordings: {len(entries):,} ({statuses['ok']:,} ok, {statuses['warning']:,} with warnings, "
        f"{statuses['refused']:,} refused)",
        *_overview([entry for entry in entries if entry.status != "refused"]),
        *_label_table(label_counts(entries)),
    ]
    for title, status in (("Refused", "refused"), ("Warnings", "warning")):
        lines += _section(title, [f"{e.recording.name}: {e.reason}" for e in entries if e.status == status])
    return "\n".join(map(_printable, lines + _section("Problems", problems)))


def _overview(usable: Sequence[Entry]) -> list[str]:
    if not usable:
        return []
    recordings = [entry.recording for entry in usable]
    lines = [
        f"Audio: {duration(sum(entry.seconds or 0 for entry in usable))}, "
        f"{_range(entry.sample_rate or 0 for entry in usable)} Hz, "
        f"{_range(entry.channels or 0 for entry in usable)} channel(s)"
    ]
    origins = {r.group: r.group_origin for r in recordings} | {
        event.group: r.group_origin for r in recordings for event in r.events if event.group
    }
    groups = Counter(origins.values())
    lines.append("Groups: " + "; ".join(f"{count:,} {_GROUP_ORIGINS[origin]}" for origin, count in groups.items()))
    splits = Counter(split for r in recordings for split in {r.split, *(event.split for event in r.events)} if split)
    if splits:
        lines.append("Splits given: " + ", ".join(f"{splits[split]:,} recordings in {split}" for split in SPLITS))
    if annotated := [r for r in recordings if r.annotated and not r.skip_reason]:
        quiet = sum(not r.events for r in annotated)
        lines.append(f"Annotated in time: {len(annotated):,} recordings, {quiet:,} of them with no calls")
    return lines


def _label_table(counts: dict[str, dict[str, Any]]) -> list[str]:
    rows = [("Label", "Events", "Recordings", "Groups", "Length")] + [
        (_printable(label), f"{n['events']:,}", f"{n['recordings']:,}", f"{n['groups']:,}", duration(n["seconds"]))
        for label, n in counts.items()
    ]
    width = max(len(row[0]) for row in rows)
    table = [label.ljust(width) + "".join(cell.rjust(12) for cell in cells) for label, *cells in rows]
    return ["", *table] if counts else []


def _section(title: str, messages: Sequence[str]) -> list[str]:
    lines = ["", f"{title}:", *(f"  {message}" for message in messages[:LINES_SHOWN])] if messages else []
    if len(messages) > LINES_SHOWN:
        lines.append(f"  and {len(messages) - LINES_SHOWN:,} more, which --json lists")
    return lines


def _range(values: Iterable[int]) -> str:
    distinct = set(values)
    return " to ".join(f"{value:,}" for value in sorted({min(distinct), max(distinct)}))


def _printable(text: str) -> str:
    """Names and labels must not send control codes to the terminal."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)
