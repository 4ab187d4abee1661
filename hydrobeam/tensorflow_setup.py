"""The one place that imports TensorFlow and Keras: with oneDNN on, and quietly unless logging is verbose."""

import logging
import os

from hydrobeam.errors import require_extra
from hydrobeam.quiet import STANDARD_ERROR, quiet

__all__ = ["keras", "tf"]

require_extra("train", "tensorflow", "keras")
_verbose = logging.getLogger().isEnabledFor(logging.INFO)
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")  # doubles the speed of convolutions, and is off on many CPUs
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "0" if _verbose else "3")
os.environ.setdefault("KERAS_BACKEND", "tensorflow")

# The native libraries write to the descriptor as they load, before any log level applies.
with quiet(STANDARD_ERROR):
    import keras
    import tensorflow as tf

if not _verbose:
    tf.get_logger().setLevel(logging.ERROR)
