"""The output folder: audio, the two tables, and the journal from which they are written."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TextIO

import filelock

from hydrobeam import storage
from hydrobeam.errors import InputError
from hydrobeam.spreadsheet import write_csv
from scrapers.audio_types import suffix_of_file
from scrapers.errors import UnavailableError

JOURNAL_VERSION = 1
MANIFEST_COLUMNS = ("path", "label", "group", "licence", "credit", "source_url")

Row = dict[str, str | float | None]


class Source(NamedTuple):
    name: str
    terms: str
    columns: tuple[str, ...]  # its own columns in metadata.csv


def safe_name(text: str) -> str:
    """A file name, without a suffix, that can lead nowhere else."""
    return re.sub(r"[^A-Za-z0-9]+", "-", text)[:80].strip("-") or "unnamed"


@contextmanager
def open_folder(location: str, source: Source) -> Iterator["Folder"]:
    """The tables are written however the block ends. One run at a time may hold a folder."""
    if not storage.is_local(location):
        raise InputError(
            f"--out must be a local folder, because downloads resume in place. Copy it to {location} after"
        )
    root = Path(storage.absolute(location))
    journal = root / ".scrape" / f"{source.name}.v{JOURNAL_VERSION}.jsonl"
    if root.exists() and not root.is_dir():
        raise InputError(f"{location} is a file, not a folder")
    if not journal.exists() and any((root / name).exists() for name in ("manifest.csv", "metadata.csv", "audio")):
        raise InputError(
            f"{location} holds data that is not from `scrape {source.name}`. Give --out a folder of its own"
        )
    (root / ".scrape/parts").mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(root / ".scrape/lock", blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise InputError(f"another scrape is writing to {location}") from None
    try:
        with journal.open("a+", encoding="ascii", errors="replace", buffering=1) as file:
            folder = Folder(root, source, file)
            folder.write_tables()  # so that even a killed run leaves no audio without a manifest
            try:
                yield folder
            finally:
                folder.write_tables()
    finally:
        lock.release()


class Folder:
    """Rows are keyed by `id` and `label`. An id's audio is `audio/<id>.<suffix>`, or the files in `audio/<id>/`."""

    def __init__(self, root: Path, source: Source, journal: TextIO) -> None:
        self.root = root
        self._source = source
        self._journal = journal
        self._rows: dict[str, dict[str, Row]] = {}
        journal.seek(0)
        for line in journal:
            with suppress(json.JSONDecodeError):  # the last line of a killed run
                self._merge(json.loads(line))
        journal.write("\n")
        (root / "audio").mkdir(exist_ok=True)
        self._files = {path.stem: files for path in (root / "audio").iterdir() if (files := _audio_in(path))}

    def rows(self, entry_id: str) -> list[Row]:
        return list(self._rows.get(entry_id, {}).values())

    def record(self, row: Row) -> None:
        """Add a row, or change the columns that it gives of an earlier one."""
        if self._merge(row):
            self._journal.write(json.dumps(row) + "\n")

    def has_audio(self, entry_id: str) -> bool:
        return entry_id in self._files

    def part(self, name: str) -> Path:
        """Where an unfinished file may lie."""
        return self.root / ".scrape/parts" / f"{safe_name(name)}.part"

    def store(self, entry_id: str, fetch: Callable[[Path], None]) -> None:
        """Have `fetch` make a file, or a folder of files, and move it into place if all of it is audio."""
        part = self.part(entry_id)
        fetch(part)
        for file in sorted(part.iterdir()) if part.is_dir() else [part]:
            if not (suffix := suffix_of_file(file)):
                storage.remove(str(part))
                raise UnavailableError("what came is not audio, but perhaps a web page")
            if file != part:
                file.rename(file.with_suffix(suffix))
        target = self.root / "audio" / (safe_name(entry_id) + ("" if part.is_dir() else suffix or ""))
        storage.remove(str(target))
        part.replace(target)
        self._files[entry_id] = _audio_in(target)

    def write_tables(self) -> None:
        rows = [row for _, by_label in sorted(self._rows.items()) for _, row in sorted(by_label.items())]
        listed = [{**row, **whereabouts} for row in rows for whereabouts in self._whereabouts(row)]
        columns = ("id", "status", *MANIFEST_COLUMNS, *self._source.columns)
        write_csv(str(self.root / "metadata.csv"), columns, listed)
        write_csv(str(self.root / "manifest.csv"), MANIFEST_COLUMNS, (row for row in listed if row["path"]))
        storage.write_bytes(str(self.root / "TERMS.txt"), f"{self._source.terms}\n".encode())

    def summary(self) -> str:
        with_audio = [entry_id for entry_id in self._rows if self.has_audio(entry_id)]
        labels = {label for entry_id in with_audio for label in self._rows[entry_id]}
        return f"{self.root}: {len(self._rows):,} listed, {len(with_audio):,} with audio, {len(labels):,} labels"

    def _whereabouts(self, row: Row) -> list[Row]:
        if files := self._files.get(str(row["id"])):
            return [{"path": file.relative_to(self.root).as_posix(), "status": "downloaded"} for file in files]
        return [{"path": "", "status": row.get("status") or "not downloaded"}]

    def _merge(self, row: Row) -> bool:
        known = self._rows.setdefault(str(row["id"]), {}).setdefault(str(row["label"]), {})
        changed = not row.items() <= known.items()
        known.update(row)
        return changed


def _audio_in(path: Path) -> list[Path]:
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return [file for file in files if file.is_file() and suffix_of_file(file)]
