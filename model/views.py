"""Four ways to sum up a pretrained network's maps of a spectrogram. Each gets a linear head of its own."""

import math
from collections.abc import Callable
from typing import Any

from hydrobeam.tensorflow_setup import keras
from model.networks import Shape, layers, over_time, spectrogram_input, standardised

MAX_ROWS = 32  # of frequency in a view, since fitting a head takes the cube of its width
STRIDES = (4, 8)  # of the trunk's stages


def with_views(shape: Shape, trunk: Callable[[Any], list[Any]]) -> Any:
    """From spectrograms to: texture, the texture of calls, the sound by frequency, and its foreground by frequency."""
    spectrograms = spectrogram_input(shape)
    foreground = _above_background(spectrograms)
    # The first block is too local to carry over to other tapes.
    _, *blocks = trunk(_stacked(standardised(spectrograms)))
    # Half the frames serve as well as all.
    *_, foreground_maps = trunk(_stacked(standardised(layers.AveragePooling2D((1, 2))(foreground))))

    # Weighted by the foreground, an average tells more of the calls and less of the tape between them.
    by_stride = (layers.AveragePooling2D(stride, padding="same")(_stacked(foreground)) for stride in STRIDES)
    weights = {grid.shape[1:3]: grid for grid in by_stride}
    last = weights[blocks[-1].shape[1:3]]
    moments = layers.AveragePooling2D((last.shape[1], 1))(last)
    call_texture = _texture([layers.Multiply()([maps, weights[maps.shape[1:3]]]) for maps in blocks])
    sound = _by_frequency(layers.Multiply()([blocks[-1], moments]))
    weighted = (layers.UnitNormalization()(view) for view in (call_texture, sound))  # which cancels the weights' scale
    return keras.Model(spectrograms, [_texture(blocks), *weighted, _by_frequency(foreground_maps)])


def _above_background(spectrograms: Any) -> Any:
    """What rises above its band's mean, which a steady filter leaves alone."""
    background = layers.AveragePooling2D((1, spectrograms.shape[2]))(spectrograms)
    return layers.ReLU()(layers.Subtract()([spectrograms, background]))


def _stacked(maps: Any) -> Any:
    """A grey picture, with any channels one above the other."""
    _, bands, frames, channels = maps.shape
    return layers.Reshape((channels * bands, frames, 1))(layers.Permute((3, 1, 2))(maps)) if channels > 1 else maps


def _texture(blocks: list[Any]) -> Any:
    return layers.Concatenate()([layers.GlobalAveragePooling2D()(maps) for maps in blocks])


def _by_frequency(maps: Any) -> Any:
    if maps.shape[1] > MAX_ROWS:
        maps = layers.AveragePooling2D((math.ceil(maps.shape[1] / MAX_ROWS), 1), padding="same")(maps)
    return over_time(layers.AveragePooling2D, maps)
