"""FFmpeg's demuxers, confined to the one file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import av
from av.container import InputContainer
from av.stream import Discard

from hydrobeam.audio.reader import UnreadableAudio
from hydrobeam.audio.stored_file import Cursor, StoredFile

# None of these is a playlist, and with no protocol allowed a reference to another file cannot be opened either.
_DEMUXERS = "aac,ac3,aiff,amr,ape,asf,au,avi,caf,eac3,flac,flv,matroska,mov,mpeg,mpegts,mxf,ogg,tta,w64,wav,wv"
_OPTIONS = {"format_whitelist": _DEMUXERS, "protocol_whitelist": "none"}


class UnknownFormat(UnreadableAudio):
    """No demuxer could open the file."""


class _Callbacks(Cursor):
    """The file as FFmpeg sees it. A storage error looks like the end of the file, and is kept to be raised later."""

    error: OSError | None = None

    def read(self, count: int, /) -> bytes:
        try:
            return b"" if self.error else super().read(count)
        except OSError as error:
            self.error = error
            return b""

    def seek(self, offset: int, whence: int) -> int:
        position = offset + {os.SEEK_CUR: self.position, os.SEEK_END: self.file.size}.get(whence, 0)
        if not 0 <= position < 1 << 62:
            return -1
        self.position = position
        return position

    def tell(self) -> int:
        return self.position


@contextmanager
def open_stream(file: StoredFile, ignore_length: bool = False) -> Iterator[tuple[InputContainer, av.AudioStream]]:
    """The container and its first audio stream. `ignore_length` reads a WAV to the end, whatever its header says."""
    callbacks = _Callbacks(file)
    options = _OPTIONS | ({"ignore_length": "1"} if ignore_length else {})
    try:
        try:
            container = av.open(callbacks, "r", container_options=options, metadata_errors="replace")
        except av.FFmpegError as error:
            raise UnknownFormat(error.strerror) from error
        with container:
            if not container.streams.audio:
                raise UnreadableAudio("no audio stream")
            stream = container.streams.audio[0]
            if stream.codec_context is None:
                raise UnreadableAudio("its audio is in an encoding that cannot be decoded")
            for other in container.streams:
                if other is not stream:
                    other.discard = Discard.all
            yield container, stream
    finally:
        if callbacks.error:
            raise callbacks.error
