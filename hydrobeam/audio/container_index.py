"""An index of whatever FFmpeg can demux: M4A, video files, WavPack, compressed WAV and the rest."""

import struct
from array import array
from dataclasses import replace

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from hydrobeam.audio.codec import CodecSettings, decode_frames, prepared
from hydrobeam.audio.container import open_stream
from hydrobeam.audio.packet_index import PacketIndex, Spool
from hydrobeam.audio.reader import UnreadableAudio, check_limits
from hydrobeam.audio.stored_file import StoredFile

_SELF_DESCRIBED = ("aac", "ac3", "alac", "flac", "mp2", "mp3", "opus", "vorbis", "pcm_s", "pcm_f", "pcm_u")
# Every packet of these decodes to as many frames as the first, so indexing need not decode the rest.
_FIXED_PACKETS = ("aac", "ac3", "mp3float")
_GUESSED_DURATIONS = ("aac", "ac3", "amr", "eac3", "mpeg", "mpegts", "wav")
_MAX_GAP_SECONDS = 3600
_DURATION_TOLERANCE_SECONDS = 0.25


def index_container(file: StoredFile, ignore_length: bool = False) -> PacketIndex:
    with open_stream(file, ignore_length) as (container, stream):
        packets = _PacketList(file, stream)
        warnings = []
        if len(container.streams.audio) > 1:
            warnings.append(f"only the first of its {len(container.streams.audio)} audio tracks is read")
        try:
            for packet in container.demux(stream):
                if packet.size:
                    packets.add(packet)
        except av.FFmpegError:
            warnings.append("truncated or damaged: the file cannot be read to its end")
        index = packets.to_index()
        promised = round(_promised_seconds(container, stream) * index.codec.sample_rate)
        is_short = promised - index.frames > _DURATION_TOLERANCE_SECONDS * index.codec.sample_rate
        return replace(index, warnings=tuple(warnings), promised_frames=promised if is_short else None)


def index_unfinished_wav(file: StoredFile) -> PacketIndex:
    index = index_container(file, ignore_length=True)
    return replace(index, warnings=("truncated or unfinished: the header and the file's size disagree",))


def _promised_seconds(container: InputContainer, stream: av.AudioStream) -> float:
    if container.format.name in _GUESSED_DURATIONS:
        return 0
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    # The container's own duration may be that of a longer video, and counts from time zero.
    return (
        ((container.duration or 0) - (container.start_time or 0)) / av.time_base if len(container.streams) == 1 else 0
    )


def _open_decoder(file: StoredFile) -> av.AudioCodecContext:
    with open_stream(file) as (_, stream):
        return prepared(stream.codec_context)


class _PacketList:
    def __init__(self, file: StoredFile, stream: av.AudioStream) -> None:
        self._file = file
        self._decoder = prepared(stream.codec_context)
        self._name, self._extradata = self._decoder.codec.name, self._decoder.extradata
        self._tick_seconds = float(stream.time_base or 0)
        self._spool = Spool()
        self._offsets, self._sizes, self._counts, self._seconds = array("q"), array("i"), array("i"), array("d")
        self._codec: CodecSettings | None = None
        self._fixed_count = self._delay_frames = self._padding_frames = 0

    def add(self, packet: "av.Packet[av.AudioStream]") -> None:
        content, offset = bytes(packet), packet.pos
        if offset is None or offset < 0 or self._spool.size or self._file.read(offset, len(content)) != content:
            offset = self._file.size + self._spool.size
            self._spool.add(content)
        skipped = padding = 0
        if packet.has_sidedata("skip_samples"):
            skipped, padding = struct.unpack_from("<II", bytes(packet.get_sidedata("skip_samples")))
        self._padding_frames = self._padding_frames + padding if padding else 0
        count = self._count_frames(content) if packet.is_corrupt or not self._fixed_count else self._fixed_count
        if not self._offsets:
            self._delay_frames = skipped or self._decoder.delay
        self._offsets.append(offset)
        self._sizes.append(0 if count is None else len(content))
        self._counts.append(-1 if count is None else count)
        self._seconds.append(np.nan if packet.pts is None else packet.pts * self._tick_seconds)

    def _count_frames(self, content: bytes) -> int | None:
        frames = decode_frames(self._decoder, content)
        if not frames:
            return None if frames is None else 0
        if self._codec is None:
            self._codec = CodecSettings(
                self._name, frames[0].sample_rate, frames[0].layout.nb_channels, self._extradata
            )
            check_limits(self._codec.sample_rate, self._codec.channels)
            if self._name in _FIXED_PACKETS and self._extradata:
                self._fixed_count = frames[0].samples
        if frames[0].sample_rate != self._codec.sample_rate:
            return None
        return sum(frame.samples for frame in frames)

    def to_index(self) -> PacketIndex:
        if self._codec is None:
            raise UnreadableAudio("no samples: none of its audio decodes" if self._offsets else "no samples")
        counts = np.array(self._counts, np.int64)
        kept = int(np.flatnonzero(counts > 0).max(initial=-1)) + 1
        counts, offsets, sizes = counts[:kept], np.asarray(self._offsets)[:kept], np.asarray(self._sizes)[:kept]
        times = np.asarray(self._seconds)[:kept] * self._codec.sample_rate
        _fill_in_counts(counts, times)
        gaps = _gaps_before(counts, times, self._codec.sample_rate)
        after = np.flatnonzero(gaps)
        starts = np.concatenate([[0], np.insert(counts, after, gaps[after]).cumsum()]) - self._delay_frames
        return PacketIndex(
            self._codec,
            np.insert(offsets, after, offsets[after]),
            np.insert(sizes, after, 0),
            starts,
            int(starts[-1]) - self._padding_frames,
            spool=self._spool,
            open_decoder=None if self._name.startswith(_SELF_DESCRIBED) else _open_decoder,
        )


def _fill_in_counts(counts: NDArray[np.int64], times: NDArray[np.float64]) -> None:
    """A packet that does not decode lasts until the next one's timestamp, or else as long as is usual."""
    damaged = np.flatnonzero(counts < 0)
    if damaged.size:
        usual, longest = np.median(counts[counts > 0]), counts.max()
        steps = times[damaged + 1] - times[damaged]
        counts[damaged] = np.where(
            (steps > 0) & (steps <= longest) & (abs(steps - usual) > usual / 8), steps.round(), usual
        )


def _gaps_before(counts: NDArray[np.int64], times: NDArray[np.float64], sample_rate: int) -> NDArray[np.int64]:
    """The frames that are missing before each packet, going by timestamps, which are rounded and may be damaged."""
    gaps = np.zeros_like(counts)
    timed = np.flatnonzero(~np.isnan(times) & (counts > 0))
    if timed.size:
        lag = times[timed] - (counts.cumsum() - counts)[timed]
        # Only a lag that lasts to the end of the file is a gap.
        lag = np.minimum.accumulate(np.maximum(lag - lag[0], 0)[::-1])[::-1]
        jumps = np.diff(lag, prepend=0)
        tolerance = max(0.01 * sample_rate, 0.75 * counts.max())
        is_gap = (jumps > tolerance) & (jumps < _MAX_GAP_SECONDS * sample_rate)
        gaps[timed[is_gap]] = jumps[is_gap].round()
    return gaps
