"""`hydrobeam scrape watkins`: choosing the source, and moving on when the site is down."""

import argparse
import logging
from collections.abc import Iterable
from contextlib import ExitStack

from hydrobeam import storage
from hydrobeam.errors import HydrobeamError, InputError
from scrapers.errors import FetchError, RefusedError, UnavailableError
from scrapers.folder import Folder
from scrapers.harvest import IncompleteError, harvest
from scrapers.watkins import species
from scrapers.watkins.archives import zip_listings
from scrapers.watkins.check import check_watkins
from scrapers.watkins.mirrors import Mirrors
from scrapers.watkins.recordings import SOURCE, Listing, to_entries
from scrapers.watkins.site import WatkinsSite
from scrapers.zips import open_zip

logger = logging.getLogger(__name__)


class WatkinsScrape:
    source = SOURCE

    def __init__(self, args: argparse.Namespace) -> None:
        if args.zip and (args.collection or args.check):
            raise InputError(
                "--zip takes the cuts that the ZIP holds, so it goes with neither --collection nor --check"
            )
        if args.collection == "tapes" and args.source == "mirror":
            raise InputError("no mirror has the master tapes")
        self._args = args
        self._collection: str = args.collection or "best-of"
        self._codes = species.choose(args.species, best_of_only=self._collection == "best-of" and not args.zip)
        self._site = WatkinsSite(args.base_url, args.delay)
        self._mirrors = Mirrors(args.base_url, args.delay)

    def check(self) -> None:
        source = self._args.source
        check_watkins(None if source == "mirror" else self._site, None if source == "site" else self._mirrors)

    def run(self, folder: Folder) -> None:
        if self._args.zip:
            self._from_zip(storage.absolute(self._args.zip), folder)
        elif self._args.source == "mirror":
            self._from_mirror(folder)
        else:
            try:
                self._from_site(folder)
            except RefusedError as error:
                raise RefusedError(f"{error}. --source mirror and --zip do without the site") from error
            except UnavailableError as error:
                if self._args.source == "site" or self._collection == "tapes":
                    way_out = "No mirror has the tapes" if self._collection == "tapes" else "Try --source mirror"
                    raise HydrobeamError(f"the Watkins site is down: {error}. {way_out}") from error
                logger.warning("The Watkins site is down: %s\nCarrying on from the Internet Archive's mirror.", error)
                self._from_mirror(folder)

    def _from_site(self, folder: Folder) -> None:
        try:
            self._harvest(self._site.listings(self._collection, self._codes), folder)
        except IncompleteError:
            self._site.menu(self._collection, self._codes)  # an outage near the end fails too few entries to show
            raise

    def _from_mirror(self, folder: Folder) -> None:
        if self._collection == "all":
            self._harvest(self._mirrors.all_cuts(folder), folder)
        else:
            with self._mirrors.best_of(folder) as listings:
                self._harvest(listings, folder)

    def _from_zip(self, location: str, folder: Folder) -> None:
        with ExitStack() as stack:
            try:
                archive = stack.enter_context(open_zip(stack.enter_context(storage.open_read(location)), location))
                listings = zip_listings(archive, location, "", {})
            except (OSError, FetchError) as error:
                raise InputError(f"--zip: {error}") from error
            self._harvest(listings, folder)

    def _harvest(self, listings: Iterable[Listing], folder: Folder) -> None:
        wanted = [listing for listing in listings if not self._codes or listing.species.code in self._codes]
        if not wanted:
            raise InputError("this source has none of these species")
        if absent := self._codes - {listing.species.code for listing in wanted}:
            logger.warning("This source has no %s", ", ".join(sorted(species.COMMON_NAMES[code] for code in absent)))
        harvest(to_entries(wanted, self._args.limit, folder), folder, self._args.metadata_only)
