"""Recordings of any format as float samples."""

from hydrobeam.audio.formats import AUDIO_SUFFIXES, open_audio
from hydrobeam.audio.reader import AudioReader, Segment, UnreadableAudio

__all__ = ["AUDIO_SUFFIXES", "AudioReader", "Segment", "UnreadableAudio", "open_audio"]
