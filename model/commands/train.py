"""Train a classifier on a dataset.

The default puts a linear head on a pretrained network, whose weights are downloaded once. `--config small`
needs no download. If a run is interrupted, the same command carries on from its last checkpoint.
"""

import argparse
import shlex
import tempfile

from hydrobeam.commands.options import add_config_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset", metavar="DATASET", help="a folder that `hydrobeam build` made")
    parser.add_argument("--out", required=True, metavar="MODEL", help="the folder to write the model to")
    add_config_options(parser)
    parser.add_argument("--overwrite", action="store_true", help="replace the model at --out")


def run(args: argparse.Namespace) -> None:
    from hydrobeam import storage
    from hydrobeam.dataset.info import read_info
    from model.commands.settings import train_settings

    info = read_info(args.dataset)
    settings = train_settings(args, info.config)
    splits = ["train", *({"validation"} & set(info.examples))]

    from model import folder
    from model.evaluation import assess_held_out
    from model.examples import Examples
    from model.frozen_features import FrozenFeatures
    from model.summary import describe_training
    from model.training import check_trainable, train_model

    out, examples = storage.absolute(args.out), Examples.open(args.dataset, splits)
    train, validation = examples.of_split("train"), examples.of_split("validation") if splits[1:] else None
    with folder.workspace(out, examples, settings, args.overwrite) as workspace, tempfile.TemporaryDirectory() as local:
        check_trainable(train, settings)
        features = None
        if settings.network == "pretrained":
            features = FrozenFeatures(examples, train, settings, workspace if storage.is_local(workspace) else local)
        trained = train_model(train, validation, features, settings, workspace)
        folder.write_model(out, trained)
    if evaluation := assess_held_out(trained, examples):
        folder.write_evaluation(folder.evaluation_folder(out, evaluation), evaluation)
    print(describe_training(trained, evaluation and evaluation.scores))
    if "test" in info.examples:
        print(f"\nNext: hydrobeam evaluate {shlex.quote(args.out)} {shlex.quote(args.dataset)}")
