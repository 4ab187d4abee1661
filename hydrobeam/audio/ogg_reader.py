"""Ogg Vorbis and Opus, with chained streams read one after another."""

from functools import partial
from itertools import islice
from typing import NamedTuple

from hydrobeam.audio.block_reader import BlockReader
from hydrobeam.audio.index_cache import cached_index
from hydrobeam.audio.landmarks import last_landmark
from hydrobeam.audio.ogg_pages import intact_pages, stream_beginnings
from hydrobeam.audio.ogg_stream import OggStream, is_vorbis_or_opus
from hydrobeam.audio.reader import NO_SAMPLES, Samples, UnreadableAudio, paste
from hydrobeam.audio.stored_file import StoredFile

_ALWAYS_SEARCHED_BYTES = 1 << 24


class _Chain(NamedTuple):
    streams: list[OggStream]

    @property
    def size_bytes(self) -> int:
        return len(self.streams) << 15


def holds_only_vorbis_or_opus(file: StoredFile) -> bool:
    pages = list(islice(intact_pages(file, 0, min(file.size, 1 << 17)), 2))
    return len(pages) == 2 and is_vorbis_or_opus(pages[0]) and not pages[1].begins_stream


def _find_chain(file: StoredFile) -> _Chain:
    beginnings = [next(intact_pages(file, 0, file.size))]
    last = last_landmark(partial(intact_pages, file), 0, file.size, 1 << 14)
    # Chained streams should differ in serial number. Copies joined by hand do not.
    if file.size <= _ALWAYS_SEARCHED_BYTES or (last and last.serial != beginnings[0].serial):
        beginnings = list(stream_beginnings(file))
    if not all(map(is_vorbis_or_opus, beginnings)):
        raise UnreadableAudio("it chains Ogg streams of different kinds; convert the parts separately")
    stops = [page.offset for page in beginnings[1:]] + [file.size]
    found = map(partial(OggStream.find, file), beginnings, stops)
    streams = [stream for stream in found if stream and stream.frames]
    if not streams:
        raise UnreadableAudio(NO_SAMPLES)
    if len({(stream.codec.sample_rate, stream.codec.channels) for stream in streams}) > 1:
        raise UnreadableAudio("it chains Ogg streams of different rates or channels; convert the parts separately")
    return _Chain(streams)


class OggReader(BlockReader):
    def __init__(self, file: StoredFile) -> None:
        self._streams = cached_index(file, _find_chain).streams
        codec = self._streams[0].codec
        super().__init__(file, codec.sample_rate, codec.channels, sum(stream.frames for stream in self._streams))
        if self._streams[-1].is_truncated:
            self._warn("truncated or unfinished: the Ogg stream has no last page")

    def _decode_block(self, block: Samples, start: int) -> None:
        origin = 0
        for stream in self._streams:
            low, high = max(start, origin), min(start + len(block), origin + stream.frames)
            if low < high:
                reached = low
                for position, piece in stream.pieces(self._file, low - origin, high - origin):
                    if reached < min(origin + position, high):
                        self._warn_of_damage(reached)
                    paste(block[low - start : high - start], low, piece, origin + position)
                    reached = max(reached, origin + position + len(piece))
                if reached < high:
                    self._warn_of_damage(reached)
            origin += stream.frames
