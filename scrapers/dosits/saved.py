"""Pages and sounds that a user saved from a browser."""

import logging
import posixpath
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from bs4 import BeautifulSoup

from hydrobeam import storage
from hydrobeam.errors import InputError
from scrapers.audio_types import SUFFIXES
from scrapers.client import MAX_PAGE_BYTES
from scrapers.dosits.gallery import has_pages_below, linked_pages, slugs_below
from scrapers.dosits.pages import SITE, GalleryPage, is_category, link_path, read_page

ROOT = SITE.roots[0]
logger = logging.getLogger(__name__)


class SavedGallery:
    def __init__(self, location: str) -> None:
        self._folder = storage.absolute(location)
        if not storage.is_folder(self._folder):
            raise InputError(f"--from-saved: {location} is not a folder")
        files = [
            file for file in storage.list_files(self._folder) if not posixpath.basename(file.location).startswith(".")
        ]
        # Browsers put a page's frames in `<page>_files`.
        self._pages = [
            file
            for file in files
            if file.location.lower().endswith((".html", ".htm"))
            and "_files/" not in file.location.removeprefix(self._folder)
        ]
        self._sounds: dict[str, list[str]] = {}
        for file in files:
            if file.location.lower().endswith(SUFFIXES):
                self._sounds.setdefault(posixpath.basename(file.location).lower(), []).append(file.location)
        self.unclaimed = {location for same_name in self._sounds.values() for location in same_name}

    def entries(self) -> Iterator[tuple[GalleryPage, str]]:
        """Each entry, with the file that it was read from."""
        for location, size_bytes in self._pages:
            if size_bytes > MAX_PAGE_BYTES:
                raise InputError(f"{location} is over the limit of {MAX_PAGE_BYTES:,} bytes for a page")
            content = storage.read_bytes(location)
            soup = BeautifulSoup(content, "html.parser")
            url = _address(soup, content)
            if not url:
                path = posixpath.splitext(location.removeprefix(self._folder))[0].removesuffix("/index")
                page = read_page(soup, "", tuple(filter(None, path.split("/"))))
                if page.has_media:
                    yield page, location
                    continue
            elif (slugs := slugs_below(ROOT, url)) is not None:
                below = has_pages_below(slugs, linked_pages(soup, url, ROOT))
                if not is_category(page := read_page(soup, url, slugs), len(slugs), below):
                    yield page, location
                continue
            logger.warning("%s is not an entry of the audio gallery", location)

    def find(self, link: str, page_location: str) -> str | None:
        """The saved file of a link: where the link points, or else the only one of its name. Never one outside."""
        path = link_path(link)
        same_name = self._sounds.get(posixpath.basename(path).lower(), [])
        beside = storage.absolute(storage.join(posixpath.dirname(page_location), path))
        found = [location for location in same_name if location == beside or location.endswith(f"/{path.lstrip('/')}")]
        found = [beside] if beside in found else found or same_name
        if len(found) > 1:
            logger.warning("%s could be any of %s", link, ", ".join(found))
        self.unclaimed.difference_update(found)
        return found[0] if len(found) == 1 else None


def copy(location: str, target: Path) -> None:
    with storage.open_read(location) as source, target.open("wb") as file:
        shutil.copyfileobj(source, file)


def _address(soup: BeautifulSoup, content: bytes) -> str:
    """The address that WordPress or the browser wrote into the page."""
    tags = soup.select('link[rel=canonical][href], meta[property="og:url"][content]')
    stated = [str(tag.get("href") or tag.get("content")) for tag in tags]
    stated += re.findall(r"saved from url=\(\d+\)(\S+)", content[:2000].decode("latin-1"))
    urls = [SITE.resolve(ROOT, url) for url in stated if url.startswith("http")]
    return urlsplit(urls[0])._replace(query="").geturl() if urls else ""
