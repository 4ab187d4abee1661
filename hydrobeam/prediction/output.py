"""Where the tables go: to standard output, one file, or a folder with a table for each recording."""

import io
import os
import posixpath
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from hydrobeam import storage
from hydrobeam.errors import InputError
from hydrobeam.model_info import ModelInfo
from hydrobeam.prediction.settings import PredictSettings
from hydrobeam.prediction.tables import FORMATS, Table

if TYPE_CHECKING:
    from hydrobeam.prediction.inputs import Input

WORKSPACE = ".unfinished"
_FORMAT_BY_ENDING = {".jsonl": "jsonl", ".ndjson": "jsonl", "labels.txt": "audacity", ".txt": "raven"}


class Output:
    def __init__(
        self, out: str | None, format_name: str | None, overwrite: bool, settings: PredictSettings, info: ModelInfo
    ) -> None:
        by_ending = (name for ending, name in _FORMAT_BY_ENDING.items() if (out or "").lower().endswith(ending))
        self._format = format_name or next(by_ending, "csv")
        self.overwrite, self._settings, self._info = overwrite, settings, info
        self.location = storage.absolute(out) if out else None
        self.is_folder = False
        if out and self.location:
            bare = self._format in ("raven", "audacity") and "." not in posixpath.basename(self.location)
            self.is_folder = out.endswith(("/", os.sep)) or storage.is_folder(self.location)
            self.is_folder |= bare and not storage.exists(self.location)
            if self.is_folder and storage.exists(self.location) and not storage.is_folder(self.location):
                raise InputError(f"{out} is a file, not a folder")
            if not self.is_folder and os.path.exists(self.location) and not os.path.isfile(self.location):
                raise InputError(f"{out} is not a regular file. Leave out --out to write to standard output")

    @property
    def workspace(self) -> str | None:
        """Where an unfinished run keeps its scores. It is hidden, so that no search for audio or tables enters it."""
        if self.location is None or self.is_folder:
            return self.location and storage.join(self.location, WORKSPACE)
        folder, name = posixpath.split(self.location)
        return storage.join(folder, f".{name}{WORKSPACE}")

    def tables_for(self, inputs: Sequence["Input"]) -> dict["Input", str | None]:
        """The table that each recording's rows go to. None is standard output."""
        if self.location is None or not self.is_folder:
            if self._format == "audacity" and len(inputs) > 1:
                raise InputError("Audacity labels name no files. For a table of each recording, pass --out FOLDER/")
            if any(recording.location == self.location for recording in inputs):
                raise InputError(f"--out {self.location} is one of the recordings")
            return dict.fromkeys(inputs, self.location)
        stems = {recording: posixpath.splitext(recording.name)[0] for recording in inputs}
        uses = Counter(stem.casefold() for stem in stems.values())
        suffix = FORMATS[self._format].suffix
        return {
            recording: storage.join(self.location, (stem if uses[stem.casefold()] == 1 else recording.name) + suffix)
            for recording, stem in stems.items()
        }

    def check_replaceable(self, table: str) -> None:
        """A table may hold someone's review by now. Audacity labels with every row deleted are an empty file."""
        if not self.overwrite and storage.exists(table) and (self._format == "audacity" or storage.size_bytes(table)):
            raise InputError(f"{table} exists. Choose another --out, or pass --overwrite to replace it")

    @contextmanager
    def open(self, table: str | None, growing: bool = False) -> Iterator[Table]:
        """A table appears once it is complete, unless it is `growing`: then each row is there as it is flushed."""
        if table is None:
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
            yield FORMATS[self._format](sys.stdout, self._settings, self._info)
            return
        storage.make_folder(posixpath.dirname(table))
        with open(table, "wb") if growing else storage.open_write(table) as file:
            text = io.TextIOWrapper(file, encoding="utf-8", errors="backslashreplace", newline="")
            try:
                yield FORMATS[self._format](text, self._settings, self._info)
            finally:
                text.detach()
