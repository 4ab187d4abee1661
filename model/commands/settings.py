"""The training settings that a command line asks for."""

import argparse
import logging
from operator import attrgetter

from hydrobeam.config.build import BuildSettings
from hydrobeam.config.loading import load_config
from hydrobeam.config.training import TrainSettings
from hydrobeam.errors import InputError

EPOCH_SETTINGS = ("epochs", "patience", "batch_size", "learning_rate", "distort")
SCRATCH_SETTINGS = ("dropout", "pooling")

log = logging.getLogger(__name__)


def train_settings(args: argparse.Namespace, built: BuildSettings) -> TrainSettings:
    """Nothing that was asked for is ignored in silence."""
    config = load_config(args.config, args.overrides)
    for key in (override.partition("=")[0].strip() for override in args.overrides):
        if key.split(".")[0] != "train" and attrgetter(key)(config) != attrgetter(key)(built):
            hint = " Training has its own, train.seed." if key == "seed" else ""
            raise InputError(f"{key} is a setting of `hydrobeam build`, and the dataset has another value.{hint}")
    settings = config.train
    unused: tuple[str, ...] = ("pretrained",)
    if settings.network == "pretrained":
        unused = SCRATCH_SETTINGS + (() if settings.pretrained.fine_tune else EPOCH_SETTINGS)
    if ignored := [f"train.{name}" for name in unused if name in settings.model_fields_set]:
        log.warning("No effect on the %s network as it is set up: %s", settings.network, ", ".join(ignored))
    return settings
