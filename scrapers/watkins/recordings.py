"""What the site, the mirrors and ZIPs all list, and its way to rows."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from scrapers.folder import Folder, Row, Source
from scrapers.harvest import Entry
from scrapers.watkins import fields
from scrapers.watkins.species import Species

CREDIT = "Watkins Marine Mammal Sound Database, Woods Hole Oceanographic Institution and the New Bedford Whaling Museum"
LICENCE = "Personal and academic use only; no commercial use; no reposting"
SOURCE = Source(
    "watkins",
    "Watkins sounds and metadata are free for personal and academic use, from the site and from mirrors alike.\n"
    "Commercial use and reposting are forbidden; publication needs the New Bedford Whaling Museum's permission.\n"
    f'Credit: "{CREDIT}".\n'
    "The terms: https://whoicf2.whoi.edu/science/B/whalesounds/about.cfm",
    ("species_code", "common_name", *fields.COLUMNS),
)


class Listing(NamedTuple):
    """One recording under one species."""

    id: str
    species: Species
    url: str
    fetch: Callable[[Path], None]
    known_fields: Mapping[str, str]  # all of them, or the few that a list shows
    fetch_fields: Callable[[], Mapping[str, str]] | None = None

    @property
    def tape(self) -> str:
        return match[0] if (match := re.search(r"\d{5}", self.id)) else self.id


def to_entries(listings: Iterable[Listing], limit: int | None, folder: Folder) -> list[Entry]:
    """One entry for each recording, with a row for each species that lists it."""
    distinct = list({(listing.id, listing.species.code): listing for listing in listings}.values())
    chosen = _spread_over_tapes(distinct, limit) if limit else {listing.id for listing in distinct}
    by_id: dict[str, list[Listing]] = {}
    for listing in distinct:
        if listing.id in chosen:
            by_id.setdefault(listing.id, []).append(listing)
    return [_entry(same, folder) for same in by_id.values()]


def _spread_over_tapes(listings: list[Listing], limit: int) -> set[str]:
    """Of each species, every tape's first cut, then every second cut, and so on: splits need several tapes."""
    seen: Counter[tuple[str, str]] = Counter()
    by_species: dict[str, list[tuple[int, str]]] = {}
    for listing in sorted(listings, key=lambda listing: listing.id):
        seen[listing.species.code, listing.tape] += 1
        by_species.setdefault(listing.species.code, []).append((seen[listing.species.code, listing.tape], listing.id))
    return {cut for turns in by_species.values() for _, cut in sorted(turns)[:limit]}


def _entry(listings: list[Listing], folder: Folder) -> Entry:
    first = listings[0]
    saved = next((row for row in folder.rows(first.id) if row.get("raw_RN")), None)
    known = {code: str(saved[f"raw_{code}"]) for code in fields.FIELD_CODES} if saved else first.known_fields
    # A file that is already there keeps the address that it came from.
    kept = folder.rows(first.id) if folder.has_audio(first.id) else []
    rows = partial(_rows, listings, str(kept[0]["source_url"]) if kept else first.url)
    fetch_fields = None if saved else first.fetch_fields
    return Entry(first.id, rows(known), first.fetch, (lambda: rows(fetch_fields())) if fetch_fields else None)


def _rows(listings: list[Listing], url: str, known: Mapping[str, str]) -> list[Row]:
    return [
        {
            "label": listing.species.taxon.label,
            "group": listing.tape,
            "licence": LICENCE,
            "credit": CREDIT,
            "source_url": url,
            "species_code": listing.species.code,
            "common_name": listing.species.common_name,
            **(fields.clean_columns(known, listing.species.code) if known else {}),
        }
        for listing in listings
    ]
