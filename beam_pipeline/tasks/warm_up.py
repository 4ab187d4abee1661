"""Get a worker process ready while the driver imports Beam."""

from importlib import import_module

import numpy as np

from hydrobeam.features.arrays import peak_of


def warm_up() -> None:
    for name in ("scanning", "comparing", "rendering"):
        import_module(f"{__package__}.{name}")
    peak_of(np.zeros(1, np.float32))  # Numba takes a third of a second over its first kernel
