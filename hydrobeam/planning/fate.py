"""Account for each recording: what became of it, and why."""

from collections import defaultdict
from typing import NamedTuple

from hydrobeam.catalog.types import SPLITS, Split
from hydrobeam.config.build import BuildSettings
from hydrobeam.dataset.ledger import SEPARATOR, LedgerRow
from hydrobeam.features.track import MIX
from hydrobeam.planning.census import Census
from hydrobeam.planning.selection import Selection
from hydrobeam.scan.survey import Survey
from hydrobeam.splicing.spans import Span, covered


class Use(NamedTuple):
    """Some of the examples that a recording gives."""

    split: Split
    examples: int
    spans: list[Span]


def ledger_rows(selection: Selection, census: Census, settings: BuildSettings) -> list[LedgerRow]:
    uses = defaultdict(list)
    for shard, run in selection.runs:
        uses[run.source.name].append(Use(shard.split, run.examples, [cut.span for cut in run.cuts]))
    return [_row(survey, uses[survey.recording.name], census, settings) for survey in selection.surveys]


def _row(survey: Survey, used: list[Use], census: Census, settings: BuildSettings) -> LedgerRow:
    recording, rate = survey.recording, settings.audio.sample_rate
    channels = sorted({splice.channel or MIX for splice in survey.splices})
    labels = {event.label for event in recording.events}.union(*(splice.labels for splice in survey.splices))
    groups = dict.fromkeys(splice.unit.group for splice in survey.splices)
    return LedgerRow(
        path=recording.name,
        status="used" if used else "skipped",
        reason="" if used else _reason(survey, census, settings),
        warnings=SEPARATOR.join(survey.warnings),
        label=SEPARATOR.join(sorted(labels)),
        group=next(iter(groups)) if len(groups) == 1 else recording.group,
        group_origin=recording.group_origin,
        split=SEPARATOR.join(split for split in SPLITS if any(use.split == split for use in used)),
        examples=sum(use.examples for use in used),
        splices=len(survey.splices),
        unused_calls=survey.unused_calls,
        ambiguous_splices=survey.ambiguous_splices,
        silent_splices=survey.silent_splices,
        seconds=round(survey.seconds, 6),
        trimmed_seconds=round(survey.trimmed_seconds, 6),
        spliced_seconds=round(covered(splice.span for splice in survey.splices) / rate, 6),
        kept_seconds=round(covered(span for use in used for span in use.spans) / rate, 6),
        sample_rate=survey.sample_rate,
        channels=survey.channels,
        channel=SEPARATOR.join("mix" if channel == MIX else str(channel) for channel in channels),
        licence=recording.licence,
        credit=recording.credit,
        source_url=recording.source_url,
        content_hash=survey.content_hash,
        near_duplicate_of=survey.near_duplicate_of,
        location=recording.location,
    )


def _reason(survey: Survey, census: Census, settings: BuildSettings) -> str:
    """Each has the form `kind: detail` or `kind`, and the summary counts the kinds."""
    if survey.recording.skip_reason:
        return survey.recording.skip_reason
    if survey.refusal:
        return f"unreadable: {survey.refusal}"
    if any(census.class_of(splice.labels) is not None for splice in survey.splices):
        return "capped: its class is over-represented"
    if survey.splices:
        return f"class too small: under select.min_splices ({settings.select.min_splices})"
    if survey.ambiguous_splices:
        return "several labels: set labels.multi=true to keep it"
    if survey.silent_splices:
        return "silent: no splice holds any sound"
    if not survey.recording.events and not settings.background.label:
        return "no calls: and background.label is off"
    return f"too short: no whole splice of {settings.splice.seconds:g} s fits"
