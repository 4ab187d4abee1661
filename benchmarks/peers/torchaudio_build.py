"""The benchmark build with audiomentations and torchaudio. Its noise level is set by SNR, not by peak."""

from collections.abc import Iterator
from math import log10
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import soxr
import torch
import torchaudio
from audiomentations import AddColorNoise

from benchmarks.peers.job import BANDS, FACTORS, HOP, RATE, SECONDS, WINDOW, build

NOISES = [
    AddColorNoise(-20 * log10(factor), -20 * log10(factor), min_f_decay=slope, max_f_decay=slope, p=1)
    for slope in (0.0, -3.01, -6.02)
    for factor in FACTORS
]
TO_DECIBELS = torch.nn.Sequential(
    torchaudio.transforms.MelSpectrogram(RATE, WINDOW, hop_length=HOP, n_mels=BANDS, center=False),
    torchaudio.transforms.AmplitudeToDB(),
)


def spectrograms(path: Path) -> Iterator[Any]:
    samples, rate = soundfile.read(path, dtype="float32")
    if len(samples) < SECONDS * rate:
        return
    audio = soxr.resample(samples, rate, RATE)
    audio /= np.abs(audio).max()
    for start in range(0, len(audio) - SECONDS * RATE + 1, SECONDS * RATE):
        splice = audio[start : start + SECONDS * RATE]
        yield from TO_DECIBELS(torch.from_numpy(np.stack([splice, *(add(splice, RATE) for add in NOISES)]))).numpy()


if __name__ == "__main__":
    build(spectrograms)
