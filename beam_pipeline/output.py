"""The output folder holds a dataset only when it is complete, and nothing but a dataset's own files is replaced.

Each attempt puts its dataset together in a folder of its own, inside a hidden work folder, since the workers of a
killed build may go on writing. The work folder is deleted once an attempt has been published.
"""

import logging
import os
import posixpath
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from pydantic import BaseModel

from beam_pipeline import receipts, stash
from beam_pipeline.locking import LOCK, locked
from hydrobeam import storage
from hydrobeam.dataset.info import INFO_FILE, DatasetInfo, read_info
from hydrobeam.dataset.ledger import ATTRIBUTION_FILE
from hydrobeam.dataset.tfds_files import NAME
from hydrobeam.errors import HydrobeamError, InputError

WORK_FOLDER = ".building"
JOURNAL_FILE = "publishing.json"
_ATTEMPT = re.compile(r"[0-9a-f]{8}")
_VARYING_NAME = re.compile(rf"{NAME}-\w+\.tfrecord-\d+-of-\d+|{re.escape(ATTRIBUTION_FILE)}|{storage.TEMPORARY_NAME}")

log = logging.getLogger(__name__)


class Journal(BaseModel):
    """Written before the output folder is touched, so that the next run can finish or undo what a crash cut short."""

    attempt: str
    replaces: bool


def _names(folder: str) -> set[str]:
    return set(storage.names_in(folder)) - {WORK_FOLDER, "lost+found"} if storage.is_folder(folder) else set()


def _varying(names: set[str]) -> set[str]:
    """The files that are a build's, though the next build may make none of the same name."""
    return set(filter(_VARYING_NAME.fullmatch, names))


def _remove_all(folder: str, names: set[str]) -> None:
    storage.side_by_side(storage.remove, [storage.join(folder, name) for name in names])


class Output:
    def __init__(self, out: str) -> None:
        self.out = storage.absolute(os.path.realpath(out)) if storage.is_local(out) else out
        parent, name = posixpath.split(self.out)
        self._renamable = storage.is_local(out) and (
            not storage.exists(out) or (os.access(parent, os.W_OK) and not os.path.ismount(self.out))
        )
        inside = storage.join(self.out, WORK_FOLDER)
        self.work = storage.join(parent, f".{name}{WORK_FOLDER}") if self._renamable else inside
        self.folder = storage.join(self.work, uuid.uuid4().hex[:8])
        self.unfinished: list[str] = []
        self.replaces = ""  # the stamp of the dataset that is there
        self._journal = storage.join(self.work, JOURNAL_FILE)

    def begin(self, overwrite: bool) -> None:
        self._recover()
        self._check_replaceable(overwrite)
        self.replaces = self._stamp()
        self.unfinished = [storage.join(self.work, n) for n in sorted(_names(self.work)) if _ATTEMPT.fullmatch(n)]
        for suffix in ("", receipts.SUFFIX, stash.SUFFIX):
            storage.make_folder(self.folder + suffix)

    def _stamp(self) -> str:
        return storage.stamp(storage.join(self.out, INFO_FILE))

    def _check_replaceable(self, overwrite: bool) -> None:
        if not storage.exists(self.out) or (storage.is_folder(self.out) and not _names(self.out)):
            return
        if not overwrite:
            raise InputError(f"{self.out} exists. Choose another --out, or pass --overwrite to replace a dataset")
        try:
            read_info(self.out)
        except InputError as error:
            raise InputError(f"--overwrite replaces only a dataset, and {error}") from None

    def _recover(self) -> None:
        if not storage.exists(self._journal):
            return
        journal = Journal.model_validate_json(storage.read_bytes(self._journal))
        staged = storage.join(self.work, journal.attempt)
        if storage.exists(storage.join(staged, INFO_FILE)) and not self._stamp():
            if journal.replaces:
                log.info("Putting in place the dataset of a build that was cut short at its very end.")
                self._put_in_place(staged)
            else:
                begun = _names(self.out)
                _remove_all(self.out, (begun & _names(staged)) | _varying(begun))
        storage.remove(self._journal)

    def publish(self) -> DatasetInfo:
        info = read_info(self.folder)
        sizes = {posixpath.basename(location): size for location, size in storage.list_files(self.folder)}
        if lost := next((shard for shard in info.shards if sizes.get(shard.file) != shard.size_bytes), None):
            raise HydrobeamError(f"{lost.file} is missing from {self.folder}. Can every worker write to that folder?")
        self._check_replaceable(bool(self.replaces))
        if self._stamp() != self.replaces:
            raise HydrobeamError(f"{self.out} changed during the build, so it was not replaced. Run the build again")
        _remove_all(self.folder, {name for name in sizes if name.startswith(".")})  # of workers that died
        journal = Journal(attempt=posixpath.basename(self.folder), replaces=bool(self.replaces))
        storage.write_bytes(self._journal, journal.model_dump_json().encode())
        if self.replaces:
            storage.side_by_side(storage.flush, [self._journal, *dict(storage.list_files(self.folder))])
        self._put_in_place(self.folder)
        storage.remove(self._journal)
        self._discard(_names(self.work) - {LOCK})
        return info

    def _put_in_place(self, staged: str) -> None:
        new, old = _names(staged), _names(self.out)
        stale = _varying(old - new)
        # The user's own files stay where they are, as does a folder that they made or are in.
        only_a_dataset = INFO_FILE in old and old <= new | stale
        if self._renamable and not storage.exists(self.out):
            storage.move(staged, self.out)
        elif self._renamable and only_a_dataset and not os.path.samefile(self.out, os.curdir):
            storage.move(self.out, f"{staged}.replaced")
            storage.move(staged, self.out)
        else:
            self._copy_in(staged, new, stale)

    def _copy_in(self, staged: str, new: set[str], stale: set[str]) -> None:
        """build.json goes first and comes last. `staged` stays whole meanwhile."""

        def bring(name: str) -> None:
            storage.link(storage.join(staged, name), storage.join(self.out, name))

        storage.remove(storage.join(self.out, INFO_FILE))
        _remove_all(self.out, stale)
        storage.side_by_side(bring, new - {INFO_FILE})
        bring(INFO_FILE)

    def abandon(self) -> None:
        """Keep the attempt only if it has finished a shard."""
        name = posixpath.basename(self.folder)
        self._discard({name + stash.SUFFIX})
        if finished := receipts.list_receipts(self.folder):
            log.info("Finished shards (%d) are kept in %s, for the next run.", len(finished), self.work)
        else:
            self._discard({name, name + receipts.SUFFIX})

    def _discard(self, names: set[str]) -> None:
        try:
            _remove_all(self.work, names)
        except (OSError, HydrobeamError) as error:
            log.warning("%s could not be cleared, and may be deleted: %s", self.work, error)


@contextmanager
def claimed(out: str, overwrite: bool) -> Iterator[Output]:
    output = Output(out)
    if storage.is_local(out):
        _make_work_folder(output)
    with locked(output.work, out):
        try:
            output.begin(overwrite)
            yield output
        finally:
            with suppress(OSError, HydrobeamError):  # the first error is the one to report
                output.abandon()


def _make_work_folder(output: Output) -> None:
    if storage.exists(output.out) and not storage.is_folder(output.out):
        raise InputError(f"{output.out} exists and is not a folder. Choose another --out")
    if storage.exists(output.out) and not os.access(output.out, os.W_OK):
        raise InputError(f"cannot write to {output.out}: it is read-only")
    try:
        storage.make_folder(output.work)
    except OSError as error:
        raise InputError(f"cannot write to {output.out}: {error.strerror}") from None
