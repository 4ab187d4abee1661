"""The Internet Archive's copies: `wmmsdb` for all cuts and every record's fields, and a ZIP of "Best of"."""

import logging
import posixpath
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from hydrobeam import tables
from hydrobeam.errors import HydrobeamError, InputError
from scrapers.client import Client, origin
from scrapers.download import download, open_in_ranges
from scrapers.errors import FetchError, LayoutError
from scrapers.folder import Folder
from scrapers.watkins import species
from scrapers.watkins.archives import zip_listings
from scrapers.watkins.fields import FIELD_CODES, audible_species
from scrapers.watkins.pages import is_record_number
from scrapers.watkins.recordings import Listing
from scrapers.zips import open_zip

ARCHIVE = "https://archive.org"
STORAGE_HOSTS = "https://*.archive.org"  # to which every download is redirected
BLOCK_BYTES = 4 << 20

logger = logging.getLogger(__name__)


class Mirrors:
    def __init__(self, base_url: str | None, delay_seconds: float) -> None:
        self._host = origin(base_url or ARCHIVE)
        self.client = Client([self._host] if base_url else [ARCHIVE, STORAGE_HOSTS], delay_seconds)
        self.table_url = f"{self._host}/download/wmmsdb/data/raw-source.csv"
        self.zip_url = f"{self._host}/download/watkins_202104/watkins.zip"

    def cut_url(self, record_number: str) -> str:
        return f"{self._host}/download/wmmsdb/{record_number}.flac"

    def all_cuts(self, folder: Folder) -> Iterator[Listing]:
        """Each record under every species that is audible in it."""
        records = self._records(folder)
        unplaced = [number for number, fields in records.items() if not audible_species(fields)]
        if unplaced:
            logger.warning("Left out %d records of no listed species, such as %s", len(unplaced), unplaced[0])
        for number, fields in records.items():
            url = self.cut_url(number)
            for code in audible_species(fields):
                yield Listing(number, species.known()[code], url, partial(download, self.client, url), fields)

    @contextmanager
    def best_of(self, folder: Folder) -> Iterator[list[Listing]]:
        """The ZIP is read where it lies, so that only the cuts that are wanted get fetched."""
        try:
            file = open_in_ranges(self.client, self.zip_url, BLOCK_BYTES)
            file = file or self._kept(folder, self.zip_url, _check_zip).open("rb")
        except FetchError as error:
            raise HydrobeamError(
                f'the mirror of "Best of" failed: {error}. --collection all has another mirror, and --zip needs none'
            ) from error
        try:
            records = self._records(folder)
        except HydrobeamError as error:
            logger.warning("Going on without the records' fields: %s", error)
            records = {}
        with file, open_zip(file, self.zip_url) as archive:
            yield zip_listings(archive, self.zip_url, self.zip_url, records)

    def _records(self, folder: Folder) -> dict[str, dict[str, str]]:
        return read_records(self._kept(folder, self.table_url, read_records), self.table_url)

    def _kept(self, folder: Folder, url: str, check: Callable[[Path, str], object]) -> Path:
        """A whole file, fetched once and kept for later runs if it passes the check."""
        kept = folder.root / ".scrape" / posixpath.basename(url)
        if not kept.exists():
            download(self.client, url, part := folder.part(kept.name))
            check(part, url)
            part.replace(kept)
        return kept


def _check_zip(path: Path, url: str) -> None:
    with path.open("rb") as file:
        open_zip(file, url)


def read_records(path: Path, url: str) -> dict[str, dict[str, str]]:
    """The fields of each record in a table that is headed with their codes."""
    try:
        rows = (cells for _, cells in tables.read_rows(str(path)))
        header = [cell.rstrip(":").upper() for cell in next(rows, [])]
    except InputError:
        header = []
    if not {"RN", "GS"} <= set(header):
        raise LayoutError(url, "no table with the columns RN and GS")
    records = [{code: cell for code, cell in zip(header, cells, strict=False) if code in FIELD_CODES} for cells in rows]
    usable = {fields["RN"]: fields for fields in records if is_record_number(fields.get("RN", ""))}
    if not any(map(audible_species, usable.values())):
        raise LayoutError(url, "no row with a record number and a species code")
    if len(usable) < len(records):
        logger.warning("%s: left out %d rows with no record number of their own", url, len(records) - len(usable))
    return usable
