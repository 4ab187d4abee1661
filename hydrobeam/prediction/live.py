"""Predict on standard input, a window at a time as it arrives."""

import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from hydrobeam import storage
from hydrobeam.audio import Segment, UnreadableAudio
from hydrobeam.errors import InputError
from hydrobeam.features.track import CONTEXT_SAMPLES, first_live_channel, rescale
from hydrobeam.prediction.clips import Clips
from hydrobeam.prediction.clocks import in_zone
from hydrobeam.prediction.detections import describe
from hydrobeam.prediction.findings import Finding, finder_for
from hydrobeam.prediction.grid import Batch
from hydrobeam.prediction.layout import Layout, first_frame, fixed_channel
from hydrobeam.prediction.model import Model
from hydrobeam.prediction.output import Output
from hydrobeam.prediction.scoring import Scorer
from hydrobeam.prediction.settings import PredictSettings, warn_of_model
from hydrobeam.prediction.silence import Channel
from hydrobeam.prediction.stream import RawFormat, Stream
from hydrobeam.prediction.tables import Table

PATH = "-"
PIPE_BYTES = 2**20


def predict_live(model: Model, settings: PredictSettings, output: Output, raw: RawFormat, clock: str | None) -> None:
    if model.info.front_end.audio.normalise == "recording":
        raise InputError(
            "this model cannot take live input. It was built with audio.normalise: recording, which divides each "
            "window by the peak of the whole recording, and that is not known until the recording ends. Name a "
            "file instead, or build and train again with audio.normalise: window"
        )
    if sys.stdin.isatty():
        raise InputError("standard input is a terminal. Pipe audio in, as in: arecord | hydrobeam predict MODEL -")
    if output.location:
        if output.is_folder or not storage.is_local(output.location):
            raise InputError("with standard input, --out must be a local file")
        output.check_replaceable(output.location)
    _widen_pipe()
    begun = _clock_named(clock, settings.timezone)
    warn_of_model(model.info, settings)
    try:
        stream = Stream(sys.stdin.buffer, raw)
        begun = datetime.now(UTC) if clock == "now" else begun
        scorer = Scorer(model.info.front_end, settings, model.load())
        with output.open(output.location, growing=True) as table:
            table.file.flush()
            Listener(stream, scorer, model, settings, table, begun).listen()
    except UnreadableAudio as error:
        raise InputError(f"standard input: {error}") from None


def _widen_pipe() -> None:
    """A recorder drops audio once the pipe is full. The usual one holds under a second, and loading takes longer."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):  # it is not a pipe
            fcntl.fcntl(sys.stdin.fileno(), fcntl.F_SETPIPE_SZ, PIPE_BYTES)


def _clock_named(text: str | None, zone: str | None) -> datetime | None:
    try:
        return None if text in (None, "now") else in_zone(datetime.fromisoformat(text or ""), zone)
    except ValueError:
        raise InputError(f"--clock must be now, or a time such as 2024-05-01T12:00:00Z, not {text!r}") from None


class Listener:
    def __init__(
        self,
        stream: Stream,
        scorer: Scorer,
        model: Model,
        settings: PredictSettings,
        table: Table,
        begun: datetime | None,
    ) -> None:
        self._stream, self._scorer, self._grid, self._table = stream, scorer, scorer.grid, table
        self._info, self._settings, self._begun = model.info, settings, begun
        self._finder = finder_for(model.info, settings)
        self._channel = fixed_channel(stream.channels, settings)
        self._waiting = self._interrupted = False
        self._clips = None
        if settings.save_clips:
            now = datetime.now(UTC)
            stem = f"live_{(begun or now).astimezone(UTC):%Y%m%dT%H%M%SZ}"
            self._clips = Clips(settings.save_clips, stem, str(now), settings.clip_margin_seconds, self._grid.rate)

    def listen(self) -> None:
        with self._ending_on_signals():
            try:
                for batch in self._batches():
                    for window in self._scorer.score(self._stream, self._layout(), batch):
                        self._report(self._finder.add(window))
            finally:
                self._stream.ended = True
                self._report(self._finder.finish())
        if self._interrupted:
            raise KeyboardInterrupt

    def _batches(self) -> Iterator[Batch]:
        """The windows that a file of the same audio would have."""
        stream, grid = self._stream, self._grid
        context = 2 * CONTEXT_SAMPLES * -(-stream.sample_rate // min(stream.sample_rate, grid.rate))
        # The resampler looks up to a second back, and a window that moves off a silence up to its own length.
        history = (
            self._native(2 * grid.length) + context + (1 + self._settings.clip_margin_seconds) * stream.sample_rate
        )
        start = first = rescale(first_frame(stream, self._settings), stream.sample_rate, grid.rate)
        while True:
            span = start, start + grid.length
            self._wait(max(self._native(span[1]) + context, stream.sample_rate))
            if span[1] > self._arrived():
                break
            self._choose_channel(span)
            sounding = Channel(stream, self._layout().channel, grid.rate).sounding(span)
            if sounding and sounding[0] > start:
                self._wait(self._native(sounding[0] + grid.length) + context)
            yield Batch(0, span, (first, self._arrived()))
            start += grid.hop
            stream.forget(int(self._native(start) - history))
        stop = self._arrived()
        if stop <= first:
            raise UnreadableAudio("no samples")
        # The last whole window is given again with the tail, and the finder drops the repeat.
        self._choose_channel(span := (max(start - grid.hop, first), stop))
        yield Batch(0, span, (first, stop))

    def _native(self, position: int) -> int:
        return rescale(position, self._grid.rate, self._stream.sample_rate)

    def _arrived(self) -> int:
        return rescale(self._stream.frames, self._stream.sample_rate, self._grid.rate)

    def _choose_channel(self, span: tuple[int, int]) -> None:
        """By the build's rule, but from the first window that is not silent."""
        if self._channel is None:
            samples = self._stream.read(*(min(self._native(position), self._stream.frames) for position in span))
            if (samples != samples[:1]).any():
                self._channel = first_live_channel(samples.var(axis=0, dtype=float).tolist())

    def _layout(self) -> Layout:
        stream, channel = self._stream, 1 if self._channel is None else self._channel
        segments = (Segment(0, stream.frames, self._begun),)
        return Layout(stream.sample_rate, stream.channels, stream.frames, segments, (0, stream.frames), channel, None)

    def _report(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            clip = None
            if self._clips:
                self._wait(self._clips.frames_of(finding, self._stream.sample_rate)[1])
                clip = self._clips.save(finding, self._stream, self._layout())
            self._table.write(PATH, self._layout(), describe(finding, self._layout(), self._info), clip)
            self._table.file.flush()
        if self._clips:
            for event in self._finder.open.values():
                self._clips.extend(event, self._stream, self._layout())

    def _wait(self, frames: int) -> None:
        try:
            self._waiting = True
            if not self._interrupted:
                self._stream.wait(frames)
            self._waiting = False
        except KeyboardInterrupt:
            self._waiting = False

    @contextmanager
    def _ending_on_signals(self) -> Iterator[None]:
        """Ctrl-C or a service's stop ends the input, so that an open event and its clip are still written."""

        def end(*_: object) -> None:
            self._interrupted = True
            if self._waiting:
                raise KeyboardInterrupt

        earlier = {number: signal.signal(number, end) for number in (signal.SIGINT, signal.SIGTERM)}
        try:
            yield
        finally:
            for number, handler in earlier.items():
                signal.signal(number, handler)
