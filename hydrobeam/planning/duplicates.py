"""Identical audio counts once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from hydrobeam.audio import open_audio
from hydrobeam.config.build import BuildSettings
from hydrobeam.scan.identity import content_hash
from hydrobeam.scan.survey import Survey

MAX_NAMED = 5


def drop_duplicates(alike: Iterable[Survey], settings: BuildSettings) -> Iterator[Survey]:
    """Of recordings that share a probe hash, give the copies and the conflicts a reason to be skipped."""
    surveys = sorted(alike, key=lambda survey: (not survey.known, survey.recording.name))
    if len(surveys) == 1:
        yield from surveys
        return
    identical = defaultdict(list)
    for survey in map(_with_content_hash, surveys):
        identical[survey.content_hash].append(survey)
    for copies in identical.values():
        yield from _resolve(copies, settings)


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
