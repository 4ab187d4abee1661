"""Choosing a reader from a file's content."""

from hydrobeam.audio.aiff import read_aiff_header
from hydrobeam.audio.flac_frames import FlacLayout
from hydrobeam.audio.mp3_frames import id3_size
from hydrobeam.audio.not_audio import foreign_content
from hydrobeam.audio.pcm_reader import PcmReader, true_data_bytes
from hydrobeam.audio.reader import AudioReader, UnreadableAudio
from hydrobeam.audio.stored_file import Cursor, StoredFile
from hydrobeam.audio.wav import WAV_SIGNATURES, read_wav_header

AUDIO_SUFFIXES = frozenset(
    {
        *(".wav", ".wave", ".bwf", ".rf64", ".bw64", ".w64", ".aif", ".aiff", ".aifc", ".au", ".snd", ".caf"),
        *(".flac", ".wv", ".ape", ".tta"),
        *(".mp3", ".mp2", ".ogg", ".oga", ".opus", ".m4a", ".aac", ".ac3", ".wma", ".amr", ".mka", ".weba"),
        *(".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".wmv", ".ogv", ".flv", ".mpg", ".mpeg"),
        *(".mts", ".m2ts", ".ts", ".mxf"),
        *(".raw", ".pcm", ".sud"),  # Listed so that they are refused with their cause, not passed over.
    }
)


def open_audio(location: str) -> AudioReader:
    """Raises UnreadableAudio for what the file holds, and OSError if storage fails."""
    file = StoredFile(location)
    try:
        return _reader_for(file)
    except BaseException:
        file.close()
        raise


def _reader_for(file: StoredFile) -> AudioReader:
    # The readers of compressed formats are imported on demand: their libraries are slow to load.
    head = file.read(0, 1024)
    if not head:
        raise UnreadableAudio("empty file")
    cursor = Cursor(file, head)
    header = None
    if head.startswith(WAV_SIGNATURES) and (head[8:12] == b"WAVE" or head[24:28] == b"wave"):
        header = read_wav_header(cursor)
    elif head.startswith(b"FORM") and head[8:11] == b"AIF":
        header = read_aiff_header(cursor)
    if header and header.encoding:
        return PcmReader(file, header, header.encoding, cursor.position)

    audio_offset = id3_size(head)
    if file.read(audio_offset, 4) == b"fLaC":
        from hydrobeam.audio.flac_reader import LIBSNDFILE_FLAC_BITS, FlacReader

        layout = FlacLayout(file, audio_offset)
        if layout.bits in LIBSNDFILE_FLAC_BITS:
            return FlacReader(file, layout)
    if cause := foreign_content(head):
        raise UnreadableAudio(cause)

    from hydrobeam.audio.ffmpeg_formats import ffmpeg_reader_for

    is_unfinished = bool(header and header.data_bytes not in (None, true_data_bytes(file, header, cursor.position)))
    return ffmpeg_reader_for(file, audio_offset, is_unfinished)
