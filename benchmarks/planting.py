"""Long recordings made of real background, with real calls planted in them at known times."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from hydrobeam import draws
from hydrobeam.audio import open_audio
from hydrobeam.config.front_end import AudioSettings
from hydrobeam.features.arrays import Floats
from hydrobeam.features.front_end import repeat_to
from hydrobeam.features.track import Track, rescale

SAMPLE_RATE = 48_000
BACKGROUND_RMS = 0.003
LONGEST_CALL_SECONDS = 5
FADE_SECONDS = 0.02
SNRS_DB = (0, 10, 20)
HELD_OUT_FOLD = "0"
TRAINING_SLOT_SECONDS = 12
HOUR_SLOT_SECONDS = 20


class Cut(NamedTuple):
    path: Path
    label: str
    tape: str


class Planted(NamedTuple):
    start: float
    end: float
    label: str
    snr_db: int


def _sound(path: Path, seconds: float = np.inf) -> Floats:
    """From the start of a recording, with no offset and at the background's level."""
    with open_audio(str(path)) as reader:
        length = min(rescale(reader.frames, reader.sample_rate, SAMPLE_RATE), seconds * SAMPLE_RATE)
        samples = Track(reader, 1, AudioSettings(sample_rate=SAMPLE_RATE)).read(0, int(length))
    return np.asarray((samples - samples.mean()) * np.float32(BACKGROUND_RMS / samples.std()))


def cuts(data: Path, held_out: bool) -> list[Cut]:
    with open(data / "watkins_folds.csv", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["tape_fold"].isdecimal()]
    chosen = (row for row in rows if (row["tape_fold"] == HELD_OUT_FOLD) == held_out)
    return [Cut(data / "watkins" / row["path"], row["label"], row["tape"]) for row in chosen]


def backgrounds(data: Path, held_out: bool) -> list[Floats]:
    """Wind, waves and rain. Every second sanctuary is held out."""
    sanctuaries = {path: path.name.split("_")[1][:2] for path in sorted((data / "coarse" / "Natural").glob("*/*"))}
    chosen = sorted(set(sanctuaries.values()))[held_out::2]
    return [_sound(path) for path, sanctuary in sanctuaries.items() if sanctuary in chosen]


def plant(path: Path, sea: Floats, calls: Sequence[Cut], slot_seconds: int) -> list[Planted]:
    """One call in each slot, at a random time in its first part."""
    random, planted = draws.generator(0, "plant", path.name), []
    for slot, cut in enumerate(calls):
        call = _sound(cut.path, LONGEST_CALL_SECONDS)
        ramp = np.arange(len(call), dtype=np.float32) / (FADE_SECONDS * SAMPLE_RATE)
        start = int((slot + random.uniform(0.1, 0.4)) * slot_seconds * SAMPLE_RATE)
        snr_db = int(random.choice(SNRS_DB))
        sea[start : start + len(call)] += call * np.minimum(ramp, ramp[::-1]).clip(max=1) * 10 ** (snr_db / 20)
        planted.append(Planted(start / SAMPLE_RATE, (start + len(call)) / SAMPLE_RATE, cut.label, snr_db))
    soundfile.write(path, sea, SAMPLE_RATE)
    return planted


def write_training(data: Path, folder: Path) -> None:
    """An annotated recording for each training tape. The background changes with every call."""
    folder.mkdir()
    calls, seas, rows = cuts(data, held_out=False), backgrounds(data, held_out=False), []
    random, slot = draws.generator(0, "seas"), TRAINING_SLOT_SECONDS * SAMPLE_RATE
    for tape in sorted({cut.tape for cut in calls}):
        own = [cut for cut in calls if cut.tape == tape]
        chosen = (seas[index] for index in random.integers(len(seas), size=len(own)))
        sea = np.concatenate([repeat_to(one[random.integers(max(len(one) - slot, 1)) :], slot) for one in chosen])
        planted = plant(folder / f"{tape}.wav", sea, own, TRAINING_SLOT_SECONDS)
        rows += [(f"{tape}.wav", call.start, call.end, call.label) for call in planted]
    with open(folder / "manifest.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("path", "start", "end", "label"), *rows])


def write_hour(data: Path, path: Path) -> list[Planted]:
    """Held-out calls in held-out background. There is under an hour of that, so each recording is looped."""
    calls, seas, length = cuts(data, held_out=True), backgrounds(data, held_out=True), 3600 * SAMPLE_RATE
    loops = length / sum(map(len, seas))
    sea = np.concatenate([repeat_to(one, int(len(one) * loops) + 1) for one in seas])[:length]
    order = draws.generator(0, "calls").permutation(len(calls))[: 3600 // HOUR_SLOT_SECONDS]
    return plant(path, sea, [calls[index] for index in order], HOUR_SLOT_SECONDS)
