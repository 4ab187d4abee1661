"""What every kind of source is turned into. Nothing here has been decoded yet."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Split = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = ("train", "validation", "test")


class Event(NamedTuple):
    """One label on one stretch of a recording."""

    label: str
    start_seconds: float = 0.0
    end_seconds: float | None = None  # None: the label is for the whole recording
    channel: int | None = None  # counted from 1
    low_hz: float | None = None
    high_hz: float | None = None
    group: str | None = None  # set only where a recording's rows name different groups or splits
    split: Split | None = None


class Recording(NamedTuple):
    name: str  # unique in the catalog, and free of absolute paths: it seeds the random draws
    location: str
    size_bytes: int
    events: tuple[Event, ...]  # empty: reviewed, and holds no calls
    group: str
    group_origin: Literal["column", "folder", "pattern", "tape", "recording"] = "recording"
    split: Split | None = None
    # Seconds that hold something unknown (no label, a faulty row, a class left out): never background.
    unknown_spans: tuple[tuple[float, float], ...] = ()
    licence: str = ""
    credit: str = ""
    source_url: str = ""
    skip_reason: str = ""  # why it cannot be used, if the catalog already knows

    @property
    def annotated(self) -> bool:
        """Whether calls are marked in time, so that the rest of the recording is background."""
        return all(event.end_seconds is not None for event in self.events)


@dataclass(frozen=True)
class Catalog:
    recordings: list[Recording]  # sorted by name
    problems: list[str]  # faulty rows, with file and line, and notices
