"""export.json: how each file compares with the original, and enough of the front end to port it."""

from typing import Any

from pydantic import BaseModel

from hydrobeam.config.front_end import FrontEndSettings
from hydrobeam.features.compression import FLOOR_DB
from hydrobeam.features.filter_bank import band_edges_hz, design

FORMAT_VERSION = 1
DESCRIPTION_FILE = "export.json"


class Comparison(BaseModel):
    file: str
    numbers: str  # float32, int8 or int8 weights
    size_bytes: int
    largest_difference: float  # in any probability
    mean_difference: float  # of each window's largest
    same_labels: float  # the share of windows
    accuracy: float
    original_accuracy: float

    @property
    def points_lost(self) -> float:
        return 100 * (self.original_accuracy - self.accuracy)


class Description(BaseModel):
    format_version: int = FORMAT_VERSION
    classes: list[str]
    thresholds: dict[str, float]
    front_end: dict[str, Any]
    split: str  # whose windows were compared
    windows: int
    files: list[Comparison]


def describe_front_end(settings: FrontEndSettings) -> dict[str, Any]:
    """The settings, and the values that follow from them."""
    layout = design(settings)
    return settings.model_dump(mode="json") | {
        "shape": settings.shape,
        "splice_samples": settings.splice_samples,
        "fft_samples": layout.window_samples,
        "hop_samples": layout.hop_samples,
        "band_edges_hz": [band_edges_hz(settings, scale).tolist() for scale in settings.spectrogram.scales],
        "floor_db": FLOOR_DB,
    }
