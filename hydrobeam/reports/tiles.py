"""A spectrogram to look at, with its sound."""

import io
import math
from collections.abc import Sequence
from typing import NamedTuple

import matplotlib
import numpy as np
from PIL import Image

from hydrobeam.config.front_end import FrontEndSettings
from hydrobeam.features.arrays import Floats
from hydrobeam.reports import playback
from hydrobeam.reports.axes import frequency_ticks, time_ticks
from hydrobeam.reports.page import data_uri

COLOUR_MAP = "magma"
LEVELS = 64
MAX_PIXELS = (192, 256)  # high and wide
MAX_TILES = 200
# As they stand in a page, where a pixel takes a byte at most. Sounds get what the pictures leave.
MEDIA_BYTES = 14_000_000


class Example(NamedTuple):
    title: str
    spectrogram: Floats
    samples: Floats | None


class Tile(NamedTuple):
    title: str
    details: Sequence[str]
    picture: str
    sound: str  # empty if there is none
    scale: int  # a position in spectrogram.scales


def colour_range(values: Floats) -> tuple[float, float]:
    low, high = float(np.percentile(values, 2)), float(values.max())
    return low, max(high, low + 1e-6)


def png(values: Floats, colours: tuple[float, float]) -> bytes:
    """From (bands, frames). A large one is reduced by maxima, so that clicks and thin tones stay in sight."""
    for axis, size in enumerate(values.shape):
        values = np.maximum.reduceat(values, np.linspace(0, size, min(size, MAX_PIXELS[axis]), False, dtype=int), axis)
    levels = np.interp(values[::-1], colours, (0, LEVELS - 1)).round().astype(np.uint8)
    image = Image.fromarray(levels)
    image.putpalette(matplotlib.colormaps[COLOUR_MAP](np.linspace(0, 1, LEVELS), bytes=True)[:, :3].tobytes())
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


class Tiles:
    """Makes the tiles of one page, and holds them to the page's size."""

    def __init__(self, settings: FrontEndSettings, most: int = MAX_TILES) -> None:
        self._settings = settings
        self.time_ticks = time_ticks(settings)
        self.frequency_ticks = [frequency_ticks(settings, scale) for scale in settings.spectrogram.scales]
        self.speed, self.splice_seconds = playback.speed(settings), playback.splice_seconds(settings)
        self.made = self.playable = self.muted = 0
        self._sound_bytes_left = MEDIA_BYTES - most * math.prod(map(min, settings.shape, MAX_PIXELS))

    def comparable(self, examples: Sequence[Example]) -> list[Tile]:
        """On one colour scale."""
        colours = colour_range(np.array([example.spectrogram[:, :, 0] for example in examples])) if examples else None
        return [self.make(example, colours=colours) for example in examples]

    def make(
        self, example: Example, details: Sequence[str] = (), scale: int = 0, colours: tuple[float, float] | None = None
    ) -> Tile:
        samples, values, sound = example.samples, example.spectrogram[:, :, scale], ""
        if samples is not None and self._sound_bytes_left > 0:
            sound = data_uri("audio/mpeg", playback.mp3(samples, self._settings))
            self._sound_bytes_left -= len(sound)
        self.made += 1
        self.playable += bool(sound)
        self.muted += samples is not None and not sound
        picture = data_uri("image/png", png(values, colours or colour_range(values)))
        return Tile(example.title, details, picture, sound, scale)
