"""Write a model folder, and the scores kept in it."""

import hashlib
import json
import posixpath
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from hydrobeam import storage
from hydrobeam.config.training import TrainSettings
from hydrobeam.errors import InputError
from hydrobeam.model_info import (
    EVALUATIONS_FOLDER,
    GRAPH_FILE,
    INFO_FILE,
    SCORES_FILE,
    TENSORBOARD_FOLDER,
    WINDOWS_FILE,
)
from hydrobeam.spreadsheet import write_csv
from model.evaluation import Evaluation
from model.examples import Examples
from model.history import write_history
from model.training import Trained

WORKSPACE = "unfinished"
RUN_FILE = "run.sha256"


@contextmanager
def workspace(out: str, examples: Examples, settings: TrainSettings, overwrite: bool) -> Iterator[str]:
    """The folder for checkpoints. It outlives a run that fails, so that the same command carries on from it."""
    folder = storage.join(out, WORKSPACE)
    run_file = storage.join(folder, RUN_FILE)
    run = hashlib.sha256(repr((examples.shards, examples.info.classes, settings)).encode()).hexdigest().encode()
    if not (storage.exists(run_file) and storage.read_bytes(run_file) == run):
        _check_replaceable(out, overwrite)
        storage.remove(folder)
        storage.make_folder(folder)
        storage.write_bytes(run_file, run)
    try:
        yield folder
    except BaseException:
        if storage.names_in(folder) == [RUN_FILE]:  # nothing to carry on from
            storage.remove(folder)
            if storage.exists(out) and not storage.names_in(out):
                storage.remove(out)
        raise
    storage.remove(folder)


def _check_replaceable(out: str, overwrite: bool) -> None:
    if not storage.exists(out) or (storage.is_folder(out) and not storage.names_in(out)):
        return
    finished = all(storage.exists(storage.join(out, name)) for name in (INFO_FILE, GRAPH_FILE))
    if not finished and not storage.exists(storage.join(out, WORKSPACE, RUN_FILE)):
        raise InputError(f"{out} exists and is not a model. Choose another --out")
    if not overwrite:
        held = "a model" if finished else "an unfinished run with other settings or data"
        raise InputError(f"{out} holds {held}. Choose another --out, or pass --overwrite to replace it")


def write_model(out: str, trained: Trained) -> None:
    """An earlier model stays whole until now. model.json goes first and comes last."""
    with tempfile.TemporaryDirectory() as scratch:  # Keras writes only to local paths
        trained.graph.save(local := storage.join(scratch, GRAPH_FILE))
        graph = storage.read_bytes(local)
    for name in (INFO_FILE, EVALUATIONS_FOLDER, TENSORBOARD_FOLDER):
        storage.remove(storage.join(out, name))
    storage.write_bytes(storage.join(out, GRAPH_FILE), graph)
    write_history(out, trained.history)
    storage.write_bytes(storage.join(out, INFO_FILE), trained.info.model_dump_json(indent=1).encode())


def write_evaluation(folder: str, evaluation: Evaluation) -> None:
    storage.make_folder(folder)
    write_csv(storage.join(folder, WINDOWS_FILE), *evaluation.scored.table())
    storage.write_bytes(storage.join(folder, SCORES_FILE), json.dumps(evaluation.scores, allow_nan=False).encode())


def evaluation_folder(model: str, evaluation: Evaluation) -> str:
    name = f"{posixpath.basename(evaluation.scores['dataset'])}-{evaluation.scores['split']}"
    return storage.join(model, EVALUATIONS_FOLDER, name)
