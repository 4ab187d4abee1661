"""Numbers, times and split names, as people type them."""

import math
import re
import unicodedata
from collections.abc import Iterable

from hydrobeam.catalog.types import Split

_SPLIT_SPELLINGS: dict[str, Split] = {
    **dict.fromkeys(("train", "training", "trn"), "train"),
    **dict.fromkeys(("validation", "validate", "validating", "valid", "val", "dev"), "validation"),
    **dict.fromkeys(("test", "testing", "tst"), "test"),
}
_PLAIN = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?")
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[\s'\u2019](?=\d{3}(?!\d))")
_GROUPED = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ".,"}
_CLOCK = re.compile(r"(?:(\d{1,6}):(?=[0-5]?\d:))?(\d{1,6}):([0-5]?\d(?:[.,]\d+)?)")
_SECONDS_UNIT = re.compile(r"(?<=\d)\s?(s|secs?|seconds?)$", re.IGNORECASE)
_HERTZ_UNIT = re.compile(r"(?<=\d)\s?(k?)hz$", re.IGNORECASE)


def split_named(text: str) -> Split | None:
    return _SPLIT_SPELLINGS.get(text.casefold())


def _is_ambiguous(text: str) -> bool:
    """Whether, as in 1,250 or 1.250, the mark could be a decimal one or one between thousands."""
    return text[-4:-3] in _GROUPED and len(text) <= 8 and bool(_GROUPED[text[-4]].fullmatch(text))


def _decimal_mark(text: str) -> str:
    """The decimal mark of a number that is not ambiguous, if it has one."""
    last = "," if text.rfind(",") > text.rfind(".") else "."
    return last if text.count(last) == 1 else ""


class NumberReader:
    """Reads one table's numbers. Where a cell alone is ambiguous, the others settle it."""

    def __init__(self, cells: Iterable[str]) -> None:
        numbers = [cell for cell in cells if cell[-1:].isdigit()]
        self._decimal = "."
        if any("," in number for number in numbers):
            certain = {_decimal_mark(number) for number in numbers if not _is_ambiguous(number)}
            # With no certain number at all, every one has three decimals.
            marks = certain - {""} if certain else {number[-4] for number in numbers}
            self._decimal = marks.pop() if len(marks) == 1 else ""

    def number(self, text: str) -> float:
        """Raises ValueError with the words that follow the cell in a message."""
        if self._decimal != "." or not _PLAIN.fullmatch(text):
            text = self._plain(_SPACED_THOUSANDS.sub("", unicodedata.normalize("NFKC", text).replace("\u2212", "-")))
            if not _PLAIN.fullmatch(text):
                raise ValueError("is not a number")
        if not math.isfinite(value := float(text)):
            raise ValueError("is too large")
        return value

    def _plain(self, text: str) -> str:
        if _is_ambiguous(text):
            if not self._decimal:
                raise ValueError("could have decimals or thousands: write it without thousands separators")
            decimal = self._decimal
        else:
            decimal = _decimal_mark(text)
        whole, mark, fraction = text.partition(decimal) if decimal else (text, "", "")
        if any(grouped.fullmatch(whole) for grouped in _GROUPED.values()):
            whole = re.sub("[.,]", "", whole)
        return f"{whole}.{fraction}" if mark else whole

    def hertz(self, text: str, unit_hz: float) -> float:
        if text[-1:].isalpha() and (unit := _HERTZ_UNIT.search(text)):
            return self.number(text[: unit.start()]) * (1000 if unit[1] else 1)
        return self.number(text) * unit_hz

    def seconds(self, text: str, unit_seconds: float = 1.0) -> float:
        if ":" in text:
            if not (clock := _CLOCK.fullmatch(text)):
                raise ValueError("is not a time from the start of the file, in seconds or as h:mm:ss")
            return round(int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + float(clock[3].replace(",", ".")), 9)
        if text[-1:].isalpha() and _SECONDS_UNIT.search(text):
            return self.number(_SECONDS_UNIT.sub("", text))
        return self.number(text) if unit_seconds == 1 else round(self.number(text) * unit_seconds, 9)
