"""scan.cache: a dataset's surveys, so that the next build reads only new and changed files.

A line is a key, a tab and JSON. The key covers everything that a survey depends on, so a stale line never matches.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from importlib.metadata import version

import xxhash
from pydantic import ConfigDict, TypeAdapter

from hydrobeam import storage
from hydrobeam.catalog.types import Recording
from hydrobeam.config.build import BuildSettings
from hydrobeam.scan.likeness import excerpt_rate
from hydrobeam.scan.survey import Survey

CACHE_FILE = "scan.cache"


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
    bare = replace(survey, recording=Recording("", "", 0, (), ""), known=False, cached=False)
    return b"%s\t%s\n" % (key.encode(), _adapter().dump_json((bare,)))


def parse_survey(stored: bytes, recording: Recording) -> Survey | None:
    try:
        return replace(_adapter().validate_json(stored)[0], recording=recording)
    except ValueError:
        return None


def write_cache(folder: str, lines: Iterable[bytes]) -> None:
    with storage.open_write(storage.join(folder, CACHE_FILE)) as file:
        file.writelines(sorted(lines))


def read_cache(dataset: str) -> dict[str, bytes]:
    """Unparsed surveys by key. The file may be deleted, at the price of a full scan."""
    location = storage.join(dataset, CACHE_FILE)
    if not storage.exists(location):
        return {}
    with storage.open_read(location) as file:
        return {key.decode(errors="replace"): stored for key, _, stored in (line.partition(b"\t") for line in file)}
