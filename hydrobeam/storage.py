"""All file access. A location is a local path or a URL that fsspec knows, with forward slashes."""

import errno
import os
import posixpath
import shutil
import sys
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import BinaryIO, NamedTuple, TypeVar

from hydrobeam import buckets

REQUESTS_AT_ONCE = 16
TEMPORARY_NAME = r"\.[0-9a-f]{32}\.tmp"  # what a killed writer leaves
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

Item = TypeVar("Item")
Result = TypeVar("Result")


class FileEntry(NamedTuple):
    location: str
    size_bytes: int


def is_local(location: str) -> bool:
    return "://" not in location


def absolute(location: str | os.PathLike[str]) -> str:
    text = os.fspath(location).removeprefix("file://")
    if is_local(text):
        return os.path.abspath(os.path.expanduser(text)).replace(os.sep, "/")
    protocol, path = text.split("://", 1)
    return f"{protocol}://{posixpath.normpath(path)}"


def join(folder: str, *names: str) -> str:
    return posixpath.join(folder, *names)


def side_by_side(action: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Like map, for actions that mostly wait for storage."""
    with ThreadPoolExecutor(REQUESTS_AT_ONCE) as threads:
        return list(threads.map(action, items))


def _remote_entry(location: str) -> buckets.Entry | None:
    try:
        return buckets.describe(location)
    except FileNotFoundError:
        return None


def exists(location: str) -> bool:
    return os.path.exists(absolute(location)) if is_local(location) else _remote_entry(location) is not None


def is_folder(location: str) -> bool:
    if is_local(location):
        return os.path.isdir(absolute(location))
    entry = _remote_entry(location)
    return entry is not None and entry.is_folder


def size_bytes(location: str) -> int:
    return os.path.getsize(absolute(location)) if is_local(location) else buckets.describe(location).size_bytes


def stamp(location: str) -> str:
    """Changes whenever the file does. Empty if there is no such file."""
    if not is_local(location):
        entry = _remote_entry(location)
        return entry.stamp if entry else ""
    try:
        status = os.stat(location)
    except FileNotFoundError:
        return ""
    return f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"


def stamps(locations: Iterable[str]) -> dict[str, str]:
    """Each file's stamp. In a bucket this costs a listing for each folder, and no request for each file."""
    found = {location: stamp(location) if is_local(location) else "" for location in locations}

    def fill(folder: str) -> None:
        with suppress(FileNotFoundError):
            found.update({e.location: e.stamp for e in buckets.entries(folder, deep=False) if e.location in found})

    side_by_side(fill, {posixpath.dirname(location) for location in found if not is_local(location)})
    return found


def names_in(folder: str) -> list[str]:
    if is_local(folder):
        return sorted(os.listdir(absolute(folder)))
    return sorted(posixpath.basename(entry.location) for entry in buckets.entries(absolute(folder), deep=False))


def list_files(folder: str) -> list[FileEntry]:
    """Every file at any depth, sorted. Links are followed, except back up the tree; a broken one has size 0."""
    folder = absolute(folder)
    if is_local(folder):
        return sorted(_list_local(folder, frozenset()))
    return sorted(FileEntry(entry.location, entry.size_bytes) for entry in buckets.entries(folder, deep=True))


def _list_local(folder: str, ancestors: frozenset[str]) -> Iterator[FileEntry]:
    # Linked folders are how people assemble classes without copying.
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
    return open(absolute(location), "rb") if is_local(location) else buckets.open_read(location)


def read_bytes(location: str) -> bytes:
    with open_read(location) as file:
        return file.read()


@contextmanager
def _appearing_at(path: str) -> Iterator[str]:
    temporary = join(posixpath.dirname(path), f".{uuid.uuid4().hex}.tmp")
    try:
        yield temporary
        os.replace(temporary, path)
    except OSError as error:
        if error.filename == temporary or error.errno in NO_ROOM:
            raise OSError(error.errno, error.strerror, path) from None
        raise
    finally:
        with suppress(OSError):
            os.unlink(temporary)


@contextmanager
def open_write(location: str) -> Iterator[BinaryIO]:
    """A file that appears under its name only once it is complete. Its folder must exist."""
    if is_local(location):
        with _appearing_at(absolute(location)) as temporary, open(temporary, "wb") as file:
            yield file
    else:
        with buckets.open_write(location) as upload:
            yield upload


def write_bytes(location: str, content: bytes) -> None:
    with open_write(location) as file:
        file.write(content)


def make_folder(folder: str) -> None:
    """A bucket needs none."""
    if is_local(folder):
        os.makedirs(absolute(folder), exist_ok=True)


def move(source: str, target: str) -> None:
    """Rename a local file or folder. A folder that holds anything is never replaced."""
    os.replace(source, target)


def copy(source: str, target: str) -> None:
    if not is_local(source) and source.split("://")[0] == target.split("://")[0]:
        buckets.copy(source, target)
    else:
        with open_read(source) as original, open_write(target) as file:
            shutil.copyfileobj(original, file)


def link(source: str, target: str) -> None:
    """A copy that takes no room, where the disk has hard links. For a source that will soon be deleted."""
    if is_local(source) and is_local(target):
        with suppress(OSError):
            with _appearing_at(target) as temporary:
                os.link(source, temporary)
            return
    copy(source, target)


def flush(location: str) -> None:
    """Make a file outlast a power cut."""
    if is_local(location):
        with open(location, "rb+" if os.name == "nt" else "rb") as file:
            os.fsync(file.fileno())


def uncache(location: str) -> None:
    """Have Linux start writing a file to disk, and drop from memory what is written already."""
    if sys.platform == "linux" and is_local(location):
        with open(location, "rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def remove(location: str) -> None:
    """Delete a file or a whole folder, if it is there."""
    if not is_local(location):
        if entry := _remote_entry(location):
            files = [file.location for file in list_files(location)] if entry.is_folder else [location]
            side_by_side(buckets.remove_file, files)
    elif os.path.isdir(path := absolute(location)) and not os.path.islink(path):
        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.unlink(path)
