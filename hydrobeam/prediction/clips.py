"""Keep the audio around events, sample for sample."""

import re
import tempfile
import uuid

import numpy as np
import xxhash

from hydrobeam import storage
from hydrobeam.errors import InputError
from hydrobeam.features.track import BLOCK_SAMPLES, Frames, rescale
from hydrobeam.prediction.findings import Finding
from hydrobeam.prediction.layout import Layout

MAX_NAME_BYTES = 150
_WAV_LIMIT_BYTES = 2**32 - 2**16
_DEPTHS = (16, 24)
# What a file system or a command line would take for more than text. "%" keeps the escaping reversible.
_UNSAFE = re.compile(r'[\x00-\x1f\x7f\ud800-\udfff/\\:*?"<>|%]|^[-.~ ]|[. ]$|^(?=(?i:con|prn|aux|nul|com\d|lpt\d)$).')


def _digest(text: str) -> str:
    return xxhash.xxh3_64_hexdigest(text.encode(errors="surrogatepass"))[:8]


def safe_name(text: str) -> str:
    """One component of a path. Different texts give different names."""
    name = _UNSAFE.sub(lambda match: f"%{ord(match[0]):02X}", text)
    if len(name.encode()) <= MAX_NAME_BYTES:
        return name
    return f"{name.encode()[:MAX_NAME_BYTES].decode(errors='ignore')}_{_digest(text)}"


def prepare_folder(folder: str) -> None:
    """Fail now, and not hours later at the first event, if clips cannot be written."""
    trial = storage.join(folder, f".{uuid.uuid4().hex}.tmp")
    try:
        storage.make_folder(folder)
        storage.write_bytes(trial, b"")
    except OSError as error:
        raise InputError(f"--save-clips: cannot write to {folder}: {error.strerror or error}") from None
    storage.remove(trial)


class _Clip:
    """Samples wait on disk, so an event of any length costs no memory."""

    def __init__(self, start: int) -> None:
        self.start = self.stop = start
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115
        self._depths: tuple[int, ...] = _DEPTHS  # those that hold every sample so far exactly

    def extend(self, source: Frames, stop: int) -> None:
        while self.stop < stop:
            block = source.read(self.stop, min(self.stop + BLOCK_SAMPLES // source.channels, stop))
            fits = block.min() >= -1 and block.max() < 1
            self._depths = tuple(d for d in self._depths if fits and ((s := block * 2 ** (d - 1)) == np.rint(s)).all())
            self._spool.write(block.tobytes())
            self.stop += len(block)

    def save(self, location: str, source: Frames) -> None:
        import soundfile

        subtype = f"PCM_{self._depths[0]}" if self._depths else "FLOAT"
        container = "WAV" if self._spool.tell() < _WAV_LIMIT_BYTES else "RF64"
        self._spool.seek(0)
        with (
            self._spool,
            tempfile.TemporaryDirectory() as scratch,
        ):  # the header is written last, and buckets cannot seek
            local = storage.join(scratch, "clip.wav")
            with soundfile.SoundFile(local, "w", source.sample_rate, source.channels, subtype, format=container) as wav:
                while content := self._spool.read(BLOCK_SAMPLES // source.channels * source.channels * 4):
                    block = np.frombuffer(content, np.float32).reshape(-1, source.channels)
                    wav.write((block * 2**31).astype(np.int32) if self._depths else block)
            storage.copy(local, location)


class Clips:
    """The clips of one recording. `identity` keeps them apart from those of others with the same name."""

    def __init__(self, folder: str, stem: str, identity: str, margin_seconds: float, model_rate: int) -> None:
        self._folder, self._stem = folder, f"{safe_name(stem)}_{_digest(identity)}"
        self._margin_seconds, self._model_rate = margin_seconds, model_rate
        self._open: dict[tuple[str, int], _Clip] = {}

    def frames_of(self, event: Finding, sample_rate: int) -> tuple[int, int]:
        start, stop = (rescale(position, self._model_rate, sample_rate) for position in event.span)
        margin = round(self._margin_seconds * sample_rate)
        return start - margin, stop + margin

    def extend(self, event: Finding, source: Frames, layout: Layout) -> _Clip:
        """Take what there is so far of an event's audio, before a live source forgets it."""
        segment, (start, stop) = layout.segments[event.segments[0]], self.frames_of(event, source.sample_rate)
        if (key := (event.label, event.span[0])) not in self._open:
            self._open[key] = _Clip(max(start, segment.start_frame))
        self._open[key].extend(source, min(stop, segment.stop_frame))
        return self._open[key]

    def save(self, event: Finding, source: Frames, layout: Layout) -> str:
        clip = self.extend(event, source, layout)
        del self._open[event.label, event.span[0]]
        storage.make_folder(folder := storage.join(self._folder, safe_name(event.label)))
        location = storage.join(folder, f"{self._stem}_at_{event.span[0] / self._model_rate:010.3f}s.wav")
        clip.save(location, source)
        return location
