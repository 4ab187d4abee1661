"""Score a model on a split of a dataset, per window and per recording.

The scores, and each window's probabilities, are also saved under evaluations/ in the model's folder.
"""

import argparse
import logging

from hydrobeam.commands.options import add_json_option

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a folder that `hydrobeam train` made")
    parser.add_argument("dataset", metavar="DATASET", help="a dataset with the model's front end")
    parser.add_argument("--split", default="test", metavar="NAME", help="train, validation or test (the default)")
    parser.add_argument(
        "--include-seen", action="store_true", help="also score the groups that the model was trained or tuned on"
    )
    add_json_option(parser)


def run(args: argparse.Namespace) -> None:
    from hydrobeam import storage
    from hydrobeam.dataset.info import read_info
    from hydrobeam.model_info import read_model_info

    model = read_model_info(args.model)
    read_info(args.dataset).shards_of(args.split)  # fail before the wait for TensorFlow

    from hydrobeam.model_graph import load_graph
    from model.evaluation import check_compatible, evaluate
    from model.examples import Examples
    from model.folder import evaluation_folder, write_evaluation
    from model.summary import print_scores

    examples = Examples.open(args.dataset, [args.split])
    check_compatible(model, examples)
    evaluation = evaluate(load_graph(args.model), model, examples, args.split, args.include_seen)
    try:
        write_evaluation(evaluation_folder(storage.absolute(args.model), evaluation), evaluation)
    except OSError as error:  # a shared model may well be read-only
        log.warning("The scores were not saved in the model's folder: %s", error)
    print_scores(evaluation.scores, args.json)
