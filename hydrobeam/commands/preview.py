"""Draw one recording through every step: waveform, trim, splices, noise and spectrogram.

Use it to choose settings before a long build. An .html page has sound; .png, .pdf and .svg give one picture.
"""

import argparse
import posixpath

from hydrobeam.commands.options import add_config_options

PICTURE_SUFFIXES = (".png", ".pdf", ".svg")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("audio", metavar="AUDIO", help="one recording")
    add_config_options(parser)
    parser.add_argument("--at", type=float, metavar="SECONDS", help="the moment to follow (default: a loud one)")
    parser.add_argument("--out", metavar="FILE", help="the page or picture to write (default: NAME-preview.html)")


def run(args: argparse.Namespace) -> None:
    from hydrobeam import storage
    from hydrobeam.config.loading import load_config
    from hydrobeam.reports.page import PAGE_SUFFIXES, destination
    from hydrobeam.reports.preview import preview
    from hydrobeam.reports.preview_output import preview_page, preview_picture

    settings = load_config(args.config, args.overrides).build
    stem = posixpath.splitext(posixpath.basename(storage.absolute(args.audio)))[0]
    out = destination(args.out or f"{stem}-preview.html", PAGE_SUFFIXES + PICTURE_SUFFIXES)
    steps, suffix = preview(args.audio, settings, args.at), posixpath.splitext(out)[1].lower()
    storage.write_bytes(out, preview_picture(steps, suffix[1:]) if suffix in PICTURE_SUFFIXES else preview_page(steps))
    found = steps.survey
    print(
        f"{found.seconds:,.2f} s at {found.sample_rate:,} Hz. "
        f"Trimmed: {found.trimmed_seconds:,.2f} s. Splices: {len(steps.spans):,}.",
        *steps.notes,
        f"Preview: {out}",
        sep="\n",
    )
