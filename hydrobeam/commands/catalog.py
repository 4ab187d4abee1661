"""Show what was understood of the input: recordings, labels, groups and problems.

Run it before a long build. It takes the same SOURCEs and settings, and writes nothing.
"""

import argparse
import json

from hydrobeam.commands.options import add_config_options, add_json_option, add_source_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source_options(parser)
    add_config_options(parser)
    add_json_option(parser)


def run(args: argparse.Namespace) -> None:
    from hydrobeam.catalog.description import as_json, as_text, describe
    from hydrobeam.catalog.sources import read_catalog
    from hydrobeam.config.loading import load_config

    settings = load_config(args.config, args.overrides).build
    catalog = read_catalog(args.sources, args.audio, settings.labels, settings.group)
    entries = describe(catalog, settings)
    print(json.dumps(as_json(entries, catalog.problems)) if args.json else as_text(entries, catalog.problems))
