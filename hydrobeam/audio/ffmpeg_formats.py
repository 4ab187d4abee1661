"""Choosing among the readers that decode with FFmpeg."""

from hydrobeam.audio.container import UnknownFormat
from hydrobeam.audio.container_index import index_container, index_unfinished_wav
from hydrobeam.audio.index_cache import cached_index
from hydrobeam.audio.mp3 import index_mp3
from hydrobeam.audio.mp3_frames import begins_with_frames, holds_frames
from hydrobeam.audio.not_audio import cause_of_refusal
from hydrobeam.audio.ogg_reader import OggReader, holds_only_vorbis_or_opus
from hydrobeam.audio.packet_index import IndexedReader
from hydrobeam.audio.reader import AudioReader, UnreadableAudio
from hydrobeam.audio.stored_file import StoredFile


def ffmpeg_reader_for(file: StoredFile, audio_offset: int, is_unfinished_wav: bool) -> AudioReader:
    """`audio_offset` is where any leading ID3 tag ends."""
    if file.read(0, 4) == b"OggS" and holds_only_vorbis_or_opus(file):
        return OggReader(file)
    if not begins_with_frames(file, audio_offset):
        try:
            return IndexedReader(
                file, cached_index(file, index_unfinished_wav if is_unfinished_wav else index_container)
            )
        except UnknownFormat:
            if not holds_frames(file, audio_offset):
                raise UnreadableAudio(cause_of_refusal(file)) from None
    return IndexedReader(file, cached_index(file, index_mp3))
