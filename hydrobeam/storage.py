"""All file access. A location is a local path or a URL that fsspec knows, with forward slashes."""

import os
import posixpath
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, NamedTuple, cast

import fsspec


class FileEntry(NamedTuple):
    location: str
    size_bytes: int


def is_local(location: str) -> bool:
    return "://" not in location


def absolute(location: str | os.PathLike[str]) -> str:
    text = os.fspath(location)
    if is_local(text):
        return os.path.abspath(os.path.expanduser(text)).replace(os.sep, "/")
    protocol, path = text.split("://", 1)
    return f"{protocol}://{posixpath.normpath(path)}"


def join(folder: str, *names: str) -> str:
    return posixpath.join(folder, *names)


def _filesystem(location: str) -> Any:
    # Not url_to_fs: it reads "::" in a file's name as a chain of protocols.
    return fsspec.filesystem("file" if is_local(location) else location.split("://", 1)[0])


def exists(location: str) -> bool:
    return bool(_filesystem(location).exists(location))


def is_folder(location: str) -> bool:
    return bool(_filesystem(location).isdir(location))


def size_bytes(location: str) -> int:
    return int(_filesystem(location).size(location))


def stamp(location: str) -> str:
    """Changes whenever the file does. Empty if there is no such file."""
    try:
        if not is_local(location):
            return str(_filesystem(location).ukey(location))
        status = os.stat(location)
    except FileNotFoundError:
        return ""
    return f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"


def names_in(folder: str) -> list[str]:
    return sorted(posixpath.basename(path.rstrip("/")) for path in _filesystem(folder).ls(folder, detail=False))


def list_files(folder: str) -> list[FileEntry]:
    """Every file at any depth, sorted. Links are followed, except back up the tree; a broken one has size 0."""
    folder = absolute(folder)
    if is_local(folder):
        return sorted(_list_local(folder, frozenset()))
    filesystem = _filesystem(folder)
    found = filesystem.find(folder, detail=True)
    return sorted(FileEntry(filesystem.unstrip_protocol(path), info["size"]) for path, info in found.items())


def _list_local(folder: str, ancestors: frozenset[str]) -> Iterator[FileEntry]:
    # fsspec does not descend into linked folders, which is how people assemble classes without copying.
    real = os.path.realpath(folder)
    if real in ancestors:
        return
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir():
                yield from _list_local(join(folder, entry.name), ancestors | {real})
            else:
                yield FileEntry(join(folder, entry.name), entry.stat().st_size if entry.is_file() else 0)


def open_read(location: str) -> BinaryIO:
    return cast(BinaryIO, _filesystem(location).open(location, "rb"))


def read_bytes(location: str) -> bytes:
    with open_read(location) as file:
        return file.read()


@contextmanager
def open_write(location: str) -> Iterator[BinaryIO]:
    """A file that appears under its name only once it is complete. Its folder must exist."""
    filesystem = _filesystem(location)
    temporary = join(posixpath.dirname(location), f".{uuid.uuid4().hex}.tmp")
    try:
        with filesystem.open(temporary, "wb") as file:
            yield file
        move(temporary, location)
    finally:
        remove(temporary)


def write_bytes(location: str, content: bytes) -> None:
    with open_write(location) as file:
        file.write(content)


def make_folder(folder: str) -> None:
    _filesystem(folder).makedirs(folder, exist_ok=True)


def move(source: str, target: str) -> None:
    """Rename a file, or a local folder. A folder that holds anything is never replaced."""
    if is_local(source):
        os.replace(source, target)
    else:
        _filesystem(source).mv(source, target)


def copy(source: str, target: str) -> None:
    with open_read(source) as original, open_write(target) as file:
        shutil.copyfileobj(original, file)


def remove(location: str) -> None:
    """Delete a file or a whole folder, if it is there."""
    if exists(location):
        _filesystem(location).rm(location, recursive=True)
