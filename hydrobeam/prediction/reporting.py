"""Turn the scores of one file after another into rows, clips and warnings."""

import logging
import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import cache
from typing import TYPE_CHECKING, NoReturn

from hydrobeam.audio import AudioReader, open_audio
from hydrobeam.errors import InputError
from hydrobeam.prediction.clips import Clips
from hydrobeam.prediction.clocks import clock_in_name
from hydrobeam.prediction.detections import describe
from hydrobeam.prediction.findings import Finding, finder_for
from hydrobeam.prediction.inputs import Input
from hydrobeam.prediction.job import Job, Part, Scores
from hydrobeam.prediction.layout import Layout
from hydrobeam.prediction.tables import Table

if TYPE_CHECKING:
    from tqdm import tqdm

log = logging.getLogger(__name__)


class UnfinishedError(Exception):
    """A recording was skipped, or given up part of the way. That has been reported."""


class Reporter:
    def __init__(self, job: Job, bar: "tqdm[NoReturn]") -> None:
        self._info, self._settings, self._bar = job.model.info, job.settings, bar
        self._zone_settled = job.settings.timezone is not None
        self.tally: Counter[str] = Counter()

    def report(self, results: Iterator[tuple[Part, Scores]], table: Table) -> None:
        """The first of a recording's results has no windows."""
        recording, examined, _ = next(results)[0]
        finished = self._bar.n + recording.size_bytes
        try:
            if examined.refusal:
                self._give_up(recording, "refused", f"skipped: {examined.refusal}")
            if examined.layout is None:
                self._give_up(recording, "unfinished", f"skipped: {examined.warnings[0]}")
            self._note_zone(recording)
            findings = self._findings(recording, examined.layout, examined.warnings, results)
            self._write(recording, examined.layout, findings, table)
        finally:
            self._bar.update(finished - self._bar.n)
        self.tally.update(read=1, seconds=round(examined.layout.frames / examined.layout.sample_rate))

    def check_any_read(self) -> None:
        if self.tally["refused"] and not self.tally["read"] and not self.tally["unfinished"]:
            raise InputError("no recording could be read")

    def _findings(
        self, recording: Input, layout: Layout, known: Iterable[str], results: Iterator[tuple[Part, Scores]]
    ) -> Iterator[list[Finding]]:
        finder, warnings = finder_for(self._info, self._settings), list(known)
        rate, origin, seconds = self._info.front_end.audio.sample_rate, self._bar.n, layout.frames / layout.sample_rate
        for part, scores in results:
            if scores.failure:
                yield list(finder.open.values())
                reached = part.batches[0].span[0] / rate
                self._give_up(recording, "unfinished", f"given up at {reached:.1f} s: {scores.failure}")
            warnings += scores.warnings
            yield [finding for window in scores.windows for finding in finder.add(window)]
            share = min(part.batches[-1].span[1] / rate / seconds, 1)
            self._bar.update(origin + int(share * recording.size_bytes) - self._bar.n)
        yield list(finder.finish())
        if not finder.heard:
            warnings.append("silent: every sample is the same")
        # Each part names the first damage that it met, and one place is enough.
        later_damage = [warning for warning in warnings if warning.startswith("damaged near")][1:]
        for warning in dict.fromkeys([*warnings[:1], *(w for w in warnings if w not in later_damage)]):
            log.warning("%s: %s", recording.name, warning)

    def _write(self, recording: Input, layout: Layout, findings: Iterator[list[Finding]], table: Table) -> None:
        clips, settings, location = None, self._settings, recording.location
        if settings.save_clips:
            stem, rate = posixpath.splitext(posixpath.basename(location))[0], self._info.front_end.audio.sample_rate
            clips = Clips(settings.save_clips, stem, location, settings.clip_margin_seconds, rate)
        with ExitStack() as stack:

            @cache
            def reader() -> AudioReader:
                return stack.enter_context(open_audio(location))

            for found in filter(None, findings):
                saved = [clips.save(finding, reader(), layout) if clips else None for finding in found]
                with self._bar.external_write_mode():
                    for finding, clip in zip(found, saved, strict=True):
                        table.write(location, layout, describe(finding, layout, self._info), clip)
                    table.file.flush()
                self.tally["rows"] += len(found)

    def _give_up(self, recording: Input, kind: str, cause: str) -> NoReturn:
        log.warning("%s: %s", recording.name, cause)
        self.tally[kind] += 1
        raise UnfinishedError

    def _note_zone(self, recording: Input) -> None:
        clock = clock_in_name(posixpath.basename(recording.location))
        if clock and not clock.tzinfo and not self._zone_settled:
            self._zone_settled = True
            log.warning("Times in names such as %s are taken for UTC. --timezone changes that.", recording.name)
