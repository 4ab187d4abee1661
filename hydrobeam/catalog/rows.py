"""What every table format is read into, before its audio has been looked for."""

import math
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from hydrobeam.catalog.types import Split


class Row(NamedTuple):
    """One row. If it has a fault, its times are the widest that it could have meant."""

    line: int
    file: str  # empty where the table names no files
    label: str
    start_seconds: float = 0.0
    end_seconds: float | None = None  # None: the whole file
    fault: str = ""
    channel: int | None = None
    low_hz: float | None = None
    high_hz: float | None = None
    group: str | None = None
    split: Split | None = None
    licence: str = ""
    credit: str = ""
    source_url: str = ""
    end_file: str = ""  # where a Raven selection runs on into another file


def remark(line: int, cells: list[str]) -> Row:
    """A line of units, a total or a note. It is reported, but says nothing of any stretch of audio."""
    return Row(line, "", "", math.inf, math.inf, f"not a row of data: {' '.join(cells).strip()[:60]!r}")


@dataclass
class Table:
    kind: Literal["manifest", "raven", "audacity"]
    rows: list[Row]
    names_files: bool = False
    scored: bool = False  # has a column of scores, as a detector's output does
    clock_may_run_on: bool = False  # times may count from the start of an earlier file
    fault: str = ""  # why none of its rows can be used
    notices: list[str] = field(default_factory=list)

    @property
    def timed(self) -> bool:
        return any(row.end_seconds is not None for row in self.rows)
