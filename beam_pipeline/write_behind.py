"""Keep a large build's shards out of the page cache. There they push out the audio, and finding room costs time."""

from collections import deque
from concurrent.futures import ThreadPoolExecutor

from hydrobeam import storage

LARGE_SHARD_BYTES = 16_000_000  # a dataset of smaller ones had better stay cached for training

_thread = ThreadPoolExecutor(1)  # so that a slow disk does not hold up the build
_latest: deque[str] = deque(maxlen=3)


def let_go(location: str, size_bytes: int) -> None:
    """Returns at once. Failures are ignored: the dataset may have been moved into place meanwhile."""
    if size_bytes >= LARGE_SHARD_BYTES:
        _thread.submit(_release, location)


def _release(location: str) -> None:
    # The first call only starts the writing, so earlier shards get another.
    _latest.append(location)
    for shard in reversed(_latest):
        storage.uncache(shard)
