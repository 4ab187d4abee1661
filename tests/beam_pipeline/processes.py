"""Run hydrobeam as a process of its own, and watch what it leaves."""

import socket
import subprocess
import sys
import time

from tests.building import SMALL, build_arguments

PATIENCE_SECONDS = 600  # only a hang takes this long
# A shell's background jobs, as the tests may be, inherit an ignored SIGINT.
MAIN = """
import signal, sys, hydrobeam.cli
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.exit(hydrobeam.cli.main())
"""


def start(arguments, before="", prefix=(), python=sys.executable, **options):
    """`before` is code that runs first. -P keeps the current folder's packages from shadowing the installed ones."""
    command = [*prefix, python, "-P", "-c", before + MAIN, *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def start_build(source, out, *settings, options=(), **process_options):
    return start(build_arguments(source, out, *SMALL, *settings, options=options), **process_options)


def finish(process):
    """The exit status, and standard error."""
    try:
        errors = process.communicate(timeout=PATIENCE_SECONDS)[1]
    finally:
        process.kill()
    return process.returncode, errors


def succeed(process):
    status, errors = finish(process)
    assert status == 0, errors
    return errors


def wait_for(condition, *processes, every_seconds=0.01):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert all(process.poll() is None for process in processes), "a process ended early"
        assert time.monotonic() < deadline
        time.sleep(every_seconds)
    return result


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def work_folder(out):
    return out.with_name(f".{out.name}.building")


def receipts(out):
    return list(work_folder(out).glob("*.receipts/*.json"))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]
