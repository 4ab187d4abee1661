"""Telling audio from what a site sends in its place. No decoder is run on a download."""

import re
from pathlib import Path

HEAD_BYTES = 16
# The better format for one sound comes first.
SUFFIXES = (".wav", ".flac", ".aiff", ".aif", ".au", ".ogg", ".oga", ".opus", ".m4a", ".mp3")
_SIGNATURES = {
    ".wav": rb"(RIFF|RIFX|RF64)....WAVE",
    ".flac": rb"fLaC",
    ".aiff": rb"FORM....AIF[FC]",
    ".au": rb"\.snd",
    ".ogg": rb"OggS",
    ".m4a": rb"....ftyp",
    ".mp3": rb"ID3|\xff[\xe2\xe3\xf2-\xf5\xfa-\xfd]",
}


def suffix_for(head: bytes) -> str | None:
    """The suffix that suits a file's first bytes, or None if they are not audio."""
    return next((suffix for suffix, mark in _SIGNATURES.items() if re.match(mark, head, re.DOTALL)), None)


def suffix_of_file(path: Path) -> str | None:
    with path.open("rb") as file:
        return suffix_for(file.read(HEAD_BYTES))
