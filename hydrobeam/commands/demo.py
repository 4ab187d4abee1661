"""Make synthetic sea sounds, then build, train and evaluate on them. Needs no network."""

import argparse
import shlex

from hydrobeam import cli
from hydrobeam.errors import InputError, require_extra

SITES, TAKES = 14, 2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", required=True, metavar="DIR", help="a new folder for everything that the demo makes")


def _command(*words: str) -> None:
    print(f"\n$ hydrobeam {shlex.join(words)}", flush=True)
    args = cli.parse(words)
    args.run(args)


def run(args: argparse.Namespace) -> None:
    from hydrobeam import storage
    from hydrobeam.synthetic import SOUNDS, write_recordings

    require_extra("train", "tensorflow")
    recordings, dataset, model = (storage.join(args.out, name) for name in ("recordings", "dataset", "model"))
    if any(storage.exists(folder) for folder in (recordings, dataset, model)):
        raise InputError(f"{args.out} holds an earlier demo or other work. Delete it, or choose another --out")
    print(f"Synthesising {SITES * TAKES * len(SOUNDS)} recordings of {len(SOUNDS)} sounds at {SITES} made-up sites.")
    write_recordings(storage.absolute(recordings), SITES, TAKES)
    _command("build", recordings, "--out", dataset)
    _command("train", dataset, "--out", model, "--config", "small")
    _command("evaluate", model, dataset)
    _command("report", dataset)
    _command("report", model)
    print(
        "\nThese sounds are synthetic and easy, so expect lower scores on real ones. To try next:\n"
        "  open the two reports in a browser\n"
        "  hydrobeam catalog MY_RECORDINGS             see what is understood of your own folder or table\n"
        "  hydrobeam build MY_RECORDINGS --out ds      build from it\n"
        "  hydrobeam scrape watkins --out watkins      fetch real marine mammal recordings"
    )
