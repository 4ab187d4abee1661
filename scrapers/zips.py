"""Reading ZIP archives. A member's name is never used as a path."""

import shutil
import zipfile
import zlib
from pathlib import Path
from typing import BinaryIO

from scrapers.download import MAX_FILE_BYTES
from scrapers.errors import FetchError

# Recordings deflate to no less than a few per cent of their size.
MAX_EXPANSION = 500


def open_zip(file: BinaryIO, name: str) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(file)
    except zipfile.BadZipFile:
        raise FetchError(f"{name} is not a complete ZIP archive") from None


def extract(archive: zipfile.ZipFile, member: zipfile.ZipInfo, target: Path) -> None:
    """Copy a member. zipfile stops at its stated size and checks its CRC."""
    if member.file_size > min(MAX_FILE_BYTES, max(member.compress_size * MAX_EXPANSION, 10_000_000)):
        raise FetchError(f"{member.filename!r} unpacks to {member.file_size:,} bytes, which is over the limit")
    try:
        with archive.open(member) as source, target.open("wb") as file:
            shutil.copyfileobj(source, file)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:  # RuntimeError: encrypted, or unsupported
        raise FetchError(f"{member.filename!r} cannot be unpacked: {error}") from None
