"""One build at a time for each output folder. A lock never outlives its build for long, however that ends."""

import logging
import os
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import count

import filelock

from hydrobeam import storage
from hydrobeam.errors import HydrobeamError, InputError

LOCK = "lock"
HEARTBEAT_SECONDS = 3.0  # Google Cloud Storage takes one write a second to an object
SILENT_BEATS = 4

log = logging.getLogger(__name__)


def locked(work: str, out: str) -> AbstractContextManager[None]:
    busy = InputError(f"another build is writing {out}. Wait for it, or choose another --out")
    return _file_lock(work, busy) if storage.is_local(work) else _lease(storage.join(work, LOCK), busy)


@contextmanager
def _file_lock(work: str, busy: InputError) -> Iterator[None]:
    lock = filelock.FileLock(storage.join(work, LOCK), blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise busy from None
    try:
        yield
    finally:
        with suppress(OSError):
            os.unlink(lock.lock_file)
        lock.release()
        with suppress(OSError):
            os.rmdir(work)  # unless it holds finished shards


@contextmanager
def _lease(folder: str, busy: InputError) -> Iterator[None]:
    """A bucket has no locks, so each build keeps rewriting a file. One that stays the same belongs to a dead build."""
    own, ended = storage.join(folder, uuid.uuid4().hex), threading.Event()

    def beat() -> None:
        for number in count(1):
            if ended.wait(HEARTBEAT_SECONDS):
                return
            with suppress(HydrobeamError, OSError):
                storage.write_bytes(own, b"%d" % number)

    def others() -> dict[str, str]:
        return storage.stamps(file.location for file in storage.list_files(folder) if file.location != own)

    storage.write_bytes(own, b"0")
    heart = threading.Thread(target=beat, daemon=True)
    heart.start()
    try:
        if before := others():
            log.info("Checking that an earlier build into this folder has ended.")
            for _ in range(SILENT_BEATS):
                time.sleep(HEARTBEAT_SECONDS)
                if others().items() - before.items():
                    raise busy
            storage.side_by_side(storage.remove, before)
        yield
    finally:
        ended.set()
        heart.join()
        with suppress(HydrobeamError, OSError):
            storage.remove(own)
