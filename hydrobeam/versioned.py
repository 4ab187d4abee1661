"""Read the JSON file that describes a stored folder and names its format version."""

import json
from typing import TypeVar

from pydantic import BaseModel

from hydrobeam import storage
from hydrobeam.errors import InputError

Info = TypeVar("Info", bound=BaseModel)


def read_versioned(location: str, kind: type[Info], newest: int, origin: str) -> Info:
    """`origin` begins the message for a format that is too new, as in "ds was built"."""
    try:
        stored = json.loads(storage.read_bytes(location))
        if stored["format_version"] > newest:
            raise InputError(f"{origin} by a newer hydrobeam (format {stored['format_version']}); upgrade")
        return kind.model_validate(stored)
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{location} is damaged, or is not hydrobeam's: {error}") from None
