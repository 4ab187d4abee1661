"""Fetch recordings and their metadata from a public collection.

The folder gets metadata.csv (every entry), manifest.csv (those with audio) and the audio. `hydrobeam build` takes it
as it is. Running again fetches only what is missing.
"""

import argparse
import logging

from hydrobeam.commands.options import positive_integer
from hydrobeam.errors import InputError

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    sites = parser.add_subparsers(title="collections", dest="site", metavar="watkins|dosits", required=True)
    watkins = _add_site(sites.add_parser("watkins", help="the Watkins Marine Mammal Sound Database"))
    watkins.add_argument(
        "--collection", choices=["best-of", "all", "tapes"], help="selected cuts (default), all cuts, or master tapes"
    )
    watkins.add_argument(
        "--species",
        action="extend",
        nargs="+",
        default=[],
        metavar="NAME",
        help="codes, common or scientific names, or branches such as 'baleen whales'",
    )
    watkins.add_argument("--limit", type=positive_integer, metavar="N", help="N recordings of each species")
    source = watkins.add_mutually_exclusive_group()
    source.add_argument(
        "--source",
        choices=["auto", "site", "mirror"],
        default="auto",
        help="auto (default) is the site, or the Internet Archive's mirrors when the site is down",
    )
    source.add_argument("--zip", metavar="FILE", help="read a ZIP of cuts that you have, with no network")

    dosits = _add_site(sites.add_parser("dosits", help="the audio gallery of Discovery of Sound in the Sea"))
    dosits.add_argument("--from-saved", metavar="DIR", help="read pages and sounds saved from a browser")
    dosits.add_argument(
        "--any-licence",
        "--any-license",
        action="store_true",
        help="also take sounds with no Creative Commons licence, for which you need their owners' consent",
    )


def _add_site(parser: argparse.ArgumentParser) -> argparse.ArgumentParser:
    task = parser.add_mutually_exclusive_group(required=True)
    task.add_argument("--out", metavar="DIR", help="the folder to fill")
    task.add_argument("--check", action="store_true", help="test each parser against the site, and save nothing")
    parser.add_argument("--metadata-only", action="store_true", help="fetch no audio")
    parser.add_argument("--base-url", metavar="URL", help="ask this server, and no other, for the site and its mirrors")
    parser.add_argument(
        "--delay",
        type=float,
        default=1.0,
        metavar="SECONDS",
        help="time between requests (default 1; less only for a --base-url on this machine)",
    )
    parser.add_argument("--verbose", action="store_true", default=argparse.SUPPRESS, help="show tracebacks and logs")
    return parser


def run(args: argparse.Namespace) -> None:
    from scrapers.client import is_loopback, origin
    from scrapers.dosits.scrape import DositsScrape
    from scrapers.folder import open_folder
    from scrapers.watkins.scrape import WatkinsScrape

    if args.base_url is not None and not origin(args.base_url).startswith(("http://", "https://")):
        raise InputError(f"--base-url must be like http://127.0.0.1:8000/, not {args.base_url!r}")
    if not (0 if args.base_url and is_loopback(args.base_url) else 1) <= args.delay <= 600:
        raise InputError("--delay must be from 1 to 600 seconds, or from 0 with a --base-url on this machine")
    scrape = WatkinsScrape(args) if args.site == "watkins" else DositsScrape(args)
    if args.check:
        scrape.check()
        return
    with open_folder(args.out, scrape.source) as folder:
        logger.info("%s\n", scrape.source.terms)
        scrape.run(folder)
    print(folder.summary())
