"""history.json: the split of everything that a dataset or its forerunners have held."""

from pydantic import BaseModel, ValidationError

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
