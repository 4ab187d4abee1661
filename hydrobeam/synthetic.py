"""Synthetic sea sounds for the demo. They imitate the look of real ones, and are no substitute for them."""

import io
from collections.abc import Callable, Iterator

import numpy as np
import soundfile
from numpy.random import Generator
from numpy.typing import NDArray

from hydrobeam import draws, storage
from hydrobeam.features.noise import coloured_noise
from hydrobeam.spreadsheet import write_csv

Signal = NDArray[np.float64]
SAMPLE_RATES = (32_000, 44_100, 48_000)


def _tone(hz: Signal, rate: int, harmonics: int) -> Signal:
    phase = 2 * np.pi * np.cumsum(hz) / rate
    partials = [np.sin(n * phase) * (n * hz < rate / 2) / n**2 for n in range(1, harmonics + 1)]
    return np.asarray(np.sum(partials, axis=0) * np.sqrt(np.hanning(len(hz))))


def _band_noise(length: int, rate: int, centre_hz: float, octaves: float, random: Generator) -> Signal:
    hz = np.fft.rfftfreq(length, 1 / rate).clip(min=1)
    shape = np.exp(-0.5 * (np.log2(hz / centre_hz) / octaves) ** 2)
    noise = np.fft.irfft(np.fft.rfft(random.standard_normal(length)) * shape, length)
    return np.asarray(noise / noise.std())


def _calls(length: int, rate: int, random: Generator, call: Callable[[], Signal]) -> Signal:
    sound, position = np.zeros(length), int(random.uniform(0, 0.4) * rate)
    while position < length:
        samples = call()[: length - position]
        sound[position : position + len(samples)] = samples * random.uniform(0.5, 1)
        position += len(samples) + int(random.uniform(0.2, 1) * rate)
    return sound


def whistles(length: int, rate: int, random: Generator) -> Signal:
    def whistle() -> Signal:
        progress = np.linspace(0, 1, int(random.uniform(0.4, 1.2) * rate))
        contour = np.sin(2 * np.pi * (random.uniform(0.3, 2.5) * progress + random.random()))
        return _tone(random.uniform(4000, 10_000) * (1 + random.uniform(0.1, 0.35) * contour), rate, 2)

    return _calls(length, rate, random, whistle)


def upcalls(length: int, rate: int, random: Generator) -> Signal:
    def upcall() -> Signal:
        progress = np.linspace(0, 1, int(random.uniform(0.7, 1.4) * rate))
        return _tone(random.uniform(70, 120) + random.uniform(80, 200) * progress**2, rate, 3)

    return _calls(length, rate, random, upcall)


def click_train(length: int, rate: int, random: Generator) -> Signal:
    seconds = np.arange(int(0.004 * rate)) / rate
    click = np.sin(2 * np.pi * random.uniform(3000, 12_000) * seconds) * np.exp(-seconds / random.uniform(1e-4, 4e-4))
    times = np.cumsum(random.uniform(0.06, 0.4) * random.uniform(0.9, 1.1, length // (rate // 20))) * rate
    impulses = np.zeros(length)
    impulses[times[times < length].astype(int)] = 1
    return np.convolve(impulses, click)[:length]


def ship(length: int, rate: int, random: Generator) -> Signal:
    seconds, engine_hz = np.arange(length) / rate, random.uniform(40, 140)
    lines = [
        random.uniform(0.2, 1) * np.sin(2 * np.pi * (n * engine_hz * seconds + random.random())) for n in range(1, 9)
    ]
    blades = 1 + 0.5 * np.sin(2 * np.pi * random.uniform(3, 12) * seconds)
    return np.asarray(np.sum(lines, axis=0) + blades * _band_noise(length, rate, random.uniform(300, 1500), 1, random))


def rain(length: int, rate: int, random: Generator) -> Signal:
    gusts = np.interp(np.linspace(0, 5, length), np.arange(6), random.uniform(0.6, 1, 6))
    return gusts * _band_noise(length, rate, random.uniform(8000, 15_000), random.uniform(0.4, 1), random)


SOUNDS = {
    "synthetic click train": click_train,
    "synthetic rain": rain,
    "synthetic ship": ship,
    "synthetic upcall": upcalls,
    "synthetic whistle": whistles,
}


def _site_recordings(site: int, takes: int) -> Iterator[tuple[str, int, Signal, int]]:
    """A site has its own sample rate, ambient noise and gain, as a real deployment does."""
    random = draws.generator(0, "site", site)
    rate, colour, gain = SAMPLE_RATES[site % 3], str(random.choice(["pink", "brown", "grey"])), random.uniform(0.1, 0.8)
    for label, make in SOUNDS.items():
        for take in range(takes):
            length = int(random.uniform(2, 7) * rate)
            sound = make(length, rate, random)
            mixed = sound / np.abs(sound).max() + random.uniform(0.02, 0.3) * coloured_noise(
                colour, length, rate, random
            )
            yield label, take, gain * mixed / np.abs(mixed).max(), rate


def write_recordings(folder: str, sites: int, takes: int) -> None:
    """WAV files of every sound at every site, and a manifest whose groups are the sites."""
    rows = []
    for label in SOUNDS:
        storage.make_folder(storage.join(folder, label.replace(" ", "_")))
    for site in range(1, sites + 1):
        for label, take, samples, rate in _site_recordings(site, takes):
            path = f"{label.replace(' ', '_')}/site{site:02}_{take + 1}.wav"
            soundfile.write(wav := io.BytesIO(), samples, rate, format="WAV")
            storage.write_bytes(storage.join(folder, path), wav.getvalue())
            rows.append({"path": path, "label": label, "group": f"site {site:02}"})
    write_csv(storage.join(folder, "manifest.csv"), ["path", "label", "group"], rows)
