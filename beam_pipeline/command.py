"""Turn labelled recordings into a dataset of spectrogram shards.

Options after -- go to Apache Beam, as in: -- --runner=FlinkRunner
"""

import argparse
import logging
import os
import shlex
import sys

from hydrobeam.commands.options import add_config_options, add_source_options, positive_integer
from hydrobeam.errors import InputError

PROBLEMS_SHOWN = 20

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source_options(parser)
    parser.add_argument("--out", required=True, metavar="DIR", help="the dataset folder to make")
    add_config_options(parser)
    parser.add_argument("--workers", type=positive_integer, metavar="N", help="local threads (default: all cores)")
    parser.add_argument("--overwrite", action="store_true", help="replace the dataset at --out; implies --from it")
    parser.add_argument(
        "--from",
        dest="earlier",
        metavar="DATASET",
        help="an earlier build: keep its splits, and scan only what changed",
    )
    parser.set_defaults(beam_options=[])


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def run(args: argparse.Namespace) -> None:
    from beam_pipeline.output import check_output, staged
    from hydrobeam import storage
    from hydrobeam.catalog.sources import read_catalog
    from hydrobeam.config.loading import load_config
    from hydrobeam.dataset.info import INFO_FILE, read_info
    from hydrobeam.dataset.summary import summarise
    from hydrobeam.features.filter_bank import design

    settings = load_config(args.config, args.overrides).build
    design(settings)
    out = storage.absolute(args.out)
    check_output(out, args.overwrite)
    catalog = read_catalog(args.sources, args.audio, settings.labels, settings.group)
    check_output(out, args.overwrite, (recording.location for recording in catalog.recordings))
    for problem in catalog.problems[:PROBLEMS_SHOWN]:
        log.warning("%s", problem)
    if len(catalog.problems) > PROBLEMS_SHOWN:
        log.warning("and %d more, which `hydrobeam catalog` lists", len(catalog.problems) - PROBLEMS_SHOWN)

    # Beam takes most of a second to import, so bad settings and sources are refused before this.
    from beam_pipeline import progress
    from beam_pipeline.earlier import Earlier, read_earlier
    from beam_pipeline.graph import add_build
    from beam_pipeline.job import prepare
    from beam_pipeline.publishing import REFUSAL_FILE
    from beam_pipeline.runners import make_pipeline

    old = args.earlier or (out if storage.exists(storage.join(out, INFO_FILE)) else None)
    earlier = read_earlier(storage.absolute(old), settings, named=bool(args.earlier)) if old else Earlier()
    pipeline = make_pipeline(args.beam_options, args.workers or usable_cores())
    with staged(out, args.overwrite) as folder, progress.shown():
        add_build(pipeline, catalog.recordings, earlier, *prepare(catalog, earlier.history, settings, folder))
        pipeline.run().wait_until_finish()
        if storage.exists(refusal := storage.join(folder, REFUSAL_FILE)):
            raise InputError(storage.read_bytes(refusal).decode())
        info = read_info(folder)
    print(summarise(info))
    print(f"\nNext: hydrobeam train {shlex.quote(args.out)} --out MODEL")
