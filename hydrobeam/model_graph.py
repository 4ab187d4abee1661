"""Open a model folder's Keras graph."""

import os
import tempfile
import zipfile
from typing import Any

from hydrobeam import storage
from hydrobeam.errors import InputError
from hydrobeam.model_info import GRAPH_FILE
from hydrobeam.tensorflow_setup import keras


def load_graph(model: str | os.PathLike[str]) -> Any:
    """Keras's safe mode stays on: a graph that carries code of its own is refused."""
    location = storage.join(storage.absolute(model), GRAPH_FILE)
    try:
        with tempfile.TemporaryDirectory() as scratch:  # Keras reads only local paths
            storage.write_bytes(local := storage.join(scratch, GRAPH_FILE), storage.read_bytes(location))
            return keras.saving.load_model(local, compile=False)
    except (FileNotFoundError, ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
        raise InputError(f"{location} is missing or damaged ({type(error).__name__})") from error
