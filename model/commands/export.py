"""Write a model as LiteRT (float and int8) or ONNX, to run without TensorFlow.

Each file is compared with the original on the model's dataset, and the difference is printed.
"""

import argparse

from hydrobeam.commands.options import add_json_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a folder that `hydrobeam train` made")
    parser.add_argument("--format", choices=("litert", "onnx"), default="litert", help="default: litert")
    parser.add_argument("--out", required=True, metavar="DIR", help="the export folder to make")
    parser.add_argument("--dataset", metavar="DATASET", help="the model's dataset, if it has moved since training")
    parser.add_argument("--overwrite", action="store_true", help="replace the export at --out")
    add_json_option(parser)


def run(args: argparse.Namespace) -> None:
    from model.export import export, summarise

    description = export(args.model, args.format, args.out, args.dataset, args.overwrite)
    print(description.model_dump_json() if args.json else summarise(description, args.out))
