"""Random draws that depend only on the seed and on what is drawn for, never on order or on a worker."""

import numpy as np
import xxhash


def draw(seed: int, *identity: object) -> int:
    """A uniform 64-bit number. The identity is made of strings and Python's own numbers."""
    return xxhash.xxh3_64_intdigest(repr(identity).encode(), seed)


def fraction(seed: int, *identity: object) -> float:
    return draw(seed, *identity) / 2**64


def generator(seed: int, *identity: object) -> np.random.Generator:
    return np.random.default_rng(draw(seed, *identity))
