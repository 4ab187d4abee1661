"""Underwater recordings to spectrogram datasets and classifiers."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hydrobeam.dataset.loader import load

__all__ = ["load"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command line starts without NumPy or TensorFlow.
    if name == "load":
        from hydrobeam.dataset.loader import load

        return load
    raise AttributeError(f"module 'hydrobeam' has no attribute {name!r}")
