"""Small sources to read, and short ways to read them."""

import json
import wave
from typing import NamedTuple

import numpy as np

from hydrobeam.catalog.sources import read_catalog
from hydrobeam.cli import main
from hydrobeam.config.sources import GroupSettings, LabelSettings

RAVEN = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tHigh Freq (Hz)"


class Result(NamedTuple):
    status: int
    error: str
    recordings: list
    problems: list
    labels: dict


def write_wav(path, seconds=10, channels=1, rate=1000):
    path.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((channels, 2, rate, 0, "NONE", ""))
        file.writeframes(np.random.default_rng(0).integers(-999, 999, round(seconds * rate) * channels, "<i2").data)
    return path


def write_wavs(folder, *names):
    for name in names:
        write_wav(folder / name)


def write_text(path, *lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def write_raven(path, *selections, columns="Annotation"):
    """Each selection is its start, its end and its cells under `columns`."""
    rows = (
        "\t".join(map(str, (number, "Spectrogram 1", 1, start, end, 100, 200, *cells)))
        for number, (start, end, *cells) in enumerate(selections, 1)
    )
    return write_text(path, f"{RAVEN}\t{columns}", *rows)


def catalog_of(*sources, audio=None, group=None, **labels):
    settings = LabelSettings(**labels), GroupSettings(**group or {})
    return read_catalog(list(map(str, sources)), audio and str(audio), *settings)


def events_of(catalog):
    return [(r.name, e.start_seconds, e.end_seconds, e.label) for r in catalog.recordings for e in r.events]


def skipped_in(catalog):
    return {recording.name: recording.skip_reason for recording in catalog.recordings if recording.skip_reason}


def run_catalog(capsys, *arguments):
    status = main(["catalog", *map(str, arguments), "--json"])
    output, error = capsys.readouterr()
    printed = json.loads(output) if output else {"recordings": [], "problems": [], "labels": {}}
    return Result(status, error, **printed)
