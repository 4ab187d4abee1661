"""FLAC: frames are located and checked here, and libsndfile decodes runs of them from memory."""

import io

import numpy as np
import soundfile
from numpy.typing import NDArray

from hydrobeam.audio.flac_frames import FlacFrame, FlacLayout
from hydrobeam.audio.landmarks import bracket, last_landmark
from hydrobeam.audio.pcm import to_full_scale
from hydrobeam.audio.reader import AudioReader, Samples, UnreadableAudio, paste
from hydrobeam.audio.stored_file import StoredFile
from hydrobeam.audio.xwav import harp_segments

LIBSNDFILE_FLAC_BITS = (8, 16, 24)
_MAX_RUN_SAMPLES = 1 << 24


class _ForwardOnly(soundfile.SoundFile):  # type: ignore[misc]
    def seekable(self) -> bool:
        # Otherwise soundfile seeks after every read, which fails in a run that does not start at frame 0.
        return False


class FlacReader(AudioReader):
    _may_hold_floats = False

    def __init__(self, file: StoredFile, layout: FlacLayout) -> None:
        self._layout = layout
        last = last_landmark(layout.intact_frames, layout.audio_offset, file.size, layout.max_frame_bytes)
        if last is None:
            raise UnreadableAudio("no samples: it holds no intact FLAC frame")
        self._last = last
        self._first = next(layout.intact_frames(layout.audio_offset, last.offset), last)
        # A piece cut from a longer stream keeps that stream's frame numbers.
        self._origin = self._first.start_frame if self._first.offset == layout.audio_offset else 0
        super().__init__(file, layout.sample_rate, layout.channels, last.stop_frame - self._origin)
        if layout.promised_frames not in (0, self.frames):
            self._warn_of_length(layout.promised_frames)
        if layout.harp_chunk is not None:
            self.segments = harp_segments(layout.harp_chunk, self, layout.channels * ((layout.bits + 7) // 8))

    def _decode(self, start: int, stop: int) -> Samples:
        start, stop = start + self._origin, stop + self._origin
        step = _MAX_RUN_SAMPLES // self.channels
        if stop - start <= step:
            return self._decode_span(start, stop)
        return self._decode_in_steps(start, stop, step, self._decode_span)

    def _decode_span(self, start: int, stop: int) -> Samples:
        first, _ = bracket(self._layout.intact_frames, self._first, self._last, start)
        _, last = bracket(self._layout.intact_frames, first, self._last, stop - 1)
        if first.start_frame <= start and stop <= last.stop_frame:
            samples = self._decode_run(first, last)
            if samples is not None:
                return samples[start - first.start_frame : stop - first.start_frame]
        return self._salvage(first, last, start, stop)

    def _decode_run(self, first: FlacFrame, last: FlacFrame) -> Samples | None:
        """None unless the bytes decode without fault to just the frames that their numbers imply."""
        frames, size = last.stop_frame - first.start_frame, last.end - first.offset
        if frames * self.channels > 2 * _MAX_RUN_SAMPLES or size > 8 * _MAX_RUN_SAMPLES:
            return None
        # Asking for one frame too many shows up any that are repeated. What follows a single frame may be junk.
        asked = frames if first == last else frames + 1
        content = self._layout.header_for(asked) + self._file.read(first.offset, size)
        values = np.empty((asked, self.channels), np.int16 if self._layout.bits <= 16 else np.int32)
        try:
            with _ForwardOnly(io.BytesIO(content)) as run:
                decoded = run.read(out=values)
        except soundfile.SoundFileError:
            return None
        if len(decoded) != frames or (first != last and self._hides_missing_frames(first, last, decoded)):
            return None
        return to_full_scale(decoded)

    def _hides_missing_frames(self, first: FlacFrame, last: FlacFrame, decoded: NDArray[np.generic]) -> bool:
        """libFLAC fills in for absent frames with silence and reports nothing, so silence calls for a count."""
        stride = self._layout.block_frames
        if decoded[: len(decoded) // stride * stride].reshape(-1, stride * self.channels)[:, :64].any(axis=1).all():
            return False
        present = self._layout.intact_frames(first.offset, last.offset + 1)
        return sum(frame.stop_frame - frame.start_frame for frame in present) != len(decoded)

    def _salvage(self, first: FlacFrame, last: FlacFrame, start: int, stop: int) -> Samples:
        samples = self._silence(stop - start)
        reached = start
        for frame in self._layout.intact_frames(first.offset, last.offset + 1):
            if frame.stop_frame <= start or frame.start_frame >= stop:
                continue
            if frame.stop_frame <= reached:
                self._warn("some FLAC frames repeat earlier times, as when files are joined, and are not read")
            elif (piece := self._decode_run(frame, frame)) is not None:
                if frame.start_frame > reached:
                    self._warn_of_damage(reached - self._origin)
                paste(samples, start, piece, frame.start_frame)
                reached = frame.stop_frame
        if reached < stop:
            self._warn_of_damage(reached - self._origin)
        return samples
