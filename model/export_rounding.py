"""Put convolution weights on the int8 grid so that their errors cancel, as GPTQ does (arXiv:2210.17323).

Rounding each weight to its nearest step moves the pretrained network's probabilities by several points.
"""

from typing import Any

import numpy as np

from hydrobeam.tensorflow_setup import keras, tf
from model.windows import Floats

STEPS = 127  # on each side of zero, for each filter, as LiteRT has it
WINDOWS = 32
MAX_INPUTS = 1200  # of a filter. Wider ones cost the most time, and lie too late in a network to matter.
DAMPING = 1e-3


def rounded(graph: Any, calibration: Floats) -> Any:
    """A copy, whose weights the converter can then round without changing them."""
    copy = keras.models.clone_model(graph)
    copy.set_weights(graph.get_weights())
    convolutions = [
        layer
        for layer in copy.layers
        if isinstance(layer, keras.layers.Conv2D) and np.prod(layer.kernel.shape[:-1]) <= MAX_INPUTS
    ]
    chosen = calibration[:: max(len(calibration) // WINDOWS, 1)]
    inputs = keras.Model(copy.input, {layer.name: layer.input for layer in convolutions})(chosen)
    for layer in convolutions:
        kernel = layer.kernel.numpy()
        weights = _round_together(kernel.reshape(-1, kernel.shape[-1]), _input_moments(layer, inputs[layer.name]))
        layer.kernel.assign(weights.reshape(kernel.shape))
    return copy


def _input_moments(layer: Any, maps: Any) -> Floats:
    geometry = (1, *layer.kernel_size, 1), (1, *layer.strides, 1), (1, 1, 1, 1), layer.padding.upper()
    patches = (tf.image.extract_patches(one[None], *geometry) for one in maps)
    rows = (tf.reshape(patch, (-1, patch.shape[-1])) for patch in patches)
    return np.asarray(sum(tf.matmul(each, each, transpose_a=True).numpy().astype(np.float64) for each in rows))


def _round_together(weights: Floats, moments: Floats) -> Floats:
    """Row by row, the strongest input first. The rows still to come make up for each error."""
    step = np.abs(weights).max(axis=0).clip(min=1e-30) / STEPS
    order = np.argsort(-moments.diagonal(), kind="stable")
    damped = moments[np.ix_(order, order)] + np.eye(len(order)) * (DAMPING * moments.diagonal().mean() + 1e-30)
    spread = np.linalg.cholesky(np.linalg.inv(damped)).T
    remaining = (weights / step)[order].astype(np.float64)
    # A filter's largest weight sets its step, so it must stay as it is.
    is_largest, whole = np.abs(remaining) == np.abs(remaining).max(axis=0), np.rint(remaining)
    for row in range(len(order)):
        whole[row] = np.where(is_largest[row], whole[row], np.rint(remaining[row]).clip(-STEPS, STEPS))
        remaining[row + 1 :] -= np.outer(spread[row, row + 1 :], (remaining[row] - whole[row]) / spread[row, row])
    return np.asarray(whole[np.argsort(order)] * step, np.float32)
