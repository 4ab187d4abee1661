"""An MP3's index, from counting its frames. Length headers are often missing, and wrong in cut or joined files."""

from array import array
from typing import NamedTuple

import numpy as np

from hydrobeam.audio.codec import CodecSettings
from hydrobeam.audio.mp3_frames import FrameKind, walk_frames
from hydrobeam.audio.packet_index import PacketIndex
from hydrobeam.audio.reader import NO_SAMPLES, UnreadableAudio
from hydrobeam.audio.stored_file import StoredFile

_DECODER_DELAY_FRAMES = 529
_TAGS = (b"TAG", b"ID3", b"APETAGEX", b"LYRICS")
_LENGTH_HEADERS = (b"Xing", b"Info", b"VBRI")
_MONO = 3
_MAX_TRAILING_BYTES = 4096


class _LengthHeader(NamedTuple):
    """A frame of no audio that describes the packets after it."""

    first_packet: int = 0
    packets: int = 0
    end_offset: int = 0
    delay_frames: int = 0
    padding_frames: int = 0


def index_mp3(file: StoredFile) -> PacketIndex:
    offsets, sizes = array("q"), array("i")
    lost_bytes: dict[int, int] = {}
    length_headers: list[_LengthHeader] = []
    kind: FrameKind | None = None
    channels, end = 1, 0
    for offset, size, this_kind, head in walk_frames(file):
        if this_kind != (kind := kind or this_kind):
            raise UnreadableAudio(
                f"it joins MPEG audio of two kinds (layer {kind.layer} at {kind.sample_rate} Hz, "
                f"layer {this_kind.layer} at {this_kind.sample_rate} Hz); convert the parts separately"
            )
        is_mono = head[3] >> 6 == _MONO
        tag_at = (21 if is_mono else 36) if kind.frames == 1152 else (13 if is_mono else 21)
        if head[tag_at : tag_at + 4] in _LENGTH_HEADERS or head[36:] == b"VBRI":
            length_headers.append(_parse_length_header(file.read(offset, size), tag_at, offset, len(offsets)))
        else:
            if offset != end and offsets and not file.read(end, 8).startswith(_TAGS):
                # The damage began somewhere in the frame before.
                lost_bytes[len(sizes) - 1] = offset - offsets[-1]
                sizes[-1] = 0
            offsets.append(offset)
            sizes.append(size)
            channels = channels if is_mono else 2
        end = offset + size
    if kind is None or not offsets:
        raise UnreadableAudio(NO_SAMPLES)

    opening = length_headers[0] if length_headers and length_headers[0].first_packet == 0 else _LengthHeader()
    closing = length_headers[-1] if length_headers else _LengthHeader()
    counts = np.ones(len(sizes), np.int64)
    if lost_bytes:
        known_packets = opening.packets if abs(opening.end_offset - end) <= 128 else 0
        counts[list(lost_bytes)] = _packets_lost(list(lost_bytes.values()), sizes, known_packets)
    starts = np.concatenate([[0], counts.cumsum()]) * kind.frames - opening.delay_frames
    missing = closing.packets - int(counts[closing.first_packet :].sum())
    frames = int(starts[-1]) - (closing.padding_frames if missing == 0 else 0)
    has_junk = file.size - end > _MAX_TRAILING_BYTES and not file.read(end, 8).startswith(_TAGS)
    return PacketIndex(
        CodecSettings(f"mp{kind.layer}float", kind.sample_rate, channels),
        np.asarray(offsets),
        np.asarray(sizes),
        starts,
        frames,
        # Encoders differ on whether the header's own frame counts.
        promised_frames=frames + missing * kind.frames - closing.padding_frames if missing > 1 else None,
        warnings=(f"the last {file.size - end:,} bytes are not audio",) if has_junk else (),
    )


def _packets_lost(gaps: list[int], sizes: "array[int]", known_packets: int) -> list[int]:
    """Frames carry no time, so a gap's length comes from the header's count or else from the mean frame size."""
    intact = len(sizes) - len(gaps)
    packet_bytes = sum(sizes) / intact
    if 0 < known_packets - intact <= sum(gaps) / 24:  # No frame is smaller.
        packet_bytes = sum(gaps) / (known_packets - intact)
    return [max(round(gap / packet_bytes), 1) for gap in gaps]


def _parse_length_header(frame: bytes, at: int, offset: int, first_packet: int) -> _LengthHeader:
    if frame[36:40] == b"VBRI":
        return _LengthHeader(first_packet, int.from_bytes(frame[50:54]), offset + int.from_bytes(frame[46:50]))
    flags = int.from_bytes(frame[at + 4 : at + 8])
    at += 8
    fields = []
    for bit, size in enumerate((4, 4, 100, 4)):  # Frame count, byte count, seek table, quality.
        present = size * (flags >> bit & 1)
        fields.append(int.from_bytes(frame[at : at + present]))
        at += present
    header = _LengthHeader(first_packet, fields[0], offset + fields[1])
    if frame[at : at + 4] not in (b"LAME", b"Lavf", b"Lavc"):
        return header
    delay, padding = divmod(int.from_bytes(frame[at + 21 : at + 24]), 1 << 12)
    return header._replace(
        delay_frames=delay + _DECODER_DELAY_FRAMES, padding_frames=max(padding - _DECODER_DELAY_FRAMES, 0)
    )
