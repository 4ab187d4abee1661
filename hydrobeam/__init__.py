"""Underwater recordings to spectrogram datasets and classifiers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hydrobeam.dataset.arrays import read_arrays
    from hydrobeam.dataset.loader import load
    from hydrobeam.prediction.classifier import Classifier

__all__ = ["Classifier", "load", "read_arrays"]

_MODULES = {"Classifier": "prediction.classifier", "load": "dataset.loader", "read_arrays": "dataset.arrays"}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command line starts without NumPy or TensorFlow.
    if name in _MODULES:
        return getattr(import_module(f"hydrobeam.{_MODULES[name]}"), name)
    raise AttributeError(f"module 'hydrobeam' has no attribute {name!r}")
