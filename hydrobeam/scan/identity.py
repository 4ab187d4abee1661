"""Tell whether two recordings hold the same samples, whatever their containers."""

from hydrobeam.features.track import Frames
from hydrobeam.scan.levels import block_count, hash_block, read_block

PROBE_FRAMES = 16_384


def _name(source: Frames, digest: int) -> str:
    return f"{source.sample_rate}-{source.channels}-{source.frames}-{digest % 2**128:032x}"


def probe_hash(source: Frames) -> str:
    """Cheap, and equal for equal audio. Only recordings that share it need their full hashes compared."""
    middle = source.frames // 2
    return _name(source, hash_block(source.read(middle, min(middle + PROBE_FRAMES, source.frames)), 0))


def content_hash(source: Frames, digest: int | None = None) -> str:
    """Of every sample. A scan of all blocks has the digest already."""
    if digest is None:
        digest = sum(hash_block(read_block(source, block), block) for block in range(block_count(source)))
    return _name(source, digest)
