"""Where the windows lie, and how they are grouped. The recording alone fixes both, so every runner agrees."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from hydrobeam.config.front_end import FrontEndSettings
from hydrobeam.features.track import rescale
from hydrobeam.prediction.layout import Layout
from hydrobeam.prediction.settings import PredictSettings
from hydrobeam.splicing.spans import Span, tile

BATCH_WINDOWS = 16
BATCH_SAMPLES = 2**22
PART_BATCHES = 16


class Batch(NamedTuple):
    """Windows that are read and scored together. Spans are in samples at the model's rate."""

    segment: int
    span: Span
    limits: Span  # the continuous time that holds it


class Grid:
    def __init__(self, front_end: FrontEndSettings, settings: PredictSettings) -> None:
        # A file's label comes from the windows that a build would cut. A search covers every sample.
        splice = front_end.splice
        changes = {
            "overlap": settings.overlap,
            "min_tail": splice.min_tail if settings.per == "file" else 0,
            "short": "repeat",
        }
        self._tiling = front_end.model_copy(update={"splice": splice.model_copy(update=changes)})
        self.rate, self.length = front_end.audio.sample_rate, front_end.splice_samples
        self.hop = max(1, round(self.length * (1 - settings.overlap)))

    def windows(self, batch: Batch) -> list[Span]:
        return tile(batch.span, self._tiling)

    def batches(self, layout: Layout) -> Iterator[Batch]:
        hop_samples = max(self.hop, rescale(self.hop, self.rate, layout.sample_rate))
        step = self.hop * min(max(BATCH_SAMPLES // hop_samples, 1), BATCH_WINDOWS)
        for number, segment in enumerate(layout.segments):
            frames = max(segment.start_frame, layout.usable[0]), min(segment.stop_frame, layout.usable[1])
            start, stop = (rescale(frame, layout.sample_rate, self.rate) for frame in frames)
            firsts = range(start, max(stop - self.length, start) + 1, step) if start < stop else range(0)
            for first in firsts:
                last = stop if first == firsts[-1] else first + step - self.hop + self.length
                yield Batch(number, (first, last), (start, stop))

    def parts(self, layout: Layout) -> Iterator[list[Batch]]:
        """Units of work. The first are small, so that results start at once and short files use every core."""
        batches, size = self.batches(layout), 1
        while part := list(islice(batches, size)):
            yield part
            size = min(2 * size, PART_BATCHES)
