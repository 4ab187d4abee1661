"""Open a model folder or an export, and run its network."""

import os
import posixpath
import threading
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING

import numpy as np

from hydrobeam import storage
from hydrobeam.errors import InputError, require_extra
from hydrobeam.model_info import GRAPH_FILE, ModelInfo, read_model_info
from hydrobeam.quiet import STANDARD_ERROR, quiet

if TYPE_CHECKING:
    from hydrobeam.features.arrays import Floats

LITERT_FILE = "model.tflite"
INT8_FILE = "model.int8.tflite"
ONNX_FILE = "model.onnx"
GRAPH_FILES = (GRAPH_FILE, LITERT_FILE, ONNX_FILE, INT8_FILE)  # a folder means the first that it holds

# (batch, bands, frames, channels) to probabilities (batch, classes). Safe to call from several threads.
Network = Callable[["Floats"], "Floats"]


@dataclass(frozen=True)
class Model:
    info: ModelInfo
    graph: str  # the location of the network's file

    def load(self) -> Network:
        if self.graph.endswith(GRAPH_FILE):
            return _keras(posixpath.dirname(self.graph))
        return exported_network(self.graph, storage.read_bytes(self.graph))


def open_model(model: str | os.PathLike[str]) -> Model:
    """Loads no runtime yet."""
    location = storage.absolute(model)
    folder, name = posixpath.split(location)
    folder, names = (folder, (name,)) if name in GRAPH_FILES else (location, GRAPH_FILES)
    info = read_model_info(folder)
    for name in names:
        if storage.exists(graph := storage.join(folder, name)):
            return Model(info, graph)
    raise InputError(f"{folder} has no {' or '.join(names)}")


def exported_network(name: str, content: bytes) -> Network:
    return (_onnx if name.endswith(".onnx") else _litert)(name, content)


def _keras(folder: str) -> Network:
    if find_spec("tensorflow") is None:
        raise InputError(
            f"{folder} is a Keras model, and TensorFlow is not installed. Either run `hydrobeam export` where it is, "
            "and use the export here, or run in the hydrobeam folder: pip install '.[train]'"
        )
    from hydrobeam.model_graph import load_graph
    from hydrobeam.tensorflow_setup import tf

    graph = load_graph(folder)
    traced = tf.function(graph, input_signature=[tf.TensorSpec(graph.input_shape)], autograph=False)
    return lambda spectrograms: np.asarray(traced(spectrograms))


def _litert(name: str, content: bytes) -> Network:
    require_extra("edge", "ai_edge_litert")
    from ai_edge_litert.interpreter import Interpreter

    own = threading.local()  # an interpreter serves one thread

    def start() -> None:
        own.interpreter = Interpreter(model_content=content, num_threads=1)
        own.interpreter.allocate_tensors()

    try:
        with quiet(STANDARD_ERROR):  # the first interpreter announces its delegate
            start()
    except (ValueError, RuntimeError) as error:
        raise InputError(f"{name} is damaged ({error}). Copy or export it again") from None
    (source,), (result,) = own.interpreter.get_input_details(), own.interpreter.get_output_details()

    def run(spectrograms: "Floats") -> "Floats":
        if not hasattr(own, "interpreter"):
            start()
        rows = []
        for spectrogram in spectrograms:
            own.interpreter.set_tensor(source["index"], spectrogram[None])
            own.interpreter.invoke()
            rows.append(own.interpreter.get_tensor(result["index"]))
        return np.concatenate(rows)

    return run


def _onnx(name: str, content: bytes) -> Network:
    require_extra("onnx", "onnxruntime")
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read as the library loads; it reports to its maker otherwise
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    try:
        session = onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # its errors share no base class
        raise InputError(f"{name} is damaged ({error}). Copy or export it again") from None
    source = session.get_inputs()[0].name
    return lambda spectrograms: np.concatenate([session.run(None, {source: one[None]})[0] for one in spectrograms])
