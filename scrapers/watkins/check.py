"""One page of each kind from the site, and the start of each file on the mirrors."""

import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

from scrapers.audio_types import HEAD_BYTES, suffix_for
from scrapers.checking import run_checks
from scrapers.client import Client
from scrapers.download import first_bytes, open_in_ranges
from scrapers.errors import FetchError
from scrapers.watkins.archives import zip_listings
from scrapers.watkins.mirrors import Mirrors, read_records
from scrapers.watkins.pages import Listed
from scrapers.watkins.site import WatkinsSite
from scrapers.zips import open_zip

SAMPLE_BYTES = 1 << 18

Checks = dict[str, Callable[[], str]]


def check_watkins(site: WatkinsSite | None, mirrors: Mirrors | None) -> None:
    run_checks((_site_checks(site) if site else {}) | (_mirror_checks(mirrors) if mirrors else {}))


def _site_checks(site: WatkinsSite) -> Checks:
    @cache
    def first_table(collection: str) -> list[Listed]:
        return next(site.tables(collection, site.menu(collection, set())[0].code))

    return {
        "Best of": lambda: f"{len(first_table('best-of'))} cuts of the first species",
        "record page": lambda: f"{len(site.fields(first_table('best-of')[0].id))} fields",
        "audio": lambda: _audio_type(site.client, first_table("best-of")[0].url),
        "all cuts": lambda: f"{len(first_table('all'))} cuts of the first species and year",
        "master tapes": lambda: f"{len(first_table('tapes'))} tapes of the first species",
    }


def _mirror_checks(mirrors: Mirrors) -> Checks:
    @cache
    def first_records() -> list[str]:
        start = first_bytes(mirrors.client, mirrors.table_url, SAMPLE_BYTES)
        with tempfile.TemporaryDirectory() as folder:
            (sample := Path(folder, "sample.csv")).write_bytes(start.rpartition(b"\n")[0])
            return list(read_records(sample, mirrors.table_url))

    def best_of_zip() -> str:
        if not (file := open_in_ranges(mirrors.client, mirrors.zip_url, SAMPLE_BYTES)):
            raise FetchError("the server offers no ranges, so a scrape would download the whole ZIP")
        return f"{len(zip_listings(open_zip(file, mirrors.zip_url), mirrors.zip_url, '', {}))} cuts"

    return {
        "mirror's table": lambda: f"{len(first_records())} records at its start",
        "mirror's audio": lambda: _audio_type(mirrors.client, mirrors.cut_url(first_records()[0])),
        "mirror's ZIP": best_of_zip,
    }


def _audio_type(client: Client, url: str) -> str:
    if not (suffix := suffix_for(first_bytes(client, url, HEAD_BYTES))):
        raise FetchError(f"{url} is not audio")
    return f"a {suffix} file"
