"""The `hydrobeam` command.

A subcommand is a module in the entry-point group `hydrobeam.commands`. The first line of its docstring is its
help, and it has `add_arguments(parser)` and `run(args)`. Heavy imports go inside `run`, so that `--help` is quick.
"""

import argparse
import atexit
import errno
import gc
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib.metadata import entry_points, version

from hydrobeam.errors import HydrobeamError, InputError

INTERRUPTED = 130
_BAD_PATH = (errno.EACCES, errno.EEXIST, errno.EISDIR, errno.ENAMETOOLONG, errno.ENOTDIR, errno.EPERM, errno.EROFS)


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="hydrobeam", description="Turn underwater recordings into spectrogram datasets and classifiers."
    )
    verbose_help = "show tracebacks and the libraries' own logs"
    parser.add_argument("--version", action="version", version=f"hydrobeam {version('hydrobeam')}")
    parser.add_argument("--verbose", action="store_true", help=verbose_help)
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    commands = entry_points(group="hydrobeam.commands")
    named = [command for command in commands if command.name in argv[:1]]
    for command in named or commands:
        module = command.load()
        subparser = subparsers.add_parser(command.name, help=module.__doc__.splitlines()[0], description=module.__doc__)
        module.add_arguments(subparser)
        subparser.add_argument("--verbose", action="store_true", default=argparse.SUPPRESS, help=verbose_help)
        subparser.set_defaults(run=module.run)

    own = list(argv[: argv.index("--")] if "--" in argv else argv)
    args = parser.parse_args(own)
    if passed_on := list(argv[len(own) + 1 :]):
        if "beam_options" not in args:
            parser.error("this command takes no Beam options after --")
        args.beam_options = passed_on
    return args


def configure_logging(verbose: bool) -> None:
    """Send the stages' messages to standard error, and the libraries' only under --verbose."""
    logging.basicConfig(level=logging.INFO if verbose else logging.CRITICAL, format="%(message)s")
    logging.captureWarnings(True)
    for package in ("hydrobeam", "scrapers", "beam_pipeline", "model"):
        logging.getLogger(package).setLevel(logging.INFO)
    if not verbose:
        os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
        os.environ.setdefault("GRPC_VERBOSITY", "NONE")


def main(argv: Sequence[str] | None = None) -> int:
    args = parse(sys.argv[1:] if argv is None else argv)
    configure_logging(args.verbose)
    atexit.register(gc.freeze)  # or Python spends half a second on exit, searching the libraries for garbage
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a label may not exist in the terminal's encoding
    try:
        args.run(args)
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("\nhydrobeam: interrupted", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has all it wants. Python would fail again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except HydrobeamError as error:
        print(f"hydrobeam: {error}", file=sys.stderr)
        return error.exit_status
    except Exception as error:
        if args.verbose:
            raise
        if isinstance(error, OSError) and error.filename and error.strerror:
            print(f"hydrobeam: {error.filename}: {error.strerror}", file=sys.stderr)
            return (InputError if error.errno in _BAD_PATH else HydrobeamError).exit_status
        print(f"hydrobeam: {type(error).__name__}: {error} (--verbose shows the traceback)", file=sys.stderr)
        return 1
    return 0
