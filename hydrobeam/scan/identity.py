"""Tell whether two recordings hold the same samples, whatever their containers."""

import numpy as np

from hydrobeam.features.track import Frames
from hydrobeam.scan.levels import block_count, hash_block, read_block

PROBE_FRAMES = 4096


def _name(source: Frames, digest: int) -> str:
    return f"{source.sample_rate}-{source.channels}-{source.frames}-{digest % 2**128:032x}"


def probe_hash(source: Frames) -> str:
    """Cheap, and equal for equal audio. Only recordings that share it need their full hashes compared."""
    starts = [source.frames * quarter // 4 for quarter in (1, 2, 3)]
    probes = [source.read(start, min(start + PROBE_FRAMES, source.frames)) for start in starts]
    return _name(source, hash_block(np.concatenate(probes), 0))


def content_hash(source: Frames, digest: int | None = None) -> str:
    """Of every sample. A scan of all blocks has the digest already."""
    if digest is None:
        digest = sum(hash_block(read_block(source, block), block) for block in range(block_count(source)))
    return _name(source, digest)
