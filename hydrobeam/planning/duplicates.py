"""Identical audio counts once."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace

from hydrobeam.audio import open_audio
from hydrobeam.config.build import BuildSettings
from hydrobeam.scan.identity import content_hash
from hydrobeam.scan.survey import Survey

MAX_NAMED = 5


def drop_duplicates(surveys: Collection[Survey], settings: BuildSettings) -> Iterator[Survey]:
    """Give the copies and the conflicts a reason to be skipped. Recordings that share a probe hash must all be here."""
    probes, identical = Counter(survey.probe_hash for survey in surveys), defaultdict(list)
    for survey in surveys:
        if survey.probe_hash and probes[survey.probe_hash] > 1:
            hashed = _with_content_hash(survey)
            identical[hashed.content_hash].append(hashed)
        else:
            yield survey
    for copies in identical.values():
        yield from _resolve(sorted(copies, key=lambda copy: (not copy.past.known, copy.recording.name)), settings)


def _with_content_hash(survey: Survey) -> Survey:
    if survey.content_hash:
        return survey
    with open_audio(survey.recording.location) as reader:
        return replace(survey, content_hash=content_hash(reader))


def _resolve(copies: list[Survey], settings: BuildSettings) -> Iterator[Survey]:
    first, *others = copies
    annotations = {
        frozenset((e.label, e.start_seconds, e.end_seconds, e.channel) for e in copy.recording.events)
        for copy in copies
    }
    if len(annotations) > 1:
        events = [event for copy in copies for event in copy.recording.events]
        if not settings.labels.multi or any(event.end_seconds is not None or event.channel for event in events):
            yield from (_conflict(copy, copies) for copy in copies)
            return
        # The same clip filed under several classes holds them all.
        labels = tuple(sorted({event.label for event in events}))
        first = replace(first, splices=tuple(splice._replace(labels=labels) for splice in first.splices))
    yield first
    yield from (other.skipped(f"duplicate: the same audio as {first.recording.name}") for other in others)


def _conflict(copy: Survey, copies: list[Survey]) -> Survey:
    names = [other.recording.name for other in copies[: MAX_NAMED + 1] if other is not copy]
    return copy.skipped(f"conflict: the same audio has other labels in {', '.join(names)}")
