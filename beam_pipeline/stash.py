"""Bulky values that pass between steps as files beside an attempt's folder, so that no step holds them all."""

import hashlib
from typing import Generic, NamedTuple, TypeVar, cast

from beam_pipeline.batches import pack, unpack
from hydrobeam import storage
from hydrobeam.errors import HydrobeamError

SUFFIX = ".stash"

Value = TypeVar("Value")


def _location(attempt: str, packed: bytes) -> str:
    return storage.join(attempt + SUFFIX, hashlib.sha256(packed).hexdigest())


class Stashed(NamedTuple, Generic[Value]):
    attempt: str
    location: str

    def fetch(self) -> Value:
        """The name is the content's hash, so only what this build wrote is ever unpickled."""
        packed = storage.read_bytes(self.location)
        if _location(self.attempt, packed) != self.location:
            raise HydrobeamError(f"{self.location} changed during the build. Run the build again")
        return cast(Value, unpack(packed))


def stash(attempt: str, value: Value) -> Stashed[Value]:
    packed = pack(value)
    storage.write_bytes(location := _location(attempt, packed), packed)
    return Stashed(attempt, location)
