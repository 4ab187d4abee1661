"""`hydrobeam scrape dosits`: from gallery pages to entries."""

import argparse
import hashlib
import logging
import posixpath
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from hydrobeam.errors import InputError
from scrapers.checking import run_checks
from scrapers.dosits.gallery import Gallery
from scrapers.dosits.pages import SITE, GalleryPage, Sound, link_path
from scrapers.dosits.saved import ROOT, SavedGallery, copy
from scrapers.download import download
from scrapers.errors import LayoutError, RefusedError
from scrapers.folder import Folder, Row, Source, safe_name
from scrapers.harvest import Entry, harvest

SOURCE = Source(
    "dosits",
    "The sounds of DOSITS (Discovery of Sound in the Sea, University of Rhode Island) belong to third parties.\n"
    "Some are under Creative Commons licences, mostly non-commercial; any other needs its owner's consent.\n"
    "Give each sound's credit, which is in manifest.csv.\n"
    "The terms: https://dosits.org/dosits-disclaimer/",
    ("name", "scientific_name", "category", "audio_url"),
)
NO_LICENCE = "None stated; all rights reserved"
ENTRIES_CHECKED = 3

logger = logging.getLogger(__name__)


class _File(NamedTuple):
    """How to get a sound, or why it cannot be had."""

    key: str  # the same on every page that has this file
    url: str
    fetch: Callable[[Path], None] | None
    status: str = ""


class DositsScrape:
    source = SOURCE

    def __init__(self, args: argparse.Namespace) -> None:
        if args.from_saved and args.check:
            raise InputError("--check tests the site, so it does not go with --from-saved")
        self._args = args
        self._gallery = Gallery(args.base_url, args.delay)
        self._saved = SavedGallery(args.from_saved) if args.from_saved else None

    def check(self) -> None:
        def first_entries() -> str:
            with _stopping_if_refused():
                pages = _with_media(list(islice(self._gallery.entries(), ENTRIES_CHECKED)))
            return "".join(
                f"\n  {page.url}\n    label {page.label!r}, video: {'yes' if page.has_video else 'no'}, "
                f"sounds: {[(sound.links[0], *sound.credit) for sound in page.sounds]}"
                for page in pages
            )

        run_checks({"gallery, categories and first entries": first_entries})

    def run(self, folder: Folder) -> None:
        with _stopping_if_refused():
            found = self._from_saved(self._saved) if self._saved else self._from_site()
            entries: dict[str, Entry] = {}
            for entry in found:
                earlier = entries.get(entry.id, Entry(entry.id, []))
                entries[entry.id] = Entry(entry.id, earlier.rows + entry.rows, earlier.fetch or entry.fetch)
            harvest(list(entries.values()), folder, self._args.metadata_only)
        statuses = Counter(entry.rows[0]["status"] for entry in entries.values() if not folder.has_audio(entry.id))
        for status, count in statuses.items():
            logger.warning("%d listed with no file: %s", count, status or "not downloaded")

    def _from_site(self) -> Iterator[Entry]:
        for page in _with_media(list(tqdm(self._gallery.entries(), desc="Listing", unit="entry", disable=None))):
            yield from self._entries(page, partial(self._on_site, page.url))

    def _on_site(self, page_url: str, sound: Sound) -> _File:
        urls = [SITE.resolve(page_url, link) for link in sound.links]
        if url := next(filter(self._gallery.client.allows, urls), None):
            key = link_path(url) if "." in posixpath.basename(link_path(url)) else url
            return _File(key, url, partial(download, self._gallery.client, url))
        return _File(urls[0], urls[0], None, "on another host")

    def _from_saved(self, saved: SavedGallery) -> Iterator[Entry]:
        def among_saved(page_location: str, sound: Sound) -> _File:
            link = sound.links[0]
            url = link if "://" in link else ""
            location = next(filter(None, [saved.find(link, page_location) for link in sound.links]), None)
            key = link_path(link) if url or link.startswith("/") else f"{posixpath.basename(page_location)}/{link}"
            return _File(key, url, partial(copy, location)) if location else _File(key, url, None, "not saved")

        pages = list(saved.entries())
        if not pages:
            raise InputError(f"{self._args.from_saved} has no entry pages of the audio gallery, saved as .html")
        for page, location in pages:
            yield from self._entries(page, partial(among_saved, location))
        for location in sorted(saved.unclaimed):
            logger.warning("No saved page links to %s, so its label and licence are unknown", location)

    def _entries(self, page: GalleryPage, locate: Callable[[Sound], _File]) -> Iterator[Entry]:
        page_id = _id(link_path(page.url).rstrip("/") or page.name)
        about: Row = {
            "label": page.label,
            "name": page.name,
            "scientific_name": page.scientific_name,
            "category": "/".join(page.categories),
            "source_url": page.url,
        }
        if not page.sounds:
            yield Entry(page_id, [{**about, "status": "video only" if page.has_video else "no audio on the page"}])
        for sound in page.sounds:
            file = locate(sound)
            permitted = bool(sound.credit.licence or self._args.any_licence)
            row: Row = {
                **about,
                # One owner's sounds on one page may be cuts of one recording.
                "group": f"{page_id}/{safe_name(sound.credit.holder)}",
                "licence": sound.credit.licence or NO_LICENCE,
                "credit": sound.credit.holder,
                "audio_url": file.url,
                "status": file.status if permitted else "no Creative Commons licence (see --any-licence)",
            }
            yield Entry(_id(file.key), [row], file.fetch if permitted else None)


def _id(path: str) -> str:
    """Readable, and different for files of one name in different folders."""
    stem = posixpath.splitext(posixpath.basename(path))[0]
    return safe_name(f"{safe_name(stem)[:60]}-{hashlib.sha256(path.encode(errors='replace')).hexdigest()[:8]}")


def _with_media(pages: list[GalleryPage]) -> list[GalleryPage]:
    if not any(page.has_media for page in pages):
        raise LayoutError(pages[0].url if pages else ROOT, "no entry with audio or video in the gallery")
    return pages


@contextmanager
def _stopping_if_refused() -> Iterator[None]:
    try:
        yield
    except RefusedError as error:
        raise RefusedError(
            f"{error}. hydrobeam does not pose as a browser: save the entries' pages and sounds from your own, and "
            "read them with --from-saved DIR"
        ) from error
