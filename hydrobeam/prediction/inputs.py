"""From the AUDIO arguments to a list of recordings."""

import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from hydrobeam import storage
from hydrobeam.catalog.finder import is_audio, is_hidden, shared_folder
from hydrobeam.errors import InputError


class Input(NamedTuple):
    name: str  # its path from the folder that holds all the arguments
    location: str
    size_bytes: int


def find_inputs(arguments: Sequence[str], clips: str | None) -> list[Input]:
    """In the order given, each once. Clips that an earlier run saved inside a folder are not searched again."""
    sizes: dict[str, int] = {}
    roots = []
    for location in map(storage.absolute, arguments):
        if not storage.is_folder(location):
            roots.append(location)
            sizes[location] = storage.size_bytes(location) if storage.exists(location) else 0
            continue
        roots.append(root := storage.join(location, ""))
        left_out = (f"{clips}/",) if clips and clips.startswith(root) else ()
        for file, size in storage.list_files(location):
            if is_audio(file) and not is_hidden(file.removeprefix(root)) and not file.startswith(left_out):
                sizes[file] = size
    if not sizes:
        raise InputError(f"there are no audio files in {', '.join(arguments)}")
    shared = shared_folder(roots)
    # Local files and buckets share no folder, and the names must still be relative paths.
    names = (posixpath.normpath(location.removeprefix(shared).replace("://", "/")).lstrip("/") for location in sizes)
    return [Input(name, *file) for name, file in zip(names, sizes.items(), strict=True)]
