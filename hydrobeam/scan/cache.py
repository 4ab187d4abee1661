"""scan.cache: a dataset's surveys, so that the next build reads only new and changed files.

A line is a key, a tab and JSON. The key covers everything that a survey depends on, so a stale line never matches.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from itertools import groupby
from typing import NamedTuple

import xxhash
from pydantic import ConfigDict, TypeAdapter

from hydrobeam import storage
from hydrobeam.catalog.types import Recording
from hydrobeam.config.build import BuildSettings
from hydrobeam.scan.likeness import excerpt_rate
from hydrobeam.scan.past import NO_PAST
from hydrobeam.scan.survey import Survey

CACHE_FILE = "scan.cache"
KEY_CHARACTERS = 32


class Stored(NamedTuple):
    """Where one line lies."""

    location: str
    offset: int
    size: int
    key: str


@cache
def _adapter() -> TypeAdapter[tuple[Survey]]:
    return TypeAdapter(tuple[Survey], config=ConfigDict(ser_json_bytes="base64", val_json_bytes="base64"))


@cache
def _settings_key(settings: BuildSettings) -> str:
    used = settings.model_dump(include={"audio", "splice", "seed", "background"})
    split = settings.split.model_dump(exclude={"train", "validation", "test"})
    others = settings.labels.multi, settings.augment.relative_to, excerpt_rate(settings)
    return ascii((version("hydrobeam"), used, split, others))


def cache_key(recording: Recording, stamp: str, settings: BuildSettings, by_time: bool) -> str:
    return xxhash.xxh3_128_hexdigest(ascii((_settings_key(settings), recording, stamp, by_time)).encode())


def cache_line(key: str, survey: Survey) -> bytes:
    """The recording itself is left out: the key stands for it."""
    bare = replace(survey, recording=Recording("", "", 0, (), ""), number=0, past=NO_PAST, cached=False)
    return b"%s\t%s\n" % (key.encode(), _adapter().dump_json((bare,)))


def index_cache(dataset: str) -> Iterator[tuple[str, Stored]]:
    """Each line's key and place. The file may be deleted, at the price of a full scan."""
    location, offset = storage.join(dataset, CACHE_FILE), 0
    if storage.exists(location):
        with storage.open_read(location) as file:
            for line in file:
                key = line[:KEY_CHARACTERS].decode(errors="replace")
                yield key, Stored(location, offset, len(line), key)
                offset += len(line)


def read_surveys(wanted: Iterable[Stored]) -> dict[Stored, Survey]:
    """Without their recordings. A line that is damaged, or no longer in its place, is left out."""
    surveys = {}
    for location, lines in groupby(sorted(wanted), key=lambda line: line.location):
        with storage.open_read(location) as file:
            for line in lines:
                file.seek(line.offset)
                with suppress(ValueError):
                    stored = file.read(line.size).removeprefix(f"{line.key}\t".encode())
                    (surveys[line],) = _adapter().validate_json(stored)
    return surveys
