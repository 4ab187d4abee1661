"""Listing the collections on the site itself."""

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

from tqdm import tqdm

from hydrobeam import storage
from hydrobeam.errors import InputError
from scrapers import audio_types
from scrapers.client import Client, Page
from scrapers.download import MAX_FILE_BYTES, download
from scrapers.errors import FetchError, LayoutError, MissingError, UnavailableError
from scrapers.folder import safe_name
from scrapers.links import origins, text_of
from scrapers.watkins import pages
from scrapers.watkins.recordings import Listing
from scrapers.watkins.species import Species
from scrapers.zips import extract, open_zip

T = TypeVar("T")


class WatkinsSite:
    def __init__(self, base_url: str | None, delay_seconds: float) -> None:
        self._roots = pages.SITE.roots_at(base_url)
        self._root = self._roots[0]
        self.client = Client(origins(self._roots), delay_seconds)

    def menu(self, collection: str, codes: set[str]) -> list[Species]:
        """The collection's species, or those asked for. This also finds which of the site's hosts is up."""
        address, parameter = {
            "best-of": (f"bestOf.cfm?code={min(codes)}" if codes else "index.cfm", "code"),
            "all": ("fullCuts.cfm", "SP"),
            "tapes": ("masterFiles.cfm", "SP"),
        }[collection]
        problems = []
        for self._root in self._roots:  # noqa: B020
            try:
                offered = self._read(address, partial(pages.species_menu, parameter=parameter))
            except (UnavailableError, MissingError) as error:
                problems.append(str(error))
                continue
            if chosen := [species for species in offered if not codes or species.code in codes]:
                return chosen
            raise InputError(f"the collection {collection!r} has none of these species")
        raise UnavailableError("; ".join(dict.fromkeys(problems)))

    def listings(self, collection: str, codes: set[str]) -> Iterator[Listing]:
        for species in tqdm(self.menu(collection, codes), desc="Listing", unit="species", disable=None):
            for table in self.tables(collection, species.code):
                for listed in table:
                    known = {"GB": listed.place, "OD": listed.date}
                    if collection == "tapes":
                        yield Listing(listed.id, species, listed.url, partial(self._fetch_tape, listed.url), known)
                    else:
                        fetch = partial(download, self.client, listed.url)
                        yield Listing(listed.id, species, listed.url, fetch, known, partial(self.fields, listed.id))

    def tables(self, collection: str, code: str) -> Iterator[list[pages.Listed]]:
        if collection == "best-of":
            yield self._read(f"bestOf.cfm?code={code}", partial(pages.best_of_cuts, code=code))
        elif collection == "tapes":
            yield self._read(f"masterFiles.cfm?MY=-1&SP={code}", pages.tapes)
        else:
            for year in self._read(f"fullCuts.cfm?SP={code}&YR=-1", partial(pages.year_menu, code=code)):
                yield self._read(f"fullCuts.cfm?SP={code}&YR={year}", pages.cuts)

    def fields(self, record_number: str) -> dict[str, str]:
        return self._read(f"metaData.cfm?RN={record_number}", partial(pages.record_fields, record_number=record_number))

    def _read(self, address: str, parse: Callable[[Page], T]) -> T:
        url = self._root + address
        page = self.client.page(url)
        try:
            return parse(page)
        except LayoutError:
            if urlsplit(page.url).path != urlsplit(url).path:
                raise UnavailableError(f"{url} redirects to {page.url}") from None
            headings = " ".join(map(text_of, page.soup.select("title, h1, h2") or [page.soup]))
            if re.search("maintenance|unavailable", headings, re.IGNORECASE):
                raise UnavailableError(f"{url} shows a maintenance page") from None
            raise

    def _fetch_tape(self, url: str, target: Path) -> None:
        packed = target.with_suffix(".zip")
        download(self.client, url, packed)
        storage.remove(str(target))
        target.mkdir()
        try:
            with packed.open("rb") as file, open_zip(file, url) as archive:
                members = [
                    member
                    for member in archive.infolist()
                    if member.filename.lower().endswith(audio_types.SUFFIXES) and "/._" not in f"/{member.filename}"
                ]
                if not members or sum(member.file_size for member in members) > MAX_FILE_BYTES:
                    raise FetchError(f"{url} holds no audio, or over {MAX_FILE_BYTES:,} bytes of it")
                for number, member in enumerate(members, 1):
                    stem = posixpath.splitext(posixpath.basename(member.filename))[0]
                    extract(archive, member, target / f"{number}-{safe_name(stem)}")
        finally:
            packed.unlink()
