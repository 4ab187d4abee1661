"""Generated recordings for timing. They are noise, so no two are alike and none compresses well."""

from pathlib import Path

import numpy as np
import soundfile

BLOCK_SECONDS = 60


def write_long(path: Path, seconds: float, rate: int, channels: int = 1) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    random, frames = np.random.default_rng(list(path.name.encode())), round(seconds * rate)
    container = "RF64" if frames * channels > 2**30 else None
    with soundfile.SoundFile(path, "w", rate, channels, format=container) as file:
        for done in range(0, frames, BLOCK_SECONDS * rate):
            file.write(random.integers(-2000, 2000, (min(BLOCK_SECONDS * rate, frames - done), channels), np.int16))
    return path


def write_clips(folder: Path, count: int, seconds: float, rate: int, suffix: str = "wav", channels: int = 1) -> Path:
    for number in range(count):
        write_long(folder / f"class {number % 4}" / f"{number}.{suffix}", seconds, rate, channels)
    return folder
