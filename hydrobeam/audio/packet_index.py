"""Where each packet of a compressed stream lies, in bytes and in time."""

import tempfile
import threading
import weakref
from collections.abc import Callable
from dataclasses import dataclass, field

import av
import numpy as np
from numpy.typing import NDArray

from hydrobeam.audio.block_reader import RUN_IN_FRAMES, BlockReader
from hydrobeam.audio.codec import CodecSettings, decode_samples
from hydrobeam.audio.reader import Samples, paste
from hydrobeam.audio.stored_file import StoredFile

_MAX_JOINED_READ_BYTES = 1 << 22


class Spool:
    """Scratch copies of packets that their container stores in pieces. All threads share it."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(1 << 20)  # noqa: SIM115
        self._lock = threading.Lock()
        self.size = 0
        weakref.finalize(self, self._file.close)

    def add(self, packet: bytes) -> None:
        self.size += self._file.write(packet)

    def read(self, offset: int, count: int) -> bytes:
        with self._lock:
            self._file.seek(offset)
            return self._file.read(count)


@dataclass(frozen=True)
class PacketIndex:
    codec: CodecSettings
    # An offset past the end of the file continues in the spool. A packet of no bytes stands for lost audio.
    offsets: NDArray[np.int64]
    sizes: NDArray[np.int32]
    # The frame at which each packet starts, then that at which the last stops. Encoder delay lies before 0.
    starts: NDArray[np.int64]
    frames: int
    promised_frames: int | None = None  # Set only if the file falls short of its header.
    warnings: tuple[str, ...] = ()
    spool: Spool = field(default_factory=Spool)
    # For codecs that need more of the container's header than CodecSettings holds.
    open_decoder: Callable[[StoredFile], av.AudioCodecContext] | None = None

    @property
    def size_bytes(self) -> int:
        return self.offsets.nbytes + self.sizes.nbytes + self.starts.nbytes + self.spool.size


class IndexedReader(BlockReader):
    def __init__(self, file: StoredFile, index: PacketIndex) -> None:
        super().__init__(file, index.codec.sample_rate, index.codec.channels, index.frames)
        self._index = index
        self.warnings.extend(index.warnings)
        if index.promised_frames is not None:
            self._warn_of_length(index.promised_frames)
        if not index.sizes.all():
            self._warn_of_damage(int(index.starts[index.sizes.argmin()]))

    def _decode_block(self, block: Samples, start: int) -> None:
        index = self._index
        first, last = index.starts.searchsorted([start - RUN_IN_FRAMES, start + len(block)]).tolist()
        first, last = max(first - 2, 0), min(last, len(index.sizes))
        starts = index.starts[first : last + 1].tolist()
        decoder = None
        for packet, position, end in zip(self._packets(first, last), starts, starts[1:], strict=False):
            if packet and decoder is None:
                decoder = index.open_decoder(self._file) if index.open_decoder else index.codec.new_decoder()
            piece = decode_samples(decoder, packet, index.codec) if decoder else None
            if piece is not None and len(piece) == end - position:
                paste(block, start, piece, position)
            elif end > max(start, position):
                self._warn_of_damage(position)
            if not packet:  # What a decoder remembers from before a gap would come out as a burst of noise.
                decoder = None

    def _packets(self, first: int, last: int) -> list[bytes]:
        offsets, sizes = self._index.offsets[first:last].tolist(), self._index.sizes[first:last].tolist()
        low, high = min(offsets), max(offsets) + max(sizes)
        if high - low > _MAX_JOINED_READ_BYTES or low < self._file.size <= max(offsets):
            return list(map(self._bytes_at, offsets, sizes))
        content = self._bytes_at(low, high - low)
        return [content[offset - low : offset - low + size] for offset, size in zip(offsets, sizes, strict=True)]

    def _bytes_at(self, offset: int, count: int) -> bytes:
        if offset < self._file.size:
            return self._file.read(offset, count)
        return self._index.spool.read(offset - self._file.size, count)
