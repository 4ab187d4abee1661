"""ZIPs of cuts, in which a folder names the species and a file the record."""

import logging
import posixpath
import re
import zipfile
from collections.abc import Mapping
from functools import partial

from scrapers.errors import FetchError
from scrapers.watkins import species
from scrapers.watkins.pages import is_record_number
from scrapers.watkins.recordings import Listing
from scrapers.zips import extract

logger = logging.getLogger(__name__)


def zip_listings(
    archive: zipfile.ZipFile, name: str, url: str, fields: Mapping[str, Mapping[str, str]]
) -> list[Listing]:
    """The cuts in the order in which they lie. A ZIP of one species may give it by its own name."""
    listings, unplaced = [], []
    for member in sorted(archive.infolist(), key=lambda member: member.header_offset):
        *folders, file_name = re.split(r"[/\\]", member.filename)
        if file_name.startswith(".") or not file_name.lower().endswith((".wav", ".flac")):
            continue
        number = posixpath.splitext(file_name)[0].upper()
        names = [*reversed(folders), posixpath.splitext(posixpath.basename(name))[0]]
        listed_under = next(filter(None, map(species.by_name, names)), None)
        if listed_under and is_record_number(number):
            listings.append(
                Listing(number, listed_under, url, partial(extract, archive, member), fields.get(number, {}))
            )
        else:
            unplaced.append(member.filename)
    if not listings:
        raise FetchError(f"{name} has no files like <species>/<record number>.wav")
    if unplaced:
        logger.warning("%s: left out %d with no species or record number, such as %r", name, len(unplaced), unplaced[0])
    return listings
