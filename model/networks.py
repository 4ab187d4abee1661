"""The networks that are trained from scratch. Each maps spectrograms to logits with built-in layers only."""

from typing import Any

from hydrobeam.config.training import TrainSettings
from hydrobeam.tensorflow_setup import keras

layers = keras.layers
Shape = tuple[int, int, int]


def spectrogram_input(shape: Shape) -> Any:
    return keras.Input(shape, name="spectrogram")


def standardised(spectrograms: Any) -> Any:
    """Each example to a mean of 0 and a variance of 1, whatever its level and compression."""
    return layers.LayerNormalization(axis=(1, 2, 3), center=False, scale=False)(spectrograms)


def over_time(pooling: Any, maps: Any) -> Any:
    """Pool time away but keep frequency: a call may come at any moment, but its pitch says whose it is."""
    return layers.Flatten()(pooling((1, maps.shape[2]))(maps))


def _halved(maps: Any, settings: TrainSettings) -> Any:
    pooling = layers.MaxPooling2D if settings.pooling == "max" else layers.AveragePooling2D
    return pooling(2, padding="same")(maps)


def _normalised_convolution(maps: Any, filters: int, size: tuple[int, int], strides: tuple[int, int] = (1, 1)) -> Any:
    maps = layers.Conv2D(filters, size, strides, padding="same", use_bias=False)(maps)
    return layers.ReLU()(layers.BatchNormalization(momentum=0.9)(maps))


def small(shape: Shape, classes: int, settings: TrainSettings) -> Any:
    """Four convolutions, made only of operations that have exact int8 forms."""
    spectrograms = spectrogram_input(shape)
    level = layers.GlobalAveragePooling2D(keepdims=True)(spectrograms)
    maps = layers.Rescaling(1 / 20)(layers.Subtract()([spectrograms, level]))
    # The first strides bring a wide spectrogram down to 64 frames, where nearly all the time would otherwise go.
    time_stride = max(2, shape[1] // 64)
    maps = _normalised_convolution(maps, 16, (3, time_stride + 1), strides=(2, time_stride))
    for filters in (32, 64, 96):
        maps = _normalised_convolution(_halved(maps, settings), filters, (3, 3))
    features = layers.Concatenate()([over_time(layers.AveragePooling2D, maps), over_time(layers.MaxPooling2D, maps)])
    logits = layers.Dense(classes, kernel_initializer="zeros")(layers.Dropout(settings.dropout)(features))
    return keras.Model(spectrograms, logits, name="small")


def paper(shape: Shape, classes: int, settings: TrainSettings) -> Any:
    """Double convolutions with pooling, then dense and dropout pairs. The widths are our reading of the paper."""
    spectrograms = spectrogram_input(shape)
    maps = standardised(spectrograms)
    for filters in (8, 16, 32, 64):
        for _ in range(2):
            maps = layers.Conv2D(filters, 3, padding="same", activation="relu")(maps)
        maps = _halved(maps, settings)
    features = layers.Flatten()(maps)
    for units in (368, 128):
        features = layers.Dropout(settings.dropout)(layers.Dense(units, activation="relu")(features))
    return keras.Model(spectrograms, layers.Dense(classes)(features), name="paper")
