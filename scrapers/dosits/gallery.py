"""Discovering the gallery's categories and entries from its links."""

import logging
import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from bs4 import BeautifulSoup

from scrapers.client import Client, Page, origin
from scrapers.dosits.pages import SITE, GalleryPage, is_category, read_page
from scrapers.errors import DisallowedError, LayoutError, MissingError
from scrapers.links import origins

MAX_PAGES = 1000  # the gallery has about 130

Slugs = tuple[str, ...]
logger = logging.getLogger(__name__)


def slugs_below(root: str, url: str) -> Slugs | None:
    """The path of a page below the root, or None if the address is not a page of the gallery."""
    path, root_path = urlsplit(url).path.rstrip("/") + "/", urlsplit(root).path
    if origin(url) != origin(root) or not path.startswith(root_path):
        return None
    slugs = tuple(filter(None, path.removeprefix(root_path).removesuffix("index.html/").split("/")))
    is_page = all(re.fullmatch(r"[\w%-]+(\.html?)?", slug) for slug in slugs)
    return slugs if is_page and not {"feed", "embed", "attachment", "wp-content"}.intersection(slugs) else None


def linked_pages(soup: BeautifulSoup, url: str, root: str) -> list[Slugs]:
    links = (slugs_below(root, SITE.resolve(url, str(tag["href"]))) for tag in soup.select("a[href]"))
    return list(dict.fromkeys(filter(None, links)))


def has_pages_below(slugs: Slugs, links: list[Slugs]) -> bool:
    return any(_is_below(link, slugs) for link in links)


def _is_below(link: Slugs, slugs: Slugs) -> bool:
    return len(link) > len(slugs) and link[: len(slugs)] == slugs


class Gallery:
    def __init__(self, base_url: str | None, delay_seconds: float) -> None:
        self._roots = SITE.roots_at(base_url)
        self.client = Client(origins(self._roots) + ([] if base_url else ["https://www.dosits.org"]), delay_seconds)

    def entries(self) -> Iterator[GalleryPage]:
        """Depth first, so that the first entry costs few requests."""
        first = self._first_page()
        root = first.url.split("?")[0].removesuffix("index.html").rstrip("/") + "/"
        pending = linked_pages(first.soup, first.url, root)[::-1]
        if not pending:
            raise LayoutError(first.url, "no links to categories or entries")
        seen: set[Slugs | None] = {None, ()}
        while pending:
            if (asked := pending.pop()) in seen:
                continue
            if len(seen) > MAX_PAGES:
                raise LayoutError(root, f"over {MAX_PAGES} pages in the gallery")
            page = self._page(root + "/".join(asked) + ("" if "." in asked[-1] else "/"))
            slugs = slugs_below(root, page.url) if page else None
            is_new = slugs not in seen
            seen |= {asked, slugs}
            if not (page and slugs and is_new):
                continue
            links = linked_pages(page.soup, page.url, root)
            read = read_page(page.soup, page.url, slugs)
            if "page" in slugs or is_category(read, len(slugs), has_pages_below(slugs, links)):
                pending += links[::-1]
            else:
                pending[:0] = [link for link in links if not _is_below(link, slugs) and link not in seen]
                yield read

    def _first_page(self) -> Page:
        try:
            return self.client.page(self._roots[0])
        except MissingError:
            if len(self._roots) == 1:
                raise
            return self.client.page(self._roots[1])

    def _page(self, url: str) -> Page | None:
        try:
            return self.client.page(url)
        except (MissingError, DisallowedError) as error:
            logger.warning("Left out %s", error)
            return None
