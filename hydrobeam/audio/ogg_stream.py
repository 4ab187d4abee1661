"""One Vorbis or Opus stream in an Ogg file, whose pages say where in time they stop."""

from collections.abc import Iterator
from functools import partial
from typing import Self

import numpy as np

from hydrobeam.audio.block_reader import RUN_IN_FRAMES
from hydrobeam.audio.codec import CodecSettings, decode_samples
from hydrobeam.audio.landmarks import bracket, last_landmark
from hydrobeam.audio.ogg_pages import Page, intact_pages, packets_by_page
from hydrobeam.audio.reader import Samples, UnreadableAudio, check_limits
from hydrobeam.audio.stored_file import StoredFile

_VORBIS, _OPUS = b"\1vorbis", b"OpusHead"
_OPUS_RATE = 48_000
_MAX_FRAMES_PER_BYTE = 8192


def is_vorbis_or_opus(beginning: Page) -> bool:
    return beginning.begins_stream and beginning.body.startswith((_VORBIS, _OPUS))


class OggStream:
    """Holds no file, so that threads can share it."""

    def __init__(self, codec: CodecSettings, delay_frames: int, first: Page, last: Page, audio_offset: int) -> None:
        self.codec = codec
        self._first, self._last, self._audio_offset = first, last, audio_offset
        self._origin = delay_frames
        self.is_truncated = not last.ends_stream

    @property
    def frames(self) -> int:
        return max(self._last.stop_frame - self._origin, 0)

    @classmethod
    def find(cls, file: StoredFile, beginning: Page, stop: int) -> Self | None:
        """The stream that `beginning` opens, as far as byte `stop`. None if it has no audio."""
        timed_pages = partial(_timed_pages_of, file, beginning.serial)
        codec, delay_frames, last_header = _read_headers(_pages_of(file, beginning.serial, beginning.offset, stop))
        first = next(timed_pages(last_header.end, stop), None)
        last = last_landmark(timed_pages, last_header.end, stop, 1 << 14)
        if first is None or last is None:
            return None
        stream = cls(codec, delay_frames, first, last, last_header.end)
        # A capture of a broadcast starts at the broadcast's own time; a file that lost its first page does not.
        if first.offset == last_header.end or first.number == last_header.number + 1:
            stream._origin += max(next(stream._decode_pages(file, last_header.end), (0, None))[0], 0)
        if stream.frames > (stop - beginning.offset) * _MAX_FRAMES_PER_BYTE:
            raise UnreadableAudio("damaged: its Ogg pages give impossible times")
        return stream

    def pieces(self, file: StoredFile, start: int, stop: int) -> Iterator[tuple[int, Samples]]:
        """Decoded stretches and their first frames, from before `start` until `stop` is passed."""
        timed_pages = partial(_timed_pages_of, file, self._first.serial)
        run_in = start + self._origin - RUN_IN_FRAMES
        before, after = bracket(timed_pages, self._first, self._last, run_in)
        for page in timed_pages(before.end, after.offset):
            if page.stop_frame > run_in:
                break
            before = page
        offset = self._audio_offset if before == self._first else before.offset
        for position, piece in self._decode_pages(file, offset):
            yield position - self._origin, piece
            if position + len(piece) >= stop + self._origin:
                return

    def _decode_pages(self, file: StoredFile, offset: int) -> Iterator[tuple[int, Samples]]:
        decoder, reached = self.codec.new_decoder(), None
        pages = _pages_of(file, self._first.serial, offset, self._last.offset + 1)
        is_new = True
        for page, packets, follows in packets_by_page(pages):
            if not follows and not is_new:
                decoder, reached, is_new = self.codec.new_decoder(), None, True
            decoded = [decode_samples(decoder, packet, self.codec) for packet in packets]
            if is_new and decoded and self.codec.name == "vorbis":
                del decoded[0]  # It has nothing to overlap with, and counts for no time.
            is_new = is_new and not packets
            pieces = [piece for piece in decoded if piece is not None and piece.shape[1] == self.codec.channels]
            if page.stop_frame < 0:
                continue
            if pieces and len(pieces) == len(decoded):
                samples = np.concatenate(pieces)
                position = page.stop_frame - len(samples)
                if page.ends_stream:  # The last page's time cuts off padding, so it says nothing of its start.
                    position = reached if reached is not None else max(position, 0)
                yield position, samples[: max(page.stop_frame - position, 0)]
            reached = page.stop_frame


def _pages_of(file: StoredFile, serial: int, start: int, stop: int) -> Iterator[Page]:
    return (page for page in intact_pages(file, start, stop) if page.serial == serial)


def _timed_pages_of(file: StoredFile, serial: int, start: int, stop: int) -> Iterator[Page]:
    return (page for page in _pages_of(file, serial, start, stop) if page.stop_frame >= 0)


def _read_headers(pages: Iterator[Page]) -> tuple[CodecSettings, int, Page]:
    """The codec, its delay in frames, and the page on which the headers end."""
    headers: list[bytes] = []
    for page, packets, follows in packets_by_page(pages):
        if headers and not follows:
            break
        headers += packets
        if len(headers) >= 2 and headers[0].startswith(_OPUS) and len(headers[0]) >= 19:
            codec = CodecSettings("opus", _OPUS_RATE, headers[0][9], headers[0])
            check_limits(codec.sample_rate, codec.channels)
            return codec, int.from_bytes(headers[0][10:12], "little"), page
        if len(headers) >= 3:
            if len(headers[0]) != 30:
                break
            # FFmpeg wants the three headers laced together. The second, the comments, can be left empty.
            extradata = b"\2\x1e\0" + headers[0] + headers[2]
            codec = CodecSettings("vorbis", int.from_bytes(headers[0][12:16], "little"), headers[0][11], extradata)
            check_limits(codec.sample_rate, codec.channels)
            return codec, 0, page
    raise UnreadableAudio("damaged header: the Ogg stream's first pages are missing")
