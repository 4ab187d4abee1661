"""Where a build's recordings and seconds went, and what each class was left with."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hydrobeam.dataset.info import DatasetInfo
from hydrobeam.dataset.ledger import SEPARATOR, LedgerRow

FATES = {
    "kept": "in at least one example",
    "capped": "over the cap on its class",
    "dropped": "its class has too few splices",
    "unspliced": "unannotated time, short tails, silence, or several labels at once",
    "trimmed": "quiet ends, and audio.skip_seconds",
    "duplicate": "the same samples as another recording",
    "skipped": "unreadable, too short, silent, left out or in conflict",
}
_FATE_OF_REASON = {"duplicate": "duplicate", "capped": "capped", "class too small": "dropped"}


class Fate(NamedTuple):
    name: str
    meaning: str
    recordings: int
    seconds: float


class ClassCounts(NamedTuple):
    label: str
    before: int  # splices
    after: int
    examples: dict[str, int]  # by split
    groups: dict[str, int]


def fate_of(row: LedgerRow) -> str:
    return "kept" if row.status == "used" else _FATE_OF_REASON.get(row.reason.split(":")[0], "skipped")


def fates(rows: Iterable[LedgerRow]) -> list[Fate]:
    """Each recording and each second counts once."""
    recordings: Counter[str] = Counter()
    seconds = dict.fromkeys(FATES, 0.0)
    for row in rows:
        fate = fate_of(row)
        recordings[fate] += 1
        if fate in ("duplicate", "skipped"):
            seconds[fate] += row.seconds
            continue
        seconds["trimmed"] += row.trimmed_seconds
        seconds["unspliced"] += row.seconds - row.trimmed_seconds - row.spliced_seconds
        seconds["dropped" if fate == "dropped" else "capped"] += row.spliced_seconds - row.kept_seconds
        seconds["kept"] += row.kept_seconds
    return [Fate(name, meaning, recordings[name], max(round(seconds[name], 2), 0)) for name, meaning in FATES.items()]


def credits_of(rows: Iterable[LedgerRow]) -> list[tuple[tuple[str, str], int]]:
    """Each credit and licence, with its number of recordings."""
    return Counter((row.credit, row.licence) for row in rows if row.credit or row.licence).most_common()


def labels_of(row: LedgerRow, info: DatasetInfo) -> list[str]:
    return [row.label] if row.label in info.available_splices else row.label.split(SEPARATOR)


def splits_of(row: LedgerRow) -> list[str]:
    return row.split.split(SEPARATOR) if row.split else []


def class_groups(info: DatasetInfo, rows: Iterable[LedgerRow]) -> dict[str, dict[str, set[str]]]:
    """By class and split. A recording counts for each of its labels, in each of its splits that has that class."""
    groups: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    held = {str(split): counts for split, counts in info.examples.items()}
    for row in rows:
        for split in splits_of(row):
            for label in labels_of(row, info):
                if label in held.get(split, ()):
                    groups[label][split].add(row.group)
    return groups


def class_counts(info: DatasetInfo, rows: Sequence[LedgerRow]) -> list[ClassCounts]:
    """Largest first, with the classes that were dropped."""
    groups, counts = class_groups(info, rows), []
    for label, before in sorted(info.available_splices.items(), key=lambda entry: -entry[1]):
        examples = {str(split): held.get(label, 0) for split, held in info.examples.items()}
        if info.config.order == "augment-first":  # clean and noisy examples were capped alike
            after = round(sum(examples.values()) / len(info.config.augment.variants))
        else:
            after = sum(clean.get(label, 0) for clean in info.clean_examples.values())
        by_split = {split: len(groups[label][split]) for split in examples}
        counts.append(ClassCounts(label, before, after, examples, by_split))
    return counts
