"""The benchmark build with OpenSoundscape's Audio and MelSpectrogram. Each file is decoded once."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from opensoundscape import Audio, MelSpectrogram
from opensoundscape.audio import mix

from benchmarks.peers.job import BANDS, FACTORS, HOP, RATE, SECONDS, WINDOW, build


def spectrograms(path: Path) -> Iterator[Any]:
    audio = Audio.from_file(path, sample_rate=RATE, load_metadata=False).normalize()
    for start in range(0, len(audio.samples) - SECONDS * RATE + 1, SECONDS * RATE):
        versions = [splice := audio.trim_samples(start, start + SECONDS * RATE)]
        for colour in ("white", "pink", "brown"):
            noise = Audio.noise(SECONDS, RATE, color=colour)
            versions += [mix([splice, noise.normalize(factor)], gain=0, clip_range=None) for factor in FACTORS]
        for version in versions:
            yield MelSpectrogram.from_audio(version, window_samples=WINDOW, hop_samples=HOP, n_mels=BANDS).spectrogram


if __name__ == "__main__":
    build(spectrograms)
