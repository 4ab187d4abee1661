"""The one place that imports TensorFlow and Keras: with oneDNN on, and quietly unless logging is verbose."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from hydrobeam.errors import require_extra

__all__ = ["keras", "tf"]

STANDARD_ERROR = 2


@contextmanager
def _silenced() -> Iterator[None]:
    # The native libraries write to the descriptor as they load, before any log level applies.
    sys.stderr.flush()
    original = os.dup(STANDARD_ERROR)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), STANDARD_ERROR)
        yield
    finally:
        os.dup2(original, STANDARD_ERROR)
        os.close(original)


require_extra("train", "tensorflow", "keras")
_verbose = logging.getLogger().isEnabledFor(logging.INFO)
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")  # doubles the speed of convolutions, and is off on many CPUs
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "0" if _verbose else "3")
os.environ.setdefault("KERAS_BACKEND", "tensorflow")

with nullcontext() if _verbose else _silenced():
    import keras
    import tensorflow as tf

if not _verbose:
    tf.get_logger().setLevel(logging.ERROR)
