"""Uncompressed recordings, whose length comes from the file and not from its header."""

from hydrobeam.audio.pcm import PcmEncoding, decode_pcm
from hydrobeam.audio.reader import AudioReader, Samples
from hydrobeam.audio.stored_file import StoredFile
from hydrobeam.audio.wav import MAX_HEADER_CHUNKS, ChunkStyle, PcmHeader
from hydrobeam.audio.xwav import harp_segments

_STEP_BYTES = 1 << 24
_SIZE_WRAP = 1 << 32
_MAX_ZERO_PADDING = 1 << 16
_TRAILERS = (
    b"LIST",
    b"id3 ",
    b"ID3 ",
    b"ID3\3",
    b"ID3\4",
    b"guan",
    b"iXML",
    b"bext",
    b"cue ",
    b"JUNK",
    b"APET",
    b"RIFF",
)
_ID3V1_BYTES = 128


class PcmReader(AudioReader):
    def __init__(self, file: StoredFile, header: PcmHeader, encoding: PcmEncoding, data_offset: int) -> None:
        self._encoding = encoding
        self._data_offset = data_offset
        self._frame_bytes = encoding.sample_bytes * header.channels
        self._may_hold_floats = encoding.kind == "f"
        data_bytes = true_data_bytes(file, header, data_offset)
        super().__init__(file, header.sample_rate, header.channels, data_bytes // self._frame_bytes)
        claim = header.data_bytes
        if claim is not None and (data_bytes - claim) % _SIZE_WRAP and claim // self._frame_bytes != self.frames:
            self._warn_of_length(claim // self._frame_bytes)
        if file.read(data_offset + data_bytes, 4) == b"RIFF":
            self._warn("a second WAV file is joined to the end of this one, and is not read")
        if header.harp_chunk is not None:
            self.segments = harp_segments(header.harp_chunk, self, self._frame_bytes)

    def _decode(self, start: int, stop: int) -> Samples:
        step = max(_STEP_BYTES // self._frame_bytes, 1)
        if stop - start > step:
            return self._decode_in_steps(start, stop, step, self._decode)
        content = self._file.read(self._data_offset + start * self._frame_bytes, (stop - start) * self._frame_bytes)
        return decode_pcm(content, self._encoding, self.channels)


def true_data_bytes(file: StoredFile, header: PcmHeader, data_offset: int) -> int:
    """The header's size is believed only if no samples follow it. It may have wrapped at 4 GiB."""
    present = file.size - data_offset
    if header.data_bytes is not None:
        for size in range(header.data_bytes, present, _SIZE_WRAP):
            ends = {size, size + -size % header.chunk_style.alignment}
            if any(_only_metadata_from(file, data_offset + end, header.chunk_style) for end in ends):
                return size
    return present


def _only_metadata_from(file: StoredFile, offset: int, style: ChunkStyle) -> bool:
    if file.read(offset, 4) in _TRAILERS:
        return True
    for _ in range(MAX_HEADER_CHUNKS):
        remaining = file.size - offset
        chunk = file.read(offset, style.header.size)
        if remaining < 8 or (remaining == _ID3V1_BYTES and chunk.startswith(b"TAG")):
            return True
        if len(chunk) < style.header.size or not all(32 <= letter < 127 for letter in chunk[:4]):
            return remaining <= _MAX_ZERO_PADDING and not file.read(offset, remaining).strip(b"\0")
        size = max(style.header.unpack(chunk)[1] - style.counted_header_bytes, 0)
        if style.header.size + size > remaining:
            return False
        offset += style.header.size + size + -size % style.alignment
    return False
