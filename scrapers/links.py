"""Addresses and text as pages write them."""

from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

from bs4 import Tag

from scrapers.client import origin


class Site(NamedTuple):
    roots: tuple[str, ...]  # the folder of its first page, on each of its hosts

    def roots_at(self, base_url: str | None) -> tuple[str, ...]:
        """Where to look for the first page. On a bare host, that is the site's own path and then the top."""
        if base_url is None:
            return self.roots
        given = base_url.rstrip("/") + "/"
        return (given,) if urlsplit(given).path != "/" else (urljoin(given, urlsplit(self.roots[0]).path), given)

    def resolve(self, page_url: str, link: str) -> str:
        """The link's address, with any of the site's hosts replaced by the page's. Empty if it is malformed."""
        try:
            parts = urlsplit(urljoin(page_url, link.strip()))._replace(fragment="")
        except ValueError:
            return ""
        if (parts.hostname or "").removeprefix("www.") in {urlsplit(root).hostname for root in self.roots}:
            return origin(page_url) + parts._replace(scheme="", netloc="").geturl()
        return parts.geturl()


def origins(urls: Sequence[str]) -> list[str]:
    return [origin(url) for url in urls]


def text_of(tag: Tag) -> str:
    return " ".join(tag.get_text().split())
