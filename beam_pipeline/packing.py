"""Python values as compressed bytes, for use within one build."""

import pickle
from typing import Any

import zstandard


def pack(value: object) -> bytes:
    return zstandard.compress(pickle.dumps(value, pickle.HIGHEST_PROTOCOL), level=1)


def unpack(packed: bytes) -> Any:
    return pickle.loads(zstandard.decompress(packed))
