"""Repeatable random access to codecs whose output depends on what they decoded before."""

from abc import abstractmethod

from hydrobeam.audio.reader import AudioReader, Samples, paste
from hydrobeam.audio.stored_file import StoredFile

# Covers MP3's bit reservoir, the overlap of transform codecs and the settling of Opus.
RUN_IN_FRAMES = 24_000
_BLOCK_FRAMES = 1 << 18
_MAX_BLOCK_SAMPLES = 1 << 22
_KEPT_BLOCKS = 2


class BlockReader(AudioReader):
    """Decodes a fixed grid of blocks, each with a new decoder and a run-in, so no sample depends on the reads."""

    def __init__(self, file: StoredFile, sample_rate: int, channels: int, frames: int) -> None:
        super().__init__(file, sample_rate, channels, frames)
        self._block_frames = min(_BLOCK_FRAMES, _MAX_BLOCK_SAMPLES // channels)
        self._blocks: dict[int, Samples] = {}

    @abstractmethod
    def _decode_block(self, block: Samples, start: int) -> None:
        """Fill a block of zeros with the frames from `start` on."""

    def _decode(self, start: int, stop: int) -> Samples:
        samples = self._silence(stop - start)
        for position in range(start - start % self._block_frames, stop, self._block_frames):
            paste(samples, start, self._block_at(position), position)
        return samples

    def _block_at(self, start: int) -> Samples:
        block = self._blocks.pop(start, None)
        if block is None:
            block = self._silence(min(self._block_frames, self.frames - start))
            self._decode_block(block, start)
        self._blocks[start] = block
        if len(self._blocks) > _KEPT_BLOCKS:
            del self._blocks[next(iter(self._blocks))]
        return block
