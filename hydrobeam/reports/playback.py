"""Make a splice into something that a browser can play and a person can hear."""

import io
import math

import numpy as np
import soundfile
import soxr

from hydrobeam.config.front_end import FrontEndSettings
from hydrobeam.features.arrays import Floats

AUDIBLE_TOP_HZ = (2000, 24_000)  # a band that ends outside this range is moved into it, by octaves
MP3_RATES = (8000, 16_000, 22_050, 32_000, 44_100, 48_000)
LONGEST_SECONDS = 30
PEAK = 0.5
FADE_SECONDS = 0.005


def speed(settings: FrontEndSettings) -> float:
    lowest, highest = (math.log2(hz / settings.top_hz) for hz in AUDIBLE_TOP_HZ)
    return 2.0 ** min(max(math.ceil(lowest), 0), math.floor(highest))


def splice_seconds(settings: FrontEndSettings) -> float:
    """How long a whole splice would play."""
    return settings.splice.seconds / speed(settings)


def mp3(samples: Floats, settings: FrontEndSettings) -> bytes:
    played_rate, top_hz = settings.audio.sample_rate * speed(settings), settings.top_hz * speed(settings)
    rate = next(rate for rate in MP3_RATES if rate >= 2 * top_hz)
    sound = soxr.resample(samples[: round(LONGEST_SECONDS * played_rate)], played_rate, rate)
    edges = np.minimum(np.arange(len(sound)), np.arange(len(sound))[::-1])
    sound *= np.minimum(edges / (FADE_SECONDS * rate), 1) * PEAK / np.abs(sound).max(initial=1e-30)
    soundfile.write(file := io.BytesIO(), sound, rate, format="MP3", bitrate_mode="VARIABLE", compression_level=0.5)
    return file.getvalue()
