"""One spelling for each label, and then the user's choice of classes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from functools import cache

from hydrobeam.catalog.types import Event, Recording
from hydrobeam.taxonomy.spelling import label_key, tidy


def common_spellings(counts: Mapping[str, int], what: str, problems: list[str]) -> dict[str, str]:
    """For each text, the commonest of those that differ from it only in case, spacing, form or a full stop."""
    alike = defaultdict(list)
    for text in counts:
        alike[label_key(text)].append(text)
    spellings = {}
    for _, texts in sorted(alike.items()):
        votes: Counter[str] = Counter()
        for text in texts:
            votes[tidy(text)] += counts[text]
        chosen = max(votes, key=lambda text: (votes[text], text.isascii(), not text.endswith("."), text))
        spellings.update(dict.fromkeys(texts, chosen))
        if len(texts) > 1:
            listed = ", ".join(map(repr, sorted(texts)))
            problems.append(f"the {what} {listed} differ only in how they were typed: merged as {chosen!r}")
    return spellings


def _new_labels(
    counts: Mapping[str, int], rename: Callable[[str], str | None], problems: list[str]
) -> dict[str, str | None]:
    renamed = {label: rename(spelling) for label, spelling in common_spellings(counts, "labels", problems).items()}
    # A mapping's new label may be another spelling of one that it does not list.
    new_counts: Counter[str] = Counter()
    for label, new in renamed.items():
        if new:
            new_counts[new] += counts[label]
    spellings = common_spellings(new_counts, "labels", problems)
    return {label: new and spellings[new] for label, new in renamed.items()}


def relabel(recordings: list[Recording], rename: Callable[[str], str | None], problems: list[str]) -> list[Recording]:
    counts = Counter(event.label for recording in recordings for event in recording.events)
    renamed = _new_labels(counts, rename, problems)

    @cache
    def convert(events: tuple[Event, ...]) -> tuple[tuple[Event, ...], tuple[tuple[float, float], ...], str]:
        """The events that stay, the spans of those that do not, and the reason if the recording goes too."""
        kept = {event._replace(label=label) for event in events if (label := renamed[event.label])}
        dropped = [event for event in events if not renamed[event.label]]
        spans = tuple((event.start_seconds, event.end_seconds) for event in dropped if event.end_seconds is not None)
        whole = sorted({event.label for event in dropped if event.end_seconds is None})
        if whole and all(event.end_seconds is not None for event in kept):
            return (), (), f"left out by the labels settings: {', '.join(whole)}"
        return tuple(sorted(kept, key=_in_time_order)), spans, ""

    relabelled = []
    for recording in recordings:
        events, spans, reason = convert(recording.events)
        if events != recording.events or recording.unknown_spans:
            recording = recording._replace(
                events=events,
                unknown_spans=tuple(sorted({*recording.unknown_spans, *spans})),
                skip_reason=recording.skip_reason or reason,
            )
        relabelled.append(recording)
    return relabelled


def _in_time_order(event: Event) -> tuple[float, float, str, int, str]:
    return event.start_seconds, event.end_seconds or 0.0, event.label, event.channel or 0, repr(event[4:])
