"""The remote half of hydrobeam.storage. Nothing is cached, and no name is ever taken for a pattern."""

import io
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple, cast

from hydrobeam.errors import HydrobeamError, InputError, require_extra

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

EXTRAS = {"gs": ("gcp", "gcsfs"), "gcs": ("gcp", "gcsfs"), "s3": ("aws", "s3fs")}
FIRST_REQUEST_BYTES = 1 << 18
LARGEST_REQUEST_BYTES = 1 << 23


class UnknownProtocolError(InputError, ValueError):
    """The text is no location at all."""


class Entry(NamedTuple):
    location: str
    size_bytes: int
    stamp: str
    is_folder: bool


def _filesystem(location: str) -> Any:
    import fsspec  # local work never needs it

    protocol = location.split("://", 1)[0]
    if protocol in EXTRAS:
        require_extra(*EXTRAS[protocol])
    elif protocol not in fsspec.available_protocols():
        raise UnknownProtocolError(f"{location}: {protocol}:// is not known. Give a local path, gs:// or s3://")
    # Not url_to_fs: it reads "::" in a file's name as a chain of protocols.
    return fsspec.filesystem(protocol, use_listings_cache=False)


@contextmanager
def _client(action: str, location: str) -> Iterator[Any]:
    """What the clients' own retries do not cure fails the job. Expired credentials must not look like a locked file."""
    filesystem = _filesystem(location)
    try:
        yield filesystem
    except FileNotFoundError:
        raise FileNotFoundError(f"{location}: no such file or bucket") from None
    except Exception as error:
        raise HydrobeamError(f"cannot {action} {location}: {error or type(error).__name__}") from error


def _entry(location: str, info: dict[str, Any]) -> Entry:
    # These are the same in a listing as for one object, and outlast a change of storage class.
    version = info.get("generation") or info.get("ETag") or info.get("mtime") or info.get("created")
    return Entry(location, info["size"], f"{info['size']}-{version}", info["type"] == "directory")


def describe(location: str) -> Entry:
    with _client("read", location) as filesystem:
        return _entry(location, filesystem.info(location))


def entries(folder: str, deep: bool) -> list[Entry]:
    """The files at any depth, or else the files and folders directly inside."""
    with _client("list", folder) as filesystem:
        found = filesystem.find(folder, detail=True).values() if deep else filesystem.ls(folder, detail=True)
        prefix = filesystem._strip_protocol(folder).rstrip("/") + "/"
    # The clouds' consoles make a folder as an empty object whose name ends in a slash.
    inside = [info for info in found if info["name"].startswith(prefix) and info["name"] != prefix]
    return [
        _entry(f"{folder}/{info['name'].removeprefix(prefix).rstrip('/')}", info)
        for info in inside
        if not (deep and info["name"].endswith("/"))
    ]


class _Ranges(io.RawIOBase):
    """Requests start small after a seek, and double while the reading goes straight on."""

    def __init__(self, entry: Entry) -> None:
        self._entry = entry
        self._position = 0
        self._request_bytes = FIRST_REQUEST_BYTES

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self._entry.size_bytes)[whence]
        if position != self._position:
            self._position, self._request_bytes = position, FIRST_REQUEST_BYTES
        return position

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer)
        content = self._fetch(min(len(view), self._request_bytes))
        view[: len(content)] = content
        self._request_bytes = min(2 * self._request_bytes, LARGEST_REQUEST_BYTES)
        return len(content)

    def readall(self) -> bytes:
        return self._fetch(self._entry.size_bytes)

    def _fetch(self, count: int) -> bytes:
        location, start = self._entry.location, self._position
        stop = min(start + count, self._entry.size_bytes)
        if start >= stop:
            return b""
        with _client("read", location) as filesystem:
            try:
                content: bytes = filesystem.cat_file(location, start=start, end=stop)
            except FileNotFoundError:
                raise OSError("it vanished while it was being read") from None
            if len(content) != stop - start:
                raise OSError(f"{len(content):,} bytes came instead of {stop - start:,}")
        self._position = stop
        return content


class _Download(io.BufferedReader):
    def __init__(self, entry: Entry) -> None:
        super().__init__(_Ranges(entry), LARGEST_REQUEST_BYTES)
        self.details = entry  # as on fsspec's own files


def open_read(location: str) -> BinaryIO:
    return _Download(describe(location))


@contextmanager
def open_write(location: str) -> Iterator[BinaryIO]:
    """An object appears only when its upload is complete, and nothing is uploaded if the block fails."""
    with tempfile.TemporaryDirectory(prefix="hydrobeam-") as scratch:
        with open(local := f"{scratch}/upload", "wb") as file:
            yield cast(BinaryIO, file)
        with _client("write", location) as filesystem:
            filesystem.put_file(local, location)


def copy(source: str, target: str) -> None:
    """Within one service, which does the work."""
    with _client("copy", source) as filesystem:
        filesystem.cp_file(source, target)


def remove_file(location: str) -> None:
    with _client("delete", location) as filesystem:
        filesystem.rm_file(location)
