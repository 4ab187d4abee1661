"""build.json: what a dataset holds, and the mark that it is complete."""

import os

from pydantic import BaseModel

from hydrobeam import storage
from hydrobeam.catalog.types import Split
from hydrobeam.config.build import BuildSettings
from hydrobeam.errors import InputError
from hydrobeam.versioned import read_versioned

FORMAT_VERSION = 1
INFO_FILE = "build.json"


class ShardInfo(BaseModel):
    file: str
    split: Split
    examples: int
    size_bytes: int
    sha256: str
    recipe: str
    by_class: dict[int, int]  # examples, by class number
    clean_by_class: dict[int, int]


class DatasetInfo(BaseModel):
    format_version: int = FORMAT_VERSION
    config: BuildSettings
    classes: list[str]  # a record's labels are positions in this list
    available_splices: dict[str, int]  # before selection, dropped classes included
    examples: dict[Split, dict[str, int]]
    clean_examples: dict[Split, dict[str, int]]
    groups: dict[Split, list[str]]
    recordings: dict[str, int]  # found, used and skipped
    notes: list[str]
    problems: list[str]  # of the sources, such as faulty rows
    shards: list[ShardInfo]

    def shards_of(self, split: str) -> list[ShardInfo]:
        shards = [shard for shard in self.shards if shard.split == split]
        if not shards:
            raise InputError(f"the dataset has no {split!r} split. It has: {', '.join(self.examples)}")
        return shards


def read_info(dataset: str | os.PathLike[str]) -> DatasetInfo:
    location = storage.join(storage.absolute(dataset), INFO_FILE)
    if not storage.exists(location):
        raise InputError(f"{dataset} is not a dataset: it has no {INFO_FILE}. `hydrobeam build` makes one")
    return read_versioned(location, DatasetInfo, FORMAT_VERSION, f"{dataset} was built")
