"""What earlier builds decided about one recording. It travels with the recording, so no worker needs all history."""

from typing import NamedTuple

from hydrobeam.catalog.types import Split
from hydrobeam.splicing.stretches import TimeBlocks


class Past(NamedTuple):
    known: bool = False  # an earlier build split this recording
    splits: tuple[tuple[str, Split], ...] = ()  # of the groups that it may be in
    blocks: TimeBlocks = None
    copies: tuple[str, ...] = ()  # its near-duplicates

    def split_of(self, group: str) -> Split | None:
        return next((split for known, split in self.splits if known == group), None)


NO_PAST = Past()
