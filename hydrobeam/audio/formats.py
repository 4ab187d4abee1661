"""Choosing a reader from a file's content."""

from hydrobeam.audio.pcm_reader import PcmReader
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
    head = file.read(0, 16)
    if head.startswith(WAV_SIGNATURES):
        cursor = Cursor(file)
        header = read_wav_header(cursor)
        if header.encoding:
            return PcmReader(file, header, header.encoding, cursor.position)
    if head.startswith(b"fLaC"):
        from hydrobeam.audio.flac_frames import FlacLayout
        from hydrobeam.audio.flac_reader import FlacReader

        return FlacReader(file, FlacLayout(file, 0))
    raise UnreadableAudio("not a known audio format" if head else "empty file")
