"""WAV or raw PCM from a pipe, as a source whose recent past can be read by position."""

import logging
import re
from typing import BinaryIO, NamedTuple

import numpy as np

from hydrobeam.audio.pcm import PcmEncoding, decode_pcm
from hydrobeam.audio.reader import Samples, UnreadableAudio, check_limits, zero_unusable
from hydrobeam.audio.wav import WAV_SIGNATURES, PcmHeader, read_wav_header
from hydrobeam.errors import InputError

READ_BYTES = 2**16
_ENCODING = re.compile(r"(?P<kind>s|u|f|float)(?P<bits>\d*)_?(?P<packed>3)?(?P<order>le|be)?")
# A name, and a size under 16 MiB.
_CHUNK = re.compile(rb"[A-Za-z][\w ]{3}...\0", re.DOTALL)
_COMPRESSED = (b"fLaC", b"OggS", b"FORM", b"ID3\3", b"ID3\4")
_CONVERT = "Convert it on the way: ffmpeg -i INPUT -f wav - | hydrobeam predict MODEL -"

log = logging.getLogger(__name__)


class RawFormat(NamedTuple):
    sample_rate: int | None = None
    channels: int | None = None
    encoding: str | None = None


def encoding_named(name: str) -> PcmEncoding:
    """As ffmpeg (s24le) or arecord (S24_3LE) spells it."""
    if name.upper() in ("S24_LE", "S24_BE"):
        raise InputError(f"{name} puts 24 bits in 4 bytes, which is not read. Record as S24_3LE or S32_LE")
    if match := _ENCODING.fullmatch(name.lower()):
        sample_bytes, odd_bits = divmod(int(match["bits"] or 32 * (match["kind"] == "float")), 8)
        encoding = PcmEncoding(
            "i" if match["kind"] == "s" else "u" if match["kind"] == "u" else "f",
            sample_bytes,
            ">" if match["order"] == "be" else "<",
        )
        if encoding.is_supported and not odd_bits:
            return encoding
    raise InputError(f"{name!r} is not an encoding. Use u8, s8, or s16, s24, s32, f32 or f64 followed by le or be")


class _Peekable:
    def __init__(self, pipe: BinaryIO) -> None:
        self._pipe, self._held = pipe, b""

    def peek(self, count: int) -> bytes:
        self._held = self.read(count) + self._held
        return self._held[:count]

    def read(self, count: int, /) -> bytes:
        held, self._held = self._held[:count], self._held[count:]
        return held + self._pipe.read(count - len(held))


class Stream:
    """`frames` counts what has arrived so far."""

    def __init__(self, pipe: BinaryIO, raw: RawFormat) -> None:
        self._encoding = encoding_named(raw.encoding or "s16le")
        self._pipe = _Peekable(pipe)
        self._promised_bytes: int | None = None
        if not (signature := self._pipe.peek(4)):
            raise InputError("standard input is empty")
        if signature in WAV_SIGNATURES:
            self.sample_rate, self.channels, self._encoding = self._begin(read_wav_header(self._pipe))
        elif signature in _COMPRESSED:
            raise InputError(f"standard input is neither WAV nor raw PCM. {_CONVERT}")
        elif raw.sample_rate is None:
            raise InputError(
                "standard input is not WAV. For raw PCM give --rate, and perhaps --channels and --encoding"
            )
        else:
            self.sample_rate, self.channels = raw.sample_rate, raw.channels or 1
            check_limits(self.sample_rate, self.channels)
        self._frame_bytes = self._encoding.sample_bytes * self.channels
        self._samples, self._origin = np.zeros((0, self.channels), np.float32), 0
        self._warned = self.ended = False

    def _begin(self, header: PcmHeader) -> tuple[int, int, PcmEncoding]:
        if header.encoding is None:
            raise InputError(f"the WAV on standard input is compressed. {_CONVERT}")
        if header.harp_chunk is not None:
            raise InputError("an x.wav may have gaps in time, which standard input would hide. Name the file instead")
        self._promised_bytes = header.data_bytes or None
        self._padding = (header.data_bytes or 0) % 2
        return header.sample_rate, header.channels, header.encoding

    @property
    def frames(self) -> int:
        return self._origin + len(self._samples)

    def read(self, start: int, stop: int) -> Samples:
        if not self._origin <= start <= stop <= self.frames:
            raise ValueError(f"frames {start} to {stop} are not within {self._origin} to {self.frames}")
        return self._samples[start - self._origin : stop - self._origin]

    def forget(self, before: int) -> None:
        count = min(max(before - self._origin, 0), len(self._samples))
        self._samples, self._origin = self._samples[count:], self._origin + count

    def wait(self, frames: int) -> None:
        """Until so many frames have arrived, or the stream has ended. Ctrl-C ends it too, and is raised."""
        content = bytearray()
        try:
            while not self.ended and (missing := (frames - self.frames) * self._frame_bytes - len(content)) > 0:
                content += self._next_bytes(min(missing, READ_BYTES))
        finally:
            if whole := len(content) - len(content) % self._frame_bytes:
                block = decode_pcm(bytes(content[:whole]), self._encoding, self.channels)
                if zero_unusable(block) and not self._warned:
                    self._warned = True
                    log.warning("standard input: non-finite or absurdly large samples were replaced with zeros")
                self._samples = np.concatenate([self._samples, block])

    def _next_bytes(self, count: int) -> bytes:
        if self._promised_bytes == 0:
            self._pass_trailer()
        content = self._pipe.read(min(count, self._promised_bytes or count))
        self.ended = not content
        if self._promised_bytes:
            self._promised_bytes -= len(content)
        return content

    def _pass_trailer(self) -> None:
        """After the promised samples come tags, or another WAV, or more samples: a pipe's writer can only guess."""
        self._promised_bytes = None
        if self._padding and self._pipe.peek(1) == b"\0":
            self._pipe.read(1)
        while (chunk := self._pipe.peek(8))[:4] not in WAV_SIGNATURES:
            if not _CHUNK.fullmatch(chunk):
                return
            size = int.from_bytes(chunk[4:], "little")
            self._pipe.read(8 + size + size % 2)
        if self._begin(read_wav_header(self._pipe)) != (self.sample_rate, self.channels, self._encoding):
            raise UnreadableAudio("a WAV of another format follows the first")
