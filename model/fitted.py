"""A network after training, and running it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from hydrobeam.tensorflow_setup import tf
from model.examples import Examples
from model.history import Epoch
from model.windows import Floats, Windows

INFERENCE_BATCH = 16


class HeldOut(NamedTuple):
    """Logits of windows, each from a network that had not been trained on its group."""

    windows: Windows
    logits: Floats


class Fitted(NamedTuple):
    network: Any  # spectrograms to logits, ending in a Dense layer
    history: list[Epoch]
    kept: int  # the row of the history that the network is from
    trained_on: Windows
    held_out: HeldOut | None


def compiled(network: Any) -> Callable[[Floats], Floats]:
    graph = tf.function(network, input_signature=[tf.TensorSpec(network.input_shape)], autograph=False)
    return lambda spectrograms: np.asarray(graph(spectrograms))


def outputs_for(examples: Examples, run: Callable[[Floats], Floats]) -> Floats:
    """A row for each of `examples.windows`."""
    outputs = []
    with tqdm(total=len(examples.windows), desc="score", unit=" windows", leave=False, disable=None) as progress:
        for spectrograms, _ in examples.batches(INFERENCE_BATCH):
            outputs.append(run(spectrograms))
            progress.update(len(spectrograms))
    return np.concatenate(outputs)
