"""Random changes to spectrograms in training, so that a network cannot rest on any one detail of a tape."""

import numpy as np

from hydrobeam.config.training import DistortSettings
from hydrobeam.features.compression import FLOOR_DB
from model.windows import Flags, Floats

EQUALISER_RIPPLES = 5
LOW_PASS_FROM = 0.45  # of the bands; 2.5 kHz under the default front end
LOW_PASS_DB_OVER_ALL_BANDS = (100, 1500)


def distort(spectrograms: Floats, settings: DistortSettings, random: np.random.Generator) -> Floats:
    """Arrays are (example, band, frame, channel). Filters apply to decibels only."""
    count, bands, frames, _ = spectrograms.shape
    if settings.equalise_db or settings.low_pass:
        spectrograms = _filtered(spectrograms, _responses_db(count, bands, settings, random))
    if settings.time_mask or settings.frequency_mask:
        in_time = _stretches(count, frames, settings.time_mask, random)[:, None, :, None]
        in_frequency = _stretches(count, bands, settings.frequency_mask, random)[:, :, None, None]
        spectrograms = np.where(in_time | in_frequency, spectrograms.mean(axis=(1, 2), keepdims=True), spectrograms)
    return spectrograms


def _stretches(count: int, length: int, longest_share: float, random: np.random.Generator) -> Flags:
    widths = random.integers(int(longest_share * length) + 1, size=(count, 1))
    starts = random.integers(length - widths + 1)
    return np.asarray((starts <= np.arange(length)) & (np.arange(length) < starts + widths))


def _responses_db(count: int, bands: int, settings: DistortSettings, random: np.random.Generator) -> Floats:
    """Smooth responses, as of other hydrophones, and for some examples the cut-off of a lower sample rate."""
    height = np.linspace(0, 1, bands)
    ripples = np.arange(1, EQUALISER_RIPPLES + 1)
    responses = random.normal(0, settings.equalise_db / ripples, (count, len(ripples))) @ np.cos(
        np.pi * np.outer(ripples, height)
    )
    above_cut_off = np.maximum(height - random.uniform(LOW_PASS_FROM, 1, (count, 1)), 0)
    steepness = random.uniform(*LOW_PASS_DB_OVER_ALL_BANDS, (count, 1)) * (
        random.random((count, 1)) < settings.low_pass
    )
    return np.asarray(responses - above_cut_off * steepness, np.float32)


def _filtered(spectrograms: Floats, responses_db: Floats) -> Floats:
    filtered = spectrograms + responses_db[:, :, None, None]
    # What lay on the floor held no sound, and no filter brings it back.
    filtered[spectrograms < spectrograms.max(axis=(1, 2, 3), keepdims=True) - FLOOR_DB + 0.5] = -np.inf
    return np.asarray(np.maximum(filtered, filtered.max(axis=(1, 2, 3), keepdims=True) - FLOOR_DB))
