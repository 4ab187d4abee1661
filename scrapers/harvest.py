"""Working through a list of entries, whatever their source."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from hydrobeam.errors import HydrobeamError
from scrapers.errors import DisallowedError, FetchError, LayoutError, MissingError, UnavailableError
from scrapers.folder import Folder, Row

OUTAGE_AFTER_FAILURES = 5

logger = logging.getLogger(__name__)


class IncompleteError(HydrobeamError):
    """The run reached its end, but another might get more."""


class Entry(NamedTuple):
    id: str  # a safe_name
    rows: list[Row]  # one for each label
    fetch: Callable[[Path], None] | None = None  # writes the audio to a path
    describe: Callable[[], list[Row]] | None = None  # further columns, where they cost a request


def harvest(entries: Sequence[Entry], folder: Folder, metadata_only: bool) -> None:
    """List every entry, then fetch what the folder lacks."""
    for entry in entries:
        _record(folder, entry, entry.rows)
    errors: list[HydrobeamError] = []
    in_a_row = 0
    with logging_redirect_tqdm():
        for entry in tqdm(entries, desc="Fetching", unit="entry", disable=None):
            failed = _complete(entry, folder, metadata_only)
            errors += failed
            grave = [error for error in failed if isinstance(error, UnavailableError | LayoutError)]
            in_a_row = in_a_row + 1 if grave else 0
            if in_a_row == OUTAGE_AFTER_FAILURES:
                kind = UnavailableError if isinstance(grave[-1], UnavailableError) else HydrobeamError
                raise kind(f"{in_a_row} entries in a row failed, the last with: {grave[-1]}")
    if any(not isinstance(error, MissingError | DisallowedError) for error in errors):
        raise IncompleteError(
            f"{len(errors)} of the fetches failed. The rest is saved; run again to get what is missing"
        )
    if errors and not metadata_only and not any(folder.has_audio(entry.id) for entry in entries):
        raise IncompleteError("no audio could be fetched. The status column of metadata.csv says why")


def _complete(entry: Entry, folder: Folder, metadata_only: bool) -> list[HydrobeamError]:
    errors: list[HydrobeamError] = []
    if entry.describe:
        try:
            _record(folder, entry, entry.describe())
        except (FetchError, DisallowedError, LayoutError) as error:  # one odd page must not bar all that follow it
            errors.append(error)
    if entry.fetch and not metadata_only and not folder.has_audio(entry.id):
        try:
            folder.store(entry.id, entry.fetch)
        except (FetchError, DisallowedError) as error:
            errors.append(error)
            _record(folder, entry, [{**row, "status": f"failed: {error}"} for row in entry.rows])
    for failure in errors:
        logger.warning("%s: %s", entry.id, failure)
    return errors


def _record(folder: Folder, entry: Entry, rows: list[Row]) -> None:
    for row in rows:
        folder.record({"id": entry.id, **row})
