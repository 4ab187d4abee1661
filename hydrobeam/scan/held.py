"""The scan comes back to a recording's ends, for trimming and for its fingerprint. This decodes them only once."""

from hydrobeam.features.arrays import Floats
from hydrobeam.features.track import Frames, joined
from hydrobeam.scan.levels import BLOCK_FRAMES, read_block

HELD_SECONDS = 32
MAX_HELD_SAMPLES = 2**23


class HeldStart:
    """A source that keeps the blocks that it reads first, and the latest one."""

    def __init__(self, source: Frames) -> None:
        self.sample_rate, self.channels, self.frames = source.sample_rate, source.channels, source.frames
        self._source, self._blocks = source, dict[int, Floats]()
        self._room = min(HELD_SECONDS * self.sample_rate, MAX_HELD_SAMPLES // self.channels) // BLOCK_FRAMES + 2

    def read(self, start: int, stop: int) -> Floats:
        """The result must not be changed."""
        origins = range(start - start % BLOCK_FRAMES, stop, BLOCK_FRAMES)
        return joined([self._block(at // BLOCK_FRAMES)[max(start - at, 0) : stop - at] for at in origins])

    def _block(self, block: int) -> Floats:
        if block not in self._blocks:
            if len(self._blocks) == self._room:
                self._blocks.popitem()
            self._blocks[block] = read_block(self._source, block)
        return self._blocks[block]
