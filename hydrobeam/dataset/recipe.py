"""A shard's recipe names everything that its bytes depend on, so an equal recipe means it need not be made again."""

from collections.abc import Iterable, Sequence
from functools import cache
from importlib.metadata import version

import xxhash

from hydrobeam.config.build import BuildSettings
from hydrobeam.planning.selection import Run

_PACKAGES = ("hydrobeam", "av", "numba", "numpy", "soundfile", "soxr")


@cache
def _versions() -> list[str]:
    return [version(package) for package in _PACKAGES]


def recipe(runs: Iterable[Run], backgrounds: Iterable[Run], classes: Sequence[str], settings: BuildSettings) -> str:
    rendering = settings.model_dump(include={"audio", "splice", "spectrogram", "augment", "seed"})
    contents = [
        [(source.name, source.channel, source.content, source.peak, group, cuts) for source, group, cuts in some]
        for some in (runs, backgrounds)
    ]
    return xxhash.xxh3_128_hexdigest(ascii((_versions(), rendering, classes, contents)).encode())
