"""Print a dataset's summary again."""

import argparse

from hydrobeam.commands.options import add_json_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset", metavar="DATASET", help="a folder that `build` made")
    add_json_option(parser)


def run(args: argparse.Namespace) -> None:
    from hydrobeam.dataset.info import read_info
    from hydrobeam.dataset.summary import summarise

    info = read_info(args.dataset)
    print(info.model_dump_json(indent=2) if args.json else summarise(info))
