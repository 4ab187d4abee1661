"""Train a whole network with Adam, an epoch at a time, with a checkpoint after each."""

import json
import logging
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from tqdm import tqdm

from hydrobeam import draws, storage
from hydrobeam.config.training import TrainSettings
from hydrobeam.errors import HydrobeamError
from hydrobeam.tensorflow_setup import keras, tf
from model.distortion import distort
from model.examples import Examples
from model.fitted import Fitted, HeldOut, compiled, outputs_for
from model.history import Epoch, Figures, epochs_since_best, measure, write_history
from model.weighting import example_weights
from model.windows import Floats, Windows

CHECKPOINT_FILE = "checkpoint.npz"
LEARNING_RATES = {"small": 2e-3, "paper": 1e-3, "pretrained": 1e-5}
MIN_STEPS_PER_EPOCH = 20  # a tiny dataset is passed through several times in an epoch

log = logging.getLogger(__name__)


class Descent:
    def __init__(self, network: Any, train: Examples, validation: Examples | None, settings: TrainSettings) -> None:
        self.network, self.train, self.validation, self.settings = network, train, validation, settings
        self.multi_label = train.info.config.labels.multi
        self.weight_of = dict(zip(_keys(train.windows), example_weights(train.windows, settings.balance), strict=True))
        steps_per_pass = math.ceil(len(train.windows) / settings.batch_size)
        self.passes = math.ceil(MIN_STEPS_PER_EPOCH / steps_per_pass)
        rate = settings.learning_rate or LEARNING_RATES[settings.network]
        schedule = keras.optimizers.schedules.CosineDecay(rate, settings.epochs * self.passes * steps_per_pass)
        self.optimizer = keras.optimizers.Adam(schedule)
        self.optimizer.build(network.trainable_variables)
        self.variables = [*network.variables, *self.optimizer.variables]  # dropout's random state included
        self.history: list[Epoch] = []
        self.best_weights = network.get_weights()

    def fit(self, workspace: str) -> Fitted:
        """Carries on from the checkpoint in `workspace`, if there is one, to the same result."""
        checkpoint = storage.join(workspace, CHECKPOINT_FILE)
        if storage.exists(checkpoint):
            self._restore(checkpoint)
            log.info("Carrying on after epoch %d", len(self.history))
        step, run, settings = self._compile_step(), compiled(self.network), self.settings
        per_epoch = self.passes * len(self.train.windows)
        done, total = len(self.history) * per_epoch, settings.epochs * per_epoch
        with tqdm(total=total, initial=done, desc="train", unit=" examples", disable=None) as progress:
            while len(self.history) < settings.epochs and epochs_since_best(self.history) != settings.patience:
                self.history.append(Epoch(self._train_epoch(step, progress), self._validate(run)))
                if not epochs_since_best(self.history):
                    self.best_weights = self.network.get_weights()
                self._save(checkpoint)
                write_history(workspace, self.history, first_new=len(self.history) - 1)
                figures = self.history[-1].validation or self.history[-1].train
                progress.set_postfix(epoch=len(self.history), macro_f1=figures.macro_f1)
        self.network.set_weights(self.best_weights)
        held_out = HeldOut(self.validation.windows, outputs_for(self.validation, run)) if self.validation else None
        kept = len(self.history) - 1 - epochs_since_best(self.history)
        return Fitted(self.network, self.history, kept, self.train.windows, held_out)

    def _compile_step(self) -> Callable[..., Any]:
        loss_of = keras.losses.binary_crossentropy if self.multi_label else keras.losses.categorical_crossentropy

        def step(spectrograms: Any, labels: Any, weights: Any) -> Any:
            with tf.GradientTape() as tape:
                logits = self.network(spectrograms, training=True)
                # Not a mean: the few examples of a last, short batch must not count for more.
                loss = tf.reduce_sum(weights * loss_of(labels, logits, from_logits=True)) / self.settings.batch_size
            self.optimizer.apply(tape.gradient(loss, self.network.trainable_variables))
            return logits

        shapes = (self.network.input_shape, self.network.output_shape, (None,))
        graph: Callable[..., Any] = tf.function(step, [tf.TensorSpec(shape) for shape in shapes], autograph=False)
        return graph

    def _train_epoch(self, step: Callable[..., Any], progress: "tqdm[Any]") -> Figures:
        seen = []
        for number in range(self.passes):
            seed = draws.draw(self.settings.seed, "epoch", len(self.history), number)
            random = np.random.default_rng(seed)
            for spectrograms, windows in self.train.batches(self.settings.batch_size, seed):
                weights = np.array([self.weight_of[key] for key in _keys(windows)], np.float32)
                logits = step(distort(spectrograms, self.settings.distort, random), np.float32(windows.labels), weights)
                seen.append((logits.numpy(), windows.labels, weights))
                progress.update(len(windows))
        all_logits, truth, all_weights = (np.concatenate(column) for column in zip(*seen, strict=True))
        if not np.isfinite(all_logits).all():
            raise HydrobeamError(f"training diverged in epoch {len(self.history) + 1}. Lower train.learning_rate")
        return measure(all_logits, truth, all_weights, self.multi_label)

    def _validate(self, run: Callable[[Floats], Floats]) -> Figures | None:
        if not self.validation:
            return None
        windows = self.validation.windows
        weights = example_weights(windows, self.settings.balance)
        return measure(outputs_for(self.validation, run), windows.labels, weights, self.multi_label)

    def _save(self, checkpoint: str) -> None:
        with storage.open_write(checkpoint) as file:
            current = [variable.numpy() for variable in self.variables]
            np.savez(file, *current, *self.best_weights, history=json.dumps(self.history))

    def _restore(self, checkpoint: str) -> None:
        with storage.open_read(checkpoint) as file, np.load(file) as saved:
            arrays: Sequence[Floats] = [saved[name] for name in saved.files if name != "history"]
            for train, validation, _ in json.loads(saved["history"].item()):
                self.history.append(Epoch(Figures(*train), validation and Figures(*validation)))
        for variable, value in zip(self.variables, arrays, strict=False):
            variable.assign(value)
        self.best_weights = arrays[len(self.variables) :]


def _keys(windows: Windows) -> Iterator[tuple[str, str, bytes]]:
    """All that an example's weight depends on."""
    return zip(windows.group, windows.recording, (labels.tobytes() for labels in windows.labels), strict=True)
