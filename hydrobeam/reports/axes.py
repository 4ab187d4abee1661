"""Where round seconds and hertz fall on a stored spectrogram, as shares of its width and height."""

from typing import NamedTuple

import numpy as np
from matplotlib.ticker import MaxNLocator

from hydrobeam.config.front_end import FrontEndSettings, Scale
from hydrobeam.features.filter_bank import band_edges_hz, design

FREQUENCY_POSITIONS = (0.07, 0.28, 0.5, 0.72, 0.93)
ROUNDING_SHIFT = 0.05  # how far along the axis a tick may move for a rounder number


class Tick(NamedTuple):
    position: float
    text: str


def frequency_ticks(settings: FrontEndSettings, scale: Scale) -> list[Tick]:
    centres_hz = band_edges_hz(settings, scale)[1:-1]
    positions = (np.arange(len(centres_hz)) + 0.5) / len(centres_hz)
    ticks = []
    for wanted in FREQUENCY_POSITIONS:
        for digits in range(1, 7):
            hz = float(f"{np.interp(wanted, positions, centres_hz):.{digits}g}")
            position = float(np.interp(hz, centres_hz, positions, left=-1, right=2))
            if abs(position - wanted) <= ROUNDING_SHIFT:
                ticks.append(Tick(position, f"{hz / 1000:g} kHz" if hz >= 1000 else f"{hz:g} Hz"))
                break
    return ticks


def time_ticks(settings: FrontEndSettings) -> list[Tick]:
    """A frame stands at its window's middle, so the very ends of a splice lie just outside the picture."""
    layout, ticks = design(settings), []
    for seconds in MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(0, settings.splice.seconds):
        frame = (seconds * settings.audio.sample_rate - layout.window_samples / 2) / layout.hop_samples
        position = (frame + 0.5) / settings.spectrogram.frames
        if -ROUNDING_SHIFT <= position <= 1 + ROUNDING_SHIFT:
            ticks.append(Tick(min(max(position, 0), 1), f"{seconds:g} s"))
    return ticks
