"""Find where leading silence ends and trailing silence begins."""

import numpy as np

from hydrobeam.features.track import Frames, pick_channel
from hydrobeam.scan.levels import BLOCK_FRAMES, Levels
from hydrobeam.splicing.spans import Span

# Anything shorter is a zero crossing or a fade, and cutting it could cost a recording its last whole splice.
SHORTEST_SILENCE_SECONDS = 0.02


def sounding_span(source: Frames, usable: Span, levels: Levels, signal: int, centre: float, trim_db: float) -> Span:
    """From the first frame less than `trim_db` under the peak to the last. Only their two blocks are read again.

    Silence lies near the DC level `centre`, or near zero if an editor put it there.
    """
    peaks = levels.block_peaks(signal, centre)
    threshold = float(peaks.max()) * 10 ** (-trim_db / 20)
    loud_blocks = np.flatnonzero(np.minimum(peaks, levels.block_peaks(signal, 0)) > threshold).tolist()
    if not loud_blocks:
        return usable
    starts, stops = [], []
    for block in {loud_blocks[0], loud_blocks[-1]}:
        start, stop = max(block * BLOCK_FRAMES, usable[0]), min((block + 1) * BLOCK_FRAMES, usable[1])
        samples = pick_channel(source.read(start, stop), levels.channels[signal])
        loud = (np.abs(samples - centre) > threshold) & (np.abs(samples) > threshold)
        starts.append(start + int(loud.argmax()))
        stops.append(stop - int(loud[::-1].argmax()))
    shortest = SHORTEST_SILENCE_SECONDS * source.sample_rate
    start, stop = min(starts), max(stops)
    return start if start - usable[0] >= shortest else usable[0], stop if usable[1] - stop >= shortest else usable[1]
