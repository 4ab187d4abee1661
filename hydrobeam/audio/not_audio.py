"""Saying what a file is, when it is not audio that can be read."""

import re

from hydrobeam.audio.stored_file import StoredFile

_SIGNATURES = {
    rb"(?is)(\xef\xbb\xbf)?\s*(?=<).*<(!doctype html|html|head|body|script|title)": "a web page, not audio",
    rb"version https://git-lfs": "a Git LFS pointer, not audio; fetch the file with `git lfs pull`",
    rb"(\xef\xbb\xbf)?(#EXTM3U|\[playlist\]|ffconcat )": "a playlist, not audio",
    rb"\x00\x05\x16\x07": "a macOS companion file, not audio",
    rb"%PDF": "a PDF document, not audio",
    rb"PK\x03\x04|\x1f\x8b\x08|7z\xbc\xaf|Rar!": "a compressed archive, not audio",
    rb"(?s)\x89PNG|\xff\xd8\xff|GIF8|RIFF....WEBP": "a picture, not audio",
}
_CONTAINERS = {
    rb"(?s)....(ftyp|mdat|moov|wide)": "truncated or damaged: the MP4 file's index (its moov box) is missing or broken",
    rb"ID3": "no samples: no audio follows its ID3 tag",
    rb"RIF[FX]|RF64|BW64|riff|FORM|OggS|fLaC|caff|\.snd|wvpk|\x1aE\xdf\xa3": "damaged header, or an unknown encoding",
}
_TEXT = re.compile(rb"[\t\n\r\x20-\x7e\x80-\xf4]*\Z")
_NO_HEADER = "no header, so sample rate and encoding are unknown"


def foreign_content(head: bytes) -> str | None:
    return _first_match(_SIGNATURES, head)


def cause_of_refusal(file: StoredFile) -> str:
    """For a file that no reader recognises."""
    head = file.read(0, 4096)
    if cause := _first_match(_CONTAINERS, head):
        return cause
    if file.location.lower().endswith(".sud"):
        return "a compressed SoundTrap file; extract its WAV with the SoundTrap Host software"
    if file.location.lower().endswith((".raw", ".pcm")):
        return _NO_HEADER
    if _TEXT.match(head):
        return "text, not audio"
    if not head[:44].strip(b"\0"):
        return f"it begins with zeros: {_NO_HEADER}"
    return f"not a known audio format: {_NO_HEADER}"


def _first_match(causes: dict[bytes, str], head: bytes) -> str | None:
    return next((cause for pattern, cause in causes.items() if re.match(pattern, head)), None)
