"""What earlier builds decided about one recording. It travels with the recording, so no worker needs all history."""

from typing import NamedTuple

from hydrobeam.catalog.types import Split
from hydrobeam.splicing.stretches import TimeBlocks


class Past(NamedTuple):
    known: bool  # an earlier build split this recording
    splits: dict[str, Split]  # of the groups that it may be in
    blocks: TimeBlocks
    copies: tuple[str, ...]  # its near-duplicates


NO_PAST = Past(False, {}, None, ())
