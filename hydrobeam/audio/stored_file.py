"""A recording's bytes, read by position."""

import os

from hydrobeam import storage


class StoredFile:
    """Decoders get bytes from here and never a file object, so none of them can swallow a storage error."""

    def __init__(self, location: str) -> None:
        self.location = location
        self._file = storage.open_read(location)
        try:
            self.size = self._file.seek(0, os.SEEK_END)
        except BaseException:
            self._file.close()
            raise

    def read(self, offset: int, count: int) -> bytes:
        """Exactly `count` bytes, or all up to the end of the file."""
        count = min(count, self.size - offset)
        if count <= 0:
            return b""
        try:
            self._file.seek(offset)
            content = self._file.read(count)
            while len(content) < count and (more := self._file.read(count - len(content))):
                content += more
        except (OSError, MemoryError):
            raise
        except Exception as error:  # Bucket clients raise types of their own.
            raise OSError(f"cannot read {self.location}: {error}") from error
        if len(content) < count:
            raise OSError(f"{self.location} ended at byte {offset + len(content):,} of {self.size:,}")
        return content

    def identity(self) -> tuple[str, int, str]:
        """Changes whenever the content does."""
        if storage.is_local(self.location):
            status = os.fstat(self._file.fileno())
            return self.location, self.size, f"{status.st_ino} {status.st_mtime_ns} {status.st_ctime_ns}"
        # A bucket's listing entry holds the modification time and an ETag, under names that vary.
        return (
            self.location,
            self.size,
            str(getattr(self._file, "details", None) or getattr(self._file, "modified", "")),
        )

    def close(self) -> None:
        self._file.close()


class Cursor:
    """A position in a StoredFile, for parsers that read a stream."""

    def __init__(self, file: StoredFile, head: bytes = b"") -> None:
        """`head` is the start of the file, if it has been read already."""
        self.file = file
        self.position = 0
        self._head = head

    def read(self, count: int, /) -> bytes:
        content = self._head[self.position : self.position + count]
        if len(content) < count:
            content = self.file.read(self.position, count)
        self.position += len(content)
        return content
