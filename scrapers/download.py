"""Downloads that carry on where they broke off, and files that are read in ranges."""

import io
import json
import re
import struct
from pathlib import Path
from typing import Any

import requests
from tqdm import tqdm

from hydrobeam import storage
from scrapers.client import Client, TransientError, body
from scrapers.errors import FetchError, UnavailableError

MAX_FILE_BYTES = 4_000_000_000
_UNCOMPRESSED = {"Accept-Encoding": "identity"}  # ranges count the bytes as sent


def download(client: Client, url: str, part: Path) -> None:
    """Complete the file `part`, keeping what an earlier attempt or run got of the same version of it."""
    note = part.with_name(f"{part.name}.json")

    def earlier() -> dict[str, Any]:
        known = json.loads(note.read_bytes()) if note.exists() and part.exists() else {}
        return known if known.get("url") == url and 0 < part.stat().st_size < known["bytes"] else {}

    def headers() -> dict[str, str]:
        if not (known := earlier()):
            return _UNCOMPRESSED
        condition = {"If-Range": known["version"]} if known["version"] else {}
        return {**_UNCOMPRESSED, "Range": f"bytes={part.stat().st_size}-", **condition}

    def write(response: requests.Response) -> None:
        if response.status_code in (206, 416):
            known = earlier()
            start, total = _content_range(response)
            if not known or (start, total, _version(response)) != (
                part.stat().st_size,
                known["bytes"],
                known["version"],
            ):
                part.unlink(missing_ok=True)
                raise TransientError("the server sent the wrong range")
        else:
            part.unlink(missing_ok=True)
            length = response.headers.get("Content-Length", "")
            start, total = 0, int(length) if length.isdecimal() and "Content-Encoding" not in response.headers else 0
            storage.write_bytes(
                str(note), json.dumps({"url": url, "bytes": total, "version": _version(response)}).encode()
            )
        with (
            part.open("ab", buffering=0) as file,
            tqdm(
                total=total or None, initial=start, unit="B", unit_scale=True, delay=2, leave=False, disable=None
            ) as bar,
        ):
            for chunk in body(response, MAX_FILE_BYTES - start):
                bar.update(file.write(chunk))
        ends_by_closing = not total and "Transfer-Encoding" not in response.headers
        if part.stat().st_size < (_length_in_wav_header(part) if ends_by_closing else total):
            raise TransientError("the download ended early")

    client.get(url, write, headers)
    note.unlink()


def first_bytes(client: Client, url: str, count: int) -> bytes:
    return client.get(
        url, lambda response: next(response.iter_content(count), b""), lambda: _range_headers(0, count - 1)
    )


def open_in_ranges(client: Client, url: str, block_bytes: int) -> io.BufferedReader | None:
    """A seekable file of which only the blocks that are read get fetched. None if the server has no ranges."""

    def probe(response: requests.Response) -> tuple[str, int]:
        if "html" in response.headers.get("Content-Type", ""):
            raise UnavailableError(f"{url} answers with a web page")
        return response.url, _content_range(response)[1]

    final_url, total = client.get(url, probe, lambda: _range_headers(0, 0))
    return io.BufferedReader(_RemoteFile(client, final_url, total), block_bytes) if total else None


class _RemoteFile(io.RawIOBase):
    def __init__(self, client: Client, url: str, total_bytes: int) -> None:
        self._client, self._url, self._total_bytes = client, url, total_bytes
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max((0, self._position, self._total_bytes)[whence] + offset, 0)
        return self._position

    def readinto(self, buffer: Any) -> int:
        start, count = self._position, min(len(buffer), self._total_bytes - self._position)
        if count <= 0:
            return 0

        def read(response: requests.Response) -> bytes:
            if _content_range(response) != (start, self._total_bytes):
                raise FetchError(f"{self._url} changed while it was being read")
            return b"".join(body(response, count))

        content = self._client.get(self._url, read, lambda: _range_headers(start, start + count - 1))
        buffer[: len(content)] = content
        self._position += len(content)
        return len(content)


def _range_headers(first: int, last: int) -> dict[str, str]:
    return {**_UNCOMPRESSED, "Range": f"bytes={first}-{last}"}


def _content_range(response: requests.Response) -> tuple[int, int]:
    """The first byte's position and the whole file's length, or zeros."""
    match = re.fullmatch(r"bytes (\d{1,18})-\d+/(\d{1,18})", response.headers.get("Content-Range", ""))
    return (int(match[1]), int(match[2])) if match and response.status_code == 206 else (0, 0)


def _version(response: requests.Response) -> str:
    tag = response.headers.get("ETag", "")
    return tag if tag.startswith('"') else response.headers.get("Last-Modified", "")  # If-Range takes no weak tag


def _length_in_wav_header(path: Path) -> int:
    with path.open("rb") as file:
        mark, length = struct.unpack("<4sI", file.read(8).ljust(8, b"\0"))
    return length if mark == b"RIFF" and length < 0x7FFF0000 else 0  # streaming writers leave a huge placeholder
