"""The four formats of results. `build` reads all but JSON Lines back."""

import csv
import json
import posixpath
import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any, TextIO

from hydrobeam.model_info import ModelInfo
from hydrobeam.prediction.detections import TIME_DECIMALS, Detection
from hydrobeam.prediction.layout import Layout
from hydrobeam.prediction.settings import PredictSettings
from hydrobeam.spreadsheet import escape_cell

_CONTROL = re.compile(r"[\x00-\x1f\x85\u2028\u2029]")


def _iso(clock: datetime | None) -> str | None:
    return clock.isoformat(timespec="microseconds").replace("+00:00", "Z") if clock else None


def _decimal(number: float) -> str:
    """Never with an exponent, which Raven and Audacity may not read."""
    text = f"{number:.{TIME_DECIMALS}f}".rstrip("0")
    return f"{text}0" if text.endswith(".") else text


def _cells(values: Iterable[object]) -> list[object]:
    return [escape_cell(v) if isinstance(v, str) else _decimal(v) if isinstance(v, float) else v for v in values]


class Table:
    suffix: str  # added to a recording's name to name its table

    def __init__(self, file: TextIO, settings: PredictSettings, info: ModelInfo) -> None:
        self.file, self._settings, self._info = file, settings, info
        self._begin()

    def _begin(self) -> None:
        """Write any header."""

    def write(self, path: str, layout: Layout, detection: Detection, clip: str | None) -> None:
        raise NotImplementedError

    def _fields(self, path: str, detection: Detection, clip: str | None) -> dict[str, Any]:
        fields = {"path": path, **detection._asdict()}
        fields |= {"start_clock": _iso(detection.start_clock), "end_clock": _iso(detection.end_clock)}
        if self._settings.per == "event":
            del fields["scores"]
        return fields | ({"clip_path": clip} if self._settings.save_clips else {})


class _Csv(Table):
    suffix = ".detections.csv"

    def _begin(self) -> None:
        self._writer = csv.writer(self.file, lineterminator="\n")
        by_class = [] if self._settings.per == "event" else [f"score:{label}" for label in self._info.classes]
        clip = ["clip_path"] if self._settings.save_clips else []
        self._writer.writerow(["path", *(name for name in Detection._fields if name != "scores"), *clip, *by_class])

    def write(self, path: str, layout: Layout, detection: Detection, clip: str | None) -> None:
        fields = self._fields(path, detection, clip)
        by_class = fields.pop("scores", {}).values()
        self._writer.writerow(_cells([*fields.values(), *by_class]))


class _JsonLines(Table):
    suffix = ".detections.jsonl"

    def write(self, path: str, layout: Layout, detection: Detection, clip: str | None) -> None:
        print(json.dumps(self._fields(path, detection, clip)), file=self.file)


class _Raven(Table):
    """Raven lays the files that a table names end to end, and counts Begin Time across them."""

    suffix = ".Table.1.selections.txt"
    _COLUMNS = (
        *("Selection", "View", "Channel", "Begin Time (s)", "End Time (s)", "Low Freq (Hz)", "High Freq (Hz)"),
        *("Begin Path", "Begin File", "File Offset (s)", "Annotation", "Score", "Clock"),
    )

    def _begin(self) -> None:
        self._writer = csv.writer(self.file, delimiter="\t", lineterminator="\n")
        self._writer.writerow(self._COLUMNS)
        self._selections, self._path, self._origin, self._next_origin = 0, "", 0.0, 0.0

    def write(self, path: str, layout: Layout, detection: Detection, clip: str | None) -> None:
        if path != self._path:
            self._path, self._origin = path, self._next_origin
            self._next_origin += layout.frames / layout.sample_rate
        self._selections += 1
        # The model does not say where in its band the sound lies.
        front_end = self._info.front_end
        high = min(front_end.top_hz, layout.sample_rate / 2)
        low = min(front_end.spectrogram.min_hz or 0.0, high)
        box = self._origin + detection.start, self._origin + detection.end, low, high
        place = path, posixpath.basename(path), detection.start
        call = _CONTROL.sub(" ", detection.label), detection.score, _iso(detection.start_clock)
        self._writer.writerow(_cells([self._selections, "Spectrogram 1", detection.channel or 1, *box, *place, *call]))


class _Audacity(Table):
    suffix = ".labels.txt"

    def write(self, path: str, layout: Layout, detection: Detection, clip: str | None) -> None:
        cells = _cells([detection.start, detection.end, _CONTROL.sub(" ", detection.label)])
        print(*cells, sep="\t", file=self.file)


FORMATS: dict[str, type[Table]] = {"csv": _Csv, "jsonl": _JsonLines, "raven": _Raven, "audacity": _Audacity}
