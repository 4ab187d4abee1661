"""FFmpeg's decoders, a packet at a time."""

from typing import NamedTuple

import av
import numpy as np
from av.audio.plane import AudioPlane

from hydrobeam.audio.pcm import to_full_scale
from hydrobeam.audio.reader import Samples

_SAMPLE_TYPES = {"u8": "u1", "s16": "i2", "s32": "i4", "s64": "i8", "flt": "f4", "dbl": "f8"}


class CodecSettings(NamedTuple):
    name: str
    sample_rate: int
    channels: int
    extradata: bytes | None = None

    def new_decoder(self) -> av.AudioCodecContext:
        decoder = av.CodecContext.create(self.name, "r")
        assert isinstance(decoder, av.AudioCodecContext)
        decoder.sample_rate = self.sample_rate
        decoder.layout = f"{self.channels} channels"
        if self.extradata:
            decoder.extradata = self.extradata
        return prepared(decoder)


def prepared(decoder: av.AudioCodecContext) -> av.AudioCodecContext:
    """Check checksums, and leave encoder delay in place: a decoder that starts mid-file must not trim."""
    decoder.options = {"flags2": "+skip_manual", "err_detect": "crccheck+explode"}
    decoder.thread_count = 1
    return decoder


def decode_frames(decoder: av.AudioCodecContext, packet: bytes) -> list[av.AudioFrame] | None:
    """None if the packet is damaged."""
    if not packet:  # An empty packet would tell the decoder that the stream is over.
        return None
    # Copied, because decoders read past the end of a packet into padding that only FFmpeg's own buffers have.
    padded = av.Packet(len(packet))
    padded.update(packet)
    try:
        return decoder.decode(padded)
    except av.FFmpegError:
        return None


def decode_samples(decoder: av.AudioCodecContext, packet: bytes, codec: CodecSettings) -> Samples | None:
    """None if the packet is damaged or has another format than its stream. Mono is kept, to fill every channel."""
    frames = decode_frames(decoder, packet)
    if frames is None:
        return None
    pieces = []
    for frame in frames:
        channels = frame.layout.nb_channels
        if frame.sample_rate != codec.sample_rate or channels not in (1, codec.channels):
            return None
        pieces.append(_to_samples(frame, channels))
    if len(pieces) == 1:
        return pieces[0]
    empty = np.empty((0, codec.channels), np.float32)
    return np.concatenate([empty, *(np.broadcast_to(piece, (len(piece), codec.channels)) for piece in pieces)])


def _to_samples(frame: av.AudioFrame, channels: int) -> Samples:
    # Not frame.to_ndarray, which is slower and miscounts the planes of frames with eight channels or more.
    name = frame.format.name
    sample_type = _SAMPLE_TYPES[name.removesuffix("p")]
    if name.endswith("p") and channels > 1:
        values = np.empty((frame.samples, channels), sample_type)
        for channel in range(channels):
            values[:, channel] = np.frombuffer(memoryview(AudioPlane(frame, channel)), sample_type, frame.samples)
    else:
        plane = memoryview(AudioPlane(frame, 0))
        values = np.frombuffer(plane, sample_type, frame.samples * channels).reshape(-1, channels)
    return values if sample_type == "f4" else to_full_scale(values)
