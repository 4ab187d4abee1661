"""history.json: the split of everything that a dataset or its forerunners have held."""

from collections.abc import Callable, Iterable

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from hydrobeam import storage
from hydrobeam.catalog.types import Split
from hydrobeam.errors import InputError
from hydrobeam.splicing.stretches import Block

HISTORY_FILE = "history.json"


class History(BaseModel):
    groups: dict[str, Split] = {}  # also by the names they had before copies joined them
    audio: dict[str, Split] = {}  # by content hash and probe hash, so that a renamed file is recognised
    blocks: dict[str, list[Block]] = {}  # of what was split by time, by name and by probe hash
    recordings: list[str] = []  # those that took part in the split
    links: list[tuple[str, str]] = []  # recordings that are near-duplicates


def read_history(dataset: str) -> History:
    location = storage.join(dataset, HISTORY_FILE)
    try:
        return History.model_validate_json(storage.read_bytes(location))
    except (FileNotFoundError, ValidationError):
        raise InputError(
            f"{location} is missing or damaged, so the splits cannot be kept. Build into a new folder instead"
        ) from None


def write_history(dataset: str, pieces: Callable[[], Iterable[History]]) -> None:
    """One file from pieces that share no key, with one piece in memory at a time."""
    with storage.open_write(storage.join(dataset, HISTORY_FILE)) as file:
        for number, (name, empty) in enumerate(History()):
            brackets, comma = to_json(empty), b""
            file.write(b"%s%s:%s" % (b"," if number else b"{", to_json(name), brackets[:1]))
            for piece in pieces():
                if entries := to_json(getattr(piece, name))[1:-1]:
                    file.write(comma + entries)
                    comma = b","
            file.write(brackets[1:])
        file.write(b"}")
