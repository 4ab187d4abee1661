"""Find digital silence. It is looked for before resampling, whose ripple normalisation would turn up to full scale."""

import numpy as np

from hydrobeam.features.arrays import Floats
from hydrobeam.features.track import BLOCK_SAMPLES, Frames, pick_channel, rescale
from hydrobeam.scan.trimming import SHORTEST_SILENCE_SECONDS
from hydrobeam.splicing.spans import Span

# At a low rate, or in a quiet recording, a shorter run of equal samples is chance.
SHORTEST_SILENCE_FRAMES = 64


class Channel:
    """One channel as a mono source. It remembers what was read, so that looking for silence decodes nothing more."""

    channels = 1

    def __init__(self, source: Frames, channel: int, rate: int) -> None:
        """Spans are given in samples at `rate`."""
        self._source, self._channel, self._rate = source, channel, rate
        self.sample_rate, self.frames = source.sample_rate, source.frames
        self._probe = max(round(SHORTEST_SILENCE_SECONDS * self.sample_rate), SHORTEST_SILENCE_FRAMES)
        self._blocks: list[tuple[int, Floats]] = []

    def read(self, start: int, stop: int) -> Floats:
        for origin, block in self._blocks:
            if origin <= start and stop <= origin + len(block):
                return block[start - origin : stop - origin]
        step = BLOCK_SAMPLES // self._source.channels
        pieces = [
            pick_channel(self._source.read(first, min(first + step, stop)), self._channel)
            for first in range(start, stop, step)
        ]
        block = (pieces[0] if len(pieces) == 1 else np.concatenate(pieces))[:, None]
        self._blocks.append((start, block))
        return block

    def sounding(self, span: Span) -> Span | None:
        """The span without any silence at its ends. None if it is silent throughout."""
        start, stop = (rescale(position, self._rate, self.sample_rate) for position in span)
        start = min(start, self.frames - 1)
        stop = min(max(stop, start + 1), self.frames)
        head, tail = self.read(start, min(start + self._probe, stop)), self.read(max(stop - self._probe, start), stop)
        silent_head, silent_tail = (head == head[0]).all(), (tail == tail[0]).all()
        if not silent_head and not silent_tail:
            return span
        samples = self.read(start, stop)[:, 0]
        first = start + int((samples != samples[0]).argmax()) if silent_head else start
        last = stop - int((samples != samples[-1])[::-1].argmax()) if silent_tail else stop
        if (silent_head and first == start) or first >= last:
            return None
        return (
            rescale(first, self.sample_rate, self._rate) if silent_head else span[0],
            rescale(last, self.sample_rate, self._rate) if silent_tail else span[1],
        )
