"""Parsers for the site's pages. They find links by their targets, not by their places."""

import re
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from bs4 import Tag

from scrapers.client import Page
from scrapers.errors import LayoutError
from scrapers.folder import safe_name
from scrapers.links import Site, text_of
from scrapers.watkins import species
from scrapers.watkins.fields import FIELD_CODES

SITE = Site(("https://whoicf2.whoi.edu/science/B/whalesounds/", "https://cis.whoi.edu/science/B/whalesounds/"))
_RECORD_NUMBER = r"[0-9]{5}[0-9A-Z]{3}"


class Listed(NamedTuple):
    id: str
    url: str
    place: str
    date: str


def is_record_number(text: str) -> bool:
    return re.fullmatch(_RECORD_NUMBER, text) is not None


def species_menu(page: Page, parameter: str) -> list[species.Species]:
    """The species that the page's menus and links offer as `parameter=CODE`."""
    found: dict[str, species.Species] = {}
    for tag, query in _choices(page):
        if re.fullmatch(r"[A-Z]{2}\d{1,2}[A-Z]", code := query.get(parameter.lower(), "")) and code not in found:
            found[code] = species.by_code(code, text_of(tag))
    if not found:
        raise LayoutError(page.url, "no menu of species")
    return list(found.values())


def year_menu(page: Page, code: str) -> list[str]:
    years = [query.get("yr", "") for _, query in _choices(page) if query.get("sp") == code]
    if not (years := [year for year in dict.fromkeys(years) if year.isdecimal()]):
        raise LayoutError(page.url, "no menu of years")
    return years


def best_of_cuts(page: Page, code: str) -> list[Listed]:
    heading = _count_heading(page)
    if heading is None:
        raise LayoutError(page.url, "no heading with the number of cuts")
    named = species.by_name(text_of(heading.i)) if heading.i else None
    if named and named.code != code:
        raise LayoutError(page.url, f"the page lists {named.common_name}, which was not asked for")
    return cuts(page)


def cuts(page: Page) -> list[Listed]:
    return _table(page, rf"/({_RECORD_NUMBER})\.wav$", "cuts")


def tapes(page: Page) -> list[Listed]:
    return _table(page, r"/([^/]+)\.zip$", "tapes")


def record_fields(page: Page, record_number: str) -> dict[str, str]:
    fields = {}
    for row in page.soup.find_all("tr"):
        cells = row.find_all("td", recursive=False)
        if len(cells) == 2 and (code := text_of(cells[0]).rstrip(": ")) in FIELD_CODES:
            fields[code] = cells[1].get_text().strip()
    if fields.get("RN") != record_number or "GS" not in fields:
        raise LayoutError(page.url, f"no table with the fields of record {record_number}")
    return fields


def _choices(page: Page) -> list[tuple[Tag, dict[str, str]]]:
    tags = page.soup.select("option[value], a[href]")
    links = [SITE.resolve(page.url, str(tag.get("value") or tag.get("href"))) for tag in tags]
    queries = [{key.lower(): value for key, value in parse_qsl(urlsplit(link).query)} for link in links]
    return list(zip(tags, queries, strict=True))


def _count_heading(page: Page) -> Tag | None:
    return next((tag for tag in page.soup.select("h1, h2, h3, h4") if _stated_count(tag) is not None), None)


def _stated_count(heading: Tag) -> int | None:
    match = re.search(r"\b(\d[\d,]{0,8}) (?:sound cut|master tape) files?\b", text_of(heading), re.IGNORECASE)
    return int(match[1].replace(",", "")) if match else None


def _table(page: Page, file_pattern: str, what: str) -> list[Listed]:
    listed = []
    headers: list[str] = []
    for row in page.soup.find_all("tr"):
        if row.find("tr"):
            continue
        headers = [text_of(cell).lower() for cell in row.find_all("th")] or headers
        for tag in row.select("a[href], source[src], audio[src]"):
            url = SITE.resolve(page.url, str(tag.get("href") or tag.get("src")))
            if match := re.search(file_pattern, urlsplit(url).path, re.IGNORECASE):
                cells = dict(zip(headers, (cell.get_text() for cell in row.find_all("td")), strict=False))
                place, date = (
                    next((text for header, text in cells.items() if word in header), "")
                    for word in ("location", "date")
                )
                listed.append(Listed(safe_name(match[1].upper()), url, place, date))
                break
    heading = _count_heading(page)
    if heading and _stated_count(heading) != len(listed):
        raise LayoutError(
            page.url, f"the heading says {_stated_count(heading)} {what}, but the table has {len(listed)}"
        )
    if not listed:
        raise LayoutError(page.url, f"no table of {what}")
    return listed
