"""Cross-validate by group: train once for each fold, and pool the scores.

The dataset's splits are put together and dealt again, so that every group is scored once.
"""

import argparse

from hydrobeam.commands.options import add_config_options, add_json_option, positive_integer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset", metavar="DATASET", help="a folder that `hydrobeam build` made")
    parser.add_argument("--folds", type=positive_integer, default=5, metavar="K", help="default: 5")
    parser.add_argument(
        "--spare-test", action="store_true", help="leave the test split out, as you should while choosing settings"
    )
    parser.add_argument("--out", metavar="DIR", help="also save scores.json and windows.csv here")
    add_config_options(parser)
    add_json_option(parser)


def run(args: argparse.Namespace) -> None:
    from hydrobeam import storage
    from hydrobeam.dataset.info import read_info
    from model.commands.settings import train_settings

    info = read_info(args.dataset)
    settings = train_settings(args, info.config)
    splits = [split for split in info.examples if not (args.spare_test and split == "test")]

    from model.cross_validation import cross_validate
    from model.examples import Examples
    from model.folder import write_evaluation
    from model.summary import print_scores

    evaluation = cross_validate(Examples.open(args.dataset, splits or ["train"]), args.folds, settings)
    print_scores(evaluation.scores, args.json)
    if args.out:
        write_evaluation(storage.absolute(args.out), evaluation)
