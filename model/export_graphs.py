"""Convert a Keras graph to the bytes of a LiteRT or ONNX file. Each takes and gives float32."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from hydrobeam.quiet import STANDARD_ERROR, STANDARD_OUTPUT, quiet
from hydrobeam.tensorflow_setup import tf
from model.windows import Floats

INPUT_NAME = "spectrogram"
ONNX_OPSET = 17


class LiteRt:
    """For one window at a time."""

    def __init__(self, saved_model: str) -> None:
        self._saved_model = saved_model

    def _converted(self, **options: Any) -> bytes:
        with quiet(STANDARD_OUTPUT, STANDARD_ERROR):
            converter = tf.lite.TFLiteConverter.from_saved_model(self._saved_model)
            for name, value in options.items():
                setattr(converter, name, value)
            return bytes(converter.convert())

    def in_float(self) -> bytes:
        return self._converted()

    def in_int8(self, calibration: Floats) -> bytes:
        """Weights and activations, whose ranges are those met in these spectrograms."""
        return self._converted(
            optimizations=[tf.lite.Optimize.DEFAULT],
            representative_dataset=lambda: ([one[None]] for one in calibration),
        )

    def with_int8_weights(self) -> bytes:
        """The ranges of activations are found as it runs, which is more exact but needs floating point."""
        return self._converted(optimizations=[tf.lite.Optimize.DEFAULT])


@contextmanager
def litert(graph: Any) -> Iterator[LiteRt]:
    signature = [tf.TensorSpec((1, *graph.input_shape[1:]), name=INPUT_NAME)]
    with tempfile.TemporaryDirectory() as scratch:
        graph.export(scratch, "tf_saved_model", verbose=False, input_signature=signature)
        yield LiteRt(scratch)


def onnx(graph: Any) -> bytes:
    """For a batch of any size."""
    with quiet(STANDARD_OUTPUT, STANDARD_ERROR):
        import tf2onnx

        traced = tf.function(graph, autograph=False).get_concrete_function(tf.TensorSpec(graph.input_shape))
        source, result = traced.inputs[0].name, traced.outputs[0].name
        # In two steps, as `convert.from_function` takes a layer's large constants for further inputs.
        converted, _ = tf2onnx.convert.from_graph_def(
            tf2onnx.tf_loader.from_function(traced, [source], [result]),
            input_names=[source],
            output_names=[result],
            tensors_to_rename={source: INPUT_NAME, result: "probabilities"},
            opset=ONNX_OPSET,
        )
        return bytes(converted.SerializeToString())
