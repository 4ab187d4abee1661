"""The output folder appears only when it is complete, and replaces only what may be replaced."""

import posixpath
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from hydrobeam import storage
from hydrobeam.dataset.info import read_info
from hydrobeam.errors import InputError


def check_output(out: str, overwrite: bool, inputs: Iterable[str] = ()) -> None:
    if not storage.exists(out) or (storage.is_folder(out) and not storage.names_in(out)):
        return
    if not overwrite:
        raise InputError(f"{out} exists. Choose another --out, or pass --overwrite to replace a dataset")
    try:
        read_info(out)
    except InputError as error:
        raise InputError(f"--overwrite replaces only a dataset, and {error}") from None
    if inside := next((location for location in inputs if location.startswith(f"{out}/")), None):
        raise InputError(f"--overwrite would delete {inside}, which this build reads. Choose another --out")


@contextmanager
def staged(out: str, overwrite: bool) -> Iterator[str]:
    """A hidden folder beside `out`, which becomes `out` if the block succeeds."""
    parent, name = posixpath.split(out)
    staging = storage.join(parent, f".{name}.{uuid.uuid4().hex[:8]}.building")
    storage.make_folder(staging)
    try:
        yield staging
        check_output(out, overwrite)
        replaced = f"{staging}.old"
        if storage.exists(out):
            storage.move(out, replaced)
        storage.move(staging, out)
        storage.remove(replaced)
    finally:
        storage.remove(staging)
