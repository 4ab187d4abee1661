"""Everything that a build learns from reading one recording: its facts, and its usable splices."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hydrobeam import storage
from hydrobeam.audio import AudioReader, UnreadableAudio, open_audio
from hydrobeam.catalog.types import Recording
from hydrobeam.config.build import BuildSettings
from hydrobeam.errors import HydrobeamError
from hydrobeam.features.track import MIX, first_live_channel, rescale
from hydrobeam.scan.held import HeldStart
from hydrobeam.scan.identity import content_hash, probe_hash
from hydrobeam.scan.levels import BLOCK_FRAMES, CLIPPED, SUM, Levels, block_count, combine, measure, signals_of
from hydrobeam.scan.likeness import excerpt_rate, fingerprint
from hydrobeam.scan.past import NO_PAST, Past
from hydrobeam.scan.trimming import sounding_span
from hydrobeam.splicing.placement import Placement, Splice, place, unused_calls
from hydrobeam.splicing.spans import Span, merge
from hydrobeam.splicing.stretches import TimeBlocks

CLIPPED_SHARE = 0.01
MOST_REPEATS = 8  # trimming leaves this share of a splice, or a looped click would become a tone
FEWEST_SAMPLES = 16
# A file that is missing or locked stays so. Any other I/O error must fail the run rather than lose a recording.
UNREADABLE = (UnreadableAudio, FileNotFoundError, PermissionError)


@dataclass(frozen=True)
class Survey:
    recording: Recording
    refusal: str = ""  # why the audio cannot be read
    warnings: tuple[str, ...] = ()
    sample_rate: int = 0
    channels: int = 0
    frames: int = 0
    channel: int = 1  # the chosen one, for splices whose table names none
    peaks: tuple[float, ...] = ()  # by channel number, MIX first
    first_frame: int = 0  # after what was skipped or trimmed
    trimmed_seconds: float = 0.0
    stamp: str = ""  # of the file, before it was read
    sketch: bytes = b""
    probe_hash: str = ""
    content_hash: str = ""  # empty if only some spans were read
    splices: tuple[Splice, ...] = ()
    unused_calls: int = 0
    ambiguous_splices: int = 0
    silent_splices: int = 0
    near_duplicate_of: str = ""
    joined: tuple[tuple[str, str], ...] = ()  # its own groups that copies have joined, with their new names
    number: int = 0  # the recording's place in the catalog
    past: Past = NO_PAST
    cached: bool = False  # the build that split this recording also made this survey

    @property
    def seconds(self) -> float:
        return self.frames / self.sample_rate if self.frames else 0.0

    def skipped(self, reason: str) -> "Survey":
        return replace(self, recording=self.recording._replace(skip_reason=reason), splices=())


class Share(NamedTuple):
    """What one worker found in its part of a long recording."""

    levels: Levels | None
    stamp: str = ""
    warnings: tuple[str, ...] = ()
    refusal: str = ""


def survey(
    recording: Recording, settings: BuildSettings, blocks: TimeBlocks = None, shares: Sequence[Share] = ()
) -> Survey:
    """Read the recording, or conclude from the shares that other workers have read, given in order."""
    if refusal := next((share.refusal for share in shares if share.refusal), ""):
        return Survey(recording, refusal)
    try:
        with open_audio(recording.location) as reader:
            scan = _Scan(reader, recording, settings, blocks)
            return scan.conclude(shares or [scan.read_share(0, 1)])
    except UNREADABLE as error:
        return Survey(recording, _cause(error))


def read_share(recording: Recording, settings: BuildSettings, blocks: TimeBlocks, index: int, count: int) -> Share:
    try:
        with open_audio(recording.location) as reader:
            return _Scan(reader, recording, settings, blocks).read_share(index, count)
    except UNREADABLE as error:
        return Share(None, refusal=_cause(error))


def changed_error(name: str) -> HydrobeamError:
    return HydrobeamError(f"{name} changed or vanished during the build. Run the build again")


def _cause(error: Exception) -> str:
    if isinstance(error, OSError):
        return "no such file" if isinstance(error, FileNotFoundError) else "permission denied"
    return str(error)


class _Scan:
    def __init__(self, reader: AudioReader, recording: Recording, settings: BuildSettings, blocks: TimeBlocks) -> None:
        self.reader, self.recording, self.settings, self.time_blocks = reader, recording, settings, blocks
        self.held, self.stamp = HeldStart(reader), storage.stamp(recording.location)
        named = [settings.audio.channel, *(event.channel for event in recording.events)]
        if (highest := max((n for n in named if isinstance(n, int)), default=1)) > reader.channels:
            raise UnreadableAudio(f"channel {highest} was asked for, but it has only {reader.channels}")
        self.signals = signals_of(reader, mix=settings.audio.channel == "mix")
        self.first_frame = min(round(settings.audio.skip_seconds * reader.sample_rate), reader.frames)
        splice_frames = self._native(settings.splice_samples)
        self.cell_frames = 1 << min(max(splice_frames.bit_length() - 5, 3), 10)
        # Timed events are never trimmed, so their splices are known before any audio is read.
        timed = recording.annotated or any(event.end_seconds is not None for event in recording.events)
        self.placement = self._place((self.first_frame, reader.frames)) if timed else None

    def _native(self, position: int) -> int:
        return rescale(position, self.settings.audio.sample_rate, self.reader.sample_rate)

    def _target(self, frame: int) -> int:
        return rescale(frame, self.reader.sample_rate, self.settings.audio.sample_rate)

    def _place(self, usable: Span) -> Placement:
        segments = ((max(s.start_frame, usable[0]), min(s.stop_frame, usable[1])) for s in self.reader.segments)
        spans = [(self._target(start), self._target(stop)) for start, stop in segments]
        continuous = [
            (start, stop) for start, stop in spans if min(stop - start, self._native(stop - start)) >= FEWEST_SAMPLES
        ]
        return place(self.recording, continuous, self._target(self.reader.frames), self.settings, self.time_blocks)

    def _blocks(self) -> Sequence[int]:
        blocks = block_count(self.reader)
        needs_peak = "recording" in (self.settings.audio.normalise, self.settings.augment.relative_to)
        if self.placement is None or needs_peak:
            return range(blocks)
        spans = (splice.span for splice in self.placement.splices)
        used = merge(
            (self._native(start) // BLOCK_FRAMES, self._native(stop) // BLOCK_FRAMES + 1) for start, stop in spans
        )
        return [block for first, stop in used for block in range(first, min(stop, blocks))] or [0]

    def read_share(self, index: int, count: int) -> Share:
        blocks = self._blocks()
        mine = blocks[len(blocks) * index // count : len(blocks) * (index + 1) // count]
        levels = measure(self.held, mine, self.signals, self.cell_frames, self.first_frame)
        return Share(levels, self.stamp, tuple(self.reader.warnings))

    def conclude(self, shares: Sequence[Share]) -> Survey:
        reader, audio = self.reader, self.settings.audio
        if any(share.stamp != self.stamp for share in shares):
            raise changed_error(self.recording.name)
        levels = combine([share.levels for share in shares if share.levels])
        variances = [levels.variance(signal) for signal in range(len(self.signals))]
        centres = [levels.average(signal, SUM) if audio.remove_dc else 0.0 for signal in range(len(self.signals))]
        peaks = [float(levels.block_peaks(signal, centre).max()) for signal, centre in enumerate(centres)]
        chosen = self._choose_signal(variances)

        placement, usable = self.placement, (self.first_frame, reader.frames)
        if placement is None:
            named = {event.channel for event in self.recording.events}
            used = [chosen if channel is None else channel - 1 for channel in named]
            spans = [self._trim(levels, signal, centres[signal]) for signal in used]
            usable = min(start for start, _ in spans), max(stop for _, stop in spans)
            placement = self._place(usable)
        located = [splice._replace(channel=splice.channel or self.signals[chosen]) for splice in placement.splices]
        sounding = [splice for splice in located if not self._silent(splice, levels, variances)]

        warnings = [warning for share in shares for warning in share.warnings]
        warnings += self._level_warnings(levels, variances, peaks, chosen)
        kept = tuple(sounding[: self.settings.splice.max_per_recording])
        complete = len(levels.blocks) == block_count(reader)
        sketched, rate = self.settings.split.link_copies and sounding, excerpt_rate(self.settings)
        return Survey(
            self.recording,
            warnings=tuple(dict.fromkeys(warnings)),
            sample_rate=reader.sample_rate,
            channels=reader.channels,
            frames=reader.frames,
            channel=self.signals[chosen],
            peaks=(peaks[-1], *peaks[: reader.channels]),
            first_frame=usable[0],
            trimmed_seconds=(reader.frames - (usable[1] - usable[0])) / reader.sample_rate,
            stamp=self.stamp,
            sketch=fingerprint(self.held, self.signals[chosen], usable[0], rate).sketch() if sketched else b"",
            probe_hash=probe_hash(self.held),
            content_hash=content_hash(reader, levels.digest) if complete else "",
            splices=kept,
            unused_calls=unused_calls(self.recording, kept, audio.sample_rate),
            ambiguous_splices=placement.ambiguous,
            silent_splices=len(located) - len(sounding),
        )

    def _choose_signal(self, variances: Sequence[float]) -> int:
        wanted = self.settings.audio.channel
        if wanted == "auto":
            return first_live_channel(variances) - 1
        return len(self.signals) - 1 if wanted == "mix" else wanted - 1

    def _trim(self, levels: Levels, signal: int, centre: float) -> Span:
        trim_db, usable = self.settings.audio.trim_db, (self.first_frame, self.reader.frames)
        if trim_db is None:
            return usable
        start, stop = sounding_span(self.held, usable, levels, signal, centre, trim_db)
        spare = max(self._native(self.settings.splice_samples) // MOST_REPEATS - (stop - start), 0) // 2
        return max(start - spare, usable[0]), min(stop + spare, usable[1])

    def _silent(self, splice: Splice, levels: Levels, variances: Sequence[float]) -> bool:
        signal = self.signals.index(splice.channel or MIX)
        constant = levels.constant[signal]
        if variances[signal] == 0 or not constant:
            return variances[signal] == 0
        # Silence was found in whole cells, so it may reach up to a cell further on each side.
        start, stop = self._native(splice.span[0]) + self.cell_frames, self._native(splice.span[1]) - self.cell_frames
        index = bisect_right(constant, (start, np.inf)) - 1
        return start < stop and index >= 0 and constant[index][1] >= stop

    def _level_warnings(
        self, levels: Levels, variances: Sequence[float], peaks: Sequence[float], chosen: int
    ) -> list[str]:
        if self.first_frame == self.reader.frames:
            return ["it is no longer than audio.skip_seconds"]
        if not any(variances):
            return ["silent: every sample read is the same"]
        warnings = [
            "the mean of the channels is silent" if channel == MIX else f"channel {channel} is silent"
            for channel, variance in zip(self.signals, variances, strict=True)
            if variance == 0
        ]
        # Far above full scale, the samples are calibrated units and not an overload.
        if (clipped := levels.average(chosen, CLIPPED)) > CLIPPED_SHARE and peaks[chosen] < 1.5:
            warnings.append(f"clipped: {clipped:.0%} of the samples are at full scale")
        return warnings
