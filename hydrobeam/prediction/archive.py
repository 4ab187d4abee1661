"""Predict over files: work in parallel, report in order, and keep what an interrupted run has done."""

import logging
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import replace
from importlib.metadata import entry_points
from itertools import groupby

from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from hydrobeam import storage
from hydrobeam.cores import usable_cores
from hydrobeam.errors import HydrobeamError, InputError
from hydrobeam.prediction.inputs import Input, find_inputs
from hydrobeam.prediction.job import Examined, Job, Part, Scores, fingerprint
from hydrobeam.prediction.model import Model
from hydrobeam.prediction.output import Output
from hydrobeam.prediction.reporting import Reporter, UnfinishedError
from hydrobeam.prediction.settings import PredictSettings, warn_of_model
from hydrobeam.prediction.threads import map_ahead, thread_pool

log = logging.getLogger(__name__)


def predict_archive(
    model: Model,
    settings: PredictSettings,
    output: Output,
    audio: Sequence[str],
    workers: int | None,
    beam_options: Sequence[str],
) -> None:
    workers = workers or usable_cores()
    all_tables = output.tables_for(find_inputs(audio, settings.save_clips))
    with ExitStack() as stack:
        root = output.workspace or (stack.enter_context(tempfile.TemporaryDirectory()) if beam_options else None)
        job = Job(model, settings, root and storage.join(root, fingerprint(model, settings)))
        tables = _still_to_write(all_tables, output, job)
        some_done = any(recording.size_bytes for recording in all_tables.keys() - tables.keys())
        holds_earlier_work = bool(output.workspace and storage.exists(output.workspace))
        warn_of_model(model.info, settings)
        if not beam_options:
            job.scorer()
        if root and job.workspace:
            stack.callback(_remove_if_empty, root)
            if storage.exists(job.workspace):
                log.info("Carrying on from an unfinished run.")
            storage.make_folder(job.workspace)
        if beam_options:
            (entry,) = entry_points(group="hydrobeam.beam_jobs", name="predict")
            if not entry.load().run(job, list(tables), beam_options, workers):
                log.info("The job is valid, and was not run.")
                return
            job = replace(job, collecting=True)
        try:
            tally = _write_tables(job, tables, output, workers, some_done)
        except InputError:
            # Nothing could be read. If that is for a disk that is not mounted, an earlier run's scores are still good.
            if root and not holds_earlier_work:
                storage.remove(root)
            raise
        log.info("%s", _summary(tally, settings))
        if tally["unfinished"]:
            again = "Run the command again" + (" with --overwrite" if output.location and not output.is_folder else "")
            raise HydrobeamError(f"{tally['unfinished']:,} recordings could not be read to the end. {again}")
        if root:
            storage.remove(root)


def _remove_if_empty(folder: str) -> None:
    if storage.exists(folder) and not storage.list_files(folder):
        storage.remove(folder)


def _mark_of(table: str, job: Job) -> str | None:
    return job.place_of((table, job.settings))


def _still_to_write(tables: dict[Input, str | None], output: Output, job: Job) -> dict[Input, str | None]:
    """Without the tables that an interrupted run finished. Their review may have begun."""
    done = set()
    for table in filter(None, dict.fromkeys(tables.values())):
        mark = _mark_of(table, job)
        if output.is_folder and mark and storage.exists(mark) and storage.exists(table):
            done.add(table)
        else:
            output.check_replaceable(table)
    return {recording: table for recording, table in tables.items() if table not in done}


def _write_tables(
    job: Job, tables: dict[Input, str | None], output: Output, workers: int, some_done: bool
) -> Counter[str]:
    total = sum(recording.size_bytes for recording in tables)
    with (
        thread_pool(workers) as pool,
        thread_pool(workers) as scanners,
        tqdm(desc="predict", total=total, unit="B", unit_scale=True, disable=None) as bar,
        logging_redirect_tqdm(),
    ):
        reporter = Reporter(job, bar)
        recordings = groupby(_results(job, tables, pool, scanners, 2 * workers), lambda result: result[0].recording)
        if output.is_folder:
            for recording, results in recordings:
                try:
                    with output.open(location := tables[recording]) as table:
                        reporter.report(results, table)
                except UnfinishedError:  # an empty or partial table would pass for a recording with no more calls
                    continue
                if location and (mark := _mark_of(location, job)):
                    storage.write_bytes(mark, b"")
            if not some_done:
                reporter.check_any_read()
        else:
            with output.open(output.location) as table:
                for _, results in recordings:
                    try:
                        reporter.report(results, table)
                    except UnfinishedError:
                        continue
                reporter.check_any_read()
    return reporter.tally


def _results(
    job: Job, recordings: Iterable[Input], pool: Executor, scanners: Executor, ahead: int
) -> Iterator[tuple[Part, Scores]]:
    """Every recording has at least one, whose part has no batches if there is nothing to score."""

    def parts() -> Iterator[Part]:
        for recording, examining in map_ahead(pool, lambda found: job.examine(found, scanners), recordings, ahead):
            try:
                examined = examining.result()
            except OSError as error:
                examined = Examined("", None, warnings=(str(error),))
            yield Part(recording, examined, [])
            yield from job.parts(recording, examined)

    def score(part: Part) -> Scores:
        return job.score(part) if part.batches else Scores([])

    for part, scoring in map_ahead(pool, score, parts(), 2 * ahead):
        try:
            yield part, scoring.result()
        except OSError as error:
            yield part, Scores([], failure=str(error))


def _summary(tally: Counter[str], settings: PredictSettings) -> str:
    rows = {"event": "Events", "window": "Windows", "file": "Labels"}[settings.per]
    skipped = f", and {tally['refused']:,} skipped" if tally["refused"] else ""
    return f"{rows}: {tally['rows']:,}. Recordings: {tally['read']:,} read ({tally['seconds'] / 3600:.2f} h){skipped}."
