"""Turn labelled recordings into a dataset of spectrogram shards.

Options after -- go to Apache Beam, as in: -- --runner=FlinkRunner
"""

import argparse
import logging
import shlex
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING

from hydrobeam.commands.options import add_config_options, add_source_options, positive_integer
from hydrobeam.cores import usable_cores
from hydrobeam.errors import InputError
from hydrobeam.garbage import rarely_collected

if TYPE_CHECKING:
    from beam_pipeline.output import Output
    from beam_pipeline.paging import Inputs
    from hydrobeam.config.build import BuildSettings

PROBLEMS_SHOWN = 20

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source_options(parser)
    parser.add_argument("--out", required=True, metavar="DIR", help="the dataset folder to make")
    add_config_options(parser)
    parser.add_argument("--workers", type=positive_integer, metavar="N", help="cores for a local build (default: all)")
    parser.add_argument("--overwrite", action="store_true", help="replace the dataset at --out; implies --from it")
    parser.add_argument(
        "--from",
        dest="earlier",
        metavar="DATASET",
        help="an earlier build: keep its splits, and scan only what changed",
    )
    parser.set_defaults(beam_options=[])


def _check_reachable(beam_options: Sequence[str], locations: Iterable[str]) -> None:
    if beam_options:
        from beam_pipeline.runners import check_reachable

        check_reachable(beam_options, locations)


@rarely_collected()
def run(args: argparse.Namespace) -> None:
    from beam_pipeline.output import claimed
    from hydrobeam import storage
    from hydrobeam.config.loading import load_config
    from hydrobeam.dataset.summary import summarise
    from hydrobeam.features.filter_bank import design

    settings = load_config(args.config, args.overrides).build
    design(settings)
    out = storage.absolute(args.out)
    old = storage.absolute(args.earlier) if args.earlier else None
    _check_reachable(args.beam_options, [out, *([old] if old else [])])
    with claimed(out, args.overwrite) as output:
        if not _build(args, _prepare(args, settings, output, old)):
            print("Beam's options ask for no run, so nothing was built.")
            return
        info = output.publish()
    print(summarise(info))
    print(f"\nTo see and hear it: hydrobeam report {shlex.quote(args.out)}")
    print(f"To train on it:     hydrobeam train {shlex.quote(args.out)} --out MODEL")


def _prepare(args: argparse.Namespace, settings: "BuildSettings", output: "Output", old: str | None) -> "Inputs":
    """The catalog and the earlier history are in memory only until this returns."""
    from beam_pipeline.earlier import read_earlier
    from beam_pipeline.paging import prepare
    from hydrobeam.catalog.sources import read_catalog

    catalog = read_catalog(args.sources, args.audio, settings.labels, settings.group)
    _check_reachable(args.beam_options, (r.location for r in catalog.recordings if not r.skip_reason))
    for problem in catalog.problems[:PROBLEMS_SHOWN]:
        log.warning("%s", problem)
    if len(catalog.problems) > PROBLEMS_SHOWN:
        log.warning("and %d more, which `hydrobeam catalog` lists", len(catalog.problems) - PROBLEMS_SHOWN)
    return prepare(catalog, read_earlier(old, output, settings), settings, output.folder)


def _build(args: argparse.Namespace, inputs: "Inputs") -> bool:
    from beam_pipeline import local_workers, progress
    from hydrobeam import storage

    with ExitStack() as stack:
        if _runs_here(args.beam_options):
            workers = args.workers or usable_cores()
            stack.enter_context(local_workers.started(workers, min(workers - 1, inputs.useful_processes)))
            stack.enter_context(progress.shown())
        # Beam takes most of a second to import. Bad input is refused before that, and workers start meanwhile.
        from beam_pipeline.graph import add_build
        from beam_pipeline.publishing import REFUSAL_FILE
        from beam_pipeline.runners import make_pipeline, run_pipeline

        pipeline = make_pipeline(args.beam_options, workers=1)
        progress.start("scan", inputs.bytes_to_scan)
        add_build(pipeline, inputs)
        ran = run_pipeline(pipeline)
    if storage.exists(refusal := storage.join(inputs.job.folder, REFUSAL_FILE)):
        raise InputError(storage.read_bytes(refusal).decode())
    return ran


def _runs_here(beam_options: Sequence[str]) -> bool:
    if not beam_options:
        return True
    from apache_beam.options.pipeline_options import PipelineOptions

    from beam_pipeline.runners import runs_here

    return runs_here(PipelineOptions(list(beam_options)))
