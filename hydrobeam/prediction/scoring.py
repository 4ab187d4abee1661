"""From a batch of windows to their scores. Files, arrays, live input and Beam all go through here."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hydrobeam.config.front_end import FrontEndSettings
from hydrobeam.features.arrays import Floats
from hydrobeam.features.compression import to_float16
from hydrobeam.features.front_end import FrontEnd
from hydrobeam.features.track import Frames, Track
from hydrobeam.prediction.grid import Batch, Grid
from hydrobeam.prediction.layout import Layout
from hydrobeam.prediction.model import Network
from hydrobeam.prediction.settings import PredictSettings
from hydrobeam.prediction.silence import Channel
from hydrobeam.splicing.spans import Span

SCORE_DECIMALS = 6


class Scored(NamedTuple):
    """One window. Spans are in samples at the model's rate."""

    segment: int
    span: Span
    sounding: Span | None  # the span without digital silence at its ends
    scores: tuple[float, ...]  # by class; empty if it is silent


class Scorer:
    """Safe to share between threads."""

    def __init__(self, front_end: FrontEndSettings, settings: PredictSettings, network: Network) -> None:
        self.grid = Grid(front_end, settings)
        self._front_end, self._network = FrontEnd(front_end), network
        self._avoids_silence = settings.per != "file"

    def score(self, source: Frames, layout: Layout, batch: Batch) -> list[Scored]:
        windows, spectrograms = [], []
        for span, sounding, spectrogram in self.features(source, layout, batch):
            windows.append(Scored(batch.segment, span, sounding, ()))
            if spectrogram is not None:
                spectrograms.append(spectrogram)
        if not spectrograms:
            return windows
        rows = iter(self._network(np.stack(spectrograms)).astype(float).round(SCORE_DECIMALS).tolist())
        return [window._replace(scores=tuple(next(rows))) if window.sounding else window for window in windows]

    def features(
        self, source: Frames, layout: Layout, batch: Batch
    ) -> Iterator[tuple[Span, Span | None, Floats | None]]:
        """Each window's span, its sounding part, and the spectrogram that a shard would hold for it."""
        channel = Channel(source, layout.channel, self.grid.rate)
        track = Track(channel, 1, self._front_end.settings.audio)
        samples, origin = track.read(*batch.span), batch.span[0]
        for span in self.grid.windows(batch):
            if (sounding := channel.sounding(span)) is None:
                yield span, None, None
                continue
            cut = samples[span[0] - origin : span[1] - origin]
            if self._avoids_silence and (moved := _clear_of_silence(channel, span, sounding, batch.limits)):
                span, sounding, cut = moved, moved, track.read(*moved)
            spectrogram = self._front_end.spectrograms(self._front_end.window(cut, layout.peak))[0]
            yield span, sounding, to_float16(spectrogram).astype(np.float32)


def _clear_of_silence(channel: Channel, span: Span, sounding: Span, limits: Span) -> Span | None:
    """The edge of a silence looks like a call. A window across one moves off it, if there is sound enough."""
    head, tail = sounding[0] - span[0], span[1] - sounding[1]
    if bool(head) == bool(tail):
        return None
    moved = span[0] + head - tail, span[1] + head - tail
    return moved if limits[0] <= moved[0] and moved[1] <= limits[1] and channel.sounding(moved) == moved else None
