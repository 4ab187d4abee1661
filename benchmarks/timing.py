"""Time whole processes."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import NamedTuple

import psutil

HYDROBEAM = Path(sys.executable).with_name("hydrobeam")
POLL_SECONDS = 0.25


class Timing(NamedTuple):
    seconds: float
    peak_megabytes: float  # resident, of the process and its children together
    output: str


def _resident_bytes(process: psutil.Process) -> int:
    try:
        return sum(member.memory_info().rss for member in (process, *process.children(recursive=True)))
    except psutil.NoSuchProcess:
        return 0


def timed(command: Sequence[object]) -> Timing:
    os.sync()  # or this run would pay for flushing the last one's output
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start, peak = time.perf_counter(), 0
        with subprocess.Popen(list(map(str, command)), stdout=output, stderr=errors) as child:
            process = psutil.Process(child.pid)
            with ThreadPoolExecutor(1) as pool:
                end = pool.submit(lambda: (child.wait(), time.perf_counter()))
                while not wait([end], POLL_SECONDS).done:
                    peak = max(peak, _resident_bytes(process))
        status, stop = end.result()
        output.seek(0)
        errors.seek(0)
        if status:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{errors.read()}")
        return Timing(stop - start, peak / 1e6, output.read())
