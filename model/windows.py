"""What is known of a set of examples, without their spectrograms."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Texts = NDArray[np.object_]


@dataclass(frozen=True)
class Windows:
    """A table with a row for each example. Its columns are named as the records' fields."""

    labels: Flags  # (examples, classes)
    recording: Texts
    group: Texts
    channel: Integers
    offset_microseconds: Integers
    duration_microseconds: Integers
    noise_colour: Texts
    noise_factor: Floats
    native_sample_rate: Integers

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: Flags | Integers | slice) -> Self:
        return type(self)(*(getattr(self, name)[rows] for name in COLUMNS))

    @classmethod
    def from_batch(cls, batch: dict[str, NDArray[Any]]) -> Self:
        columns = {name: batch[name] for name in COLUMNS}
        columns["labels"] = columns["labels"] > 0
        for name in ("recording", "group", "noise_colour"):
            columns[name] = np.array([sys.intern(text.decode()) for text in columns[name]], object)
        return cls(**columns)

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in COLUMNS))

    @property
    def clean(self) -> Flags:
        return np.asarray(self.noise_factor == 0)

    @property
    def classes_present(self) -> Flags:
        return np.asarray(self.labels.any(axis=0))

    def identities(self) -> Iterator[tuple[Any, ...]]:
        columns = (self.recording, self.channel, self.offset_microseconds, self.noise_colour, self.noise_factor)
        return zip(*(column.tolist() for column in columns), strict=True)

    def in_groups(self, groups: set[str]) -> Flags:
        return np.array([group in groups for group in self.group], bool)


COLUMNS = [field.name for field in fields(Windows)]


def numbered(*columns: NDArray[Any]) -> Integers:
    """Number the distinct rows of these columns from 0, in order of first appearance."""
    numbers: dict[tuple[Any, ...], int] = {}
    keys = zip(*(column.tolist() for column in columns), strict=True)
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)


def first_rows(numbers: Integers) -> Integers:
    return np.unique(numbers, return_index=True)[1]


def sum_by(numbers: Integers, values: NDArray[Any]) -> Floats:
    sums = np.zeros((numbers.max() + 1, *values.shape[1:]))
    np.add.at(sums, numbers, values.astype(np.float64))
    return sums
