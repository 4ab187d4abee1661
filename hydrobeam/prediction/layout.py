"""What must be known of a recording before any window of it can be scored."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from hydrobeam.audio import Segment, UnreadableAudio
from hydrobeam.config.front_end import AudioSettings
from hydrobeam.features.track import MIX, Frames, first_live_channel
from hydrobeam.prediction.settings import PredictSettings
from hydrobeam.scan.levels import BLOCK_FRAMES, SUM, Levels, block_count, combine, measure, signals_of
from hydrobeam.scan.trimming import sounding_span
from hydrobeam.splicing.spans import Span

SHARE_BLOCKS = 64

# Measures the levels of each range of blocks, in order. It may use other threads.
Measure = Callable[[Sequence[range]], Iterable[Levels]]


class Layout(NamedTuple):
    sample_rate: int
    channels: int
    frames: int
    segments: tuple[Segment, ...]
    usable: Span  # frames, without what is skipped or trimmed
    channel: int
    peak: float | None  # of the whole recording, if the front end needs it


def first_frame(source: Frames, settings: PredictSettings) -> int:
    return round(settings.skip_seconds * source.sample_rate)


def levels_of(source: Frames, blocks: range, settings: PredictSettings) -> Levels:
    signals = signals_of(source, mix=settings.channel == "mix")
    return measure(source, blocks, signals, BLOCK_FRAMES, first_frame(source, settings))


def fixed_channel(channels: int, settings: PredictSettings) -> int | None:
    """The channel to listen to, or None if that depends on the channels' levels."""
    if isinstance(settings.channel, int):
        if settings.channel > channels:
            raise UnreadableAudio(f"channel {settings.channel} was asked for, but it has only {channels}")
        return settings.channel
    return 1 if channels == 1 else MIX if settings.channel == "mix" else None


def lay_out(
    source: Frames,
    segments: tuple[Segment, ...],
    audio: AudioSettings,
    settings: PredictSettings,
    measure_shares: Measure | None = None,
) -> Layout:
    """Reads the whole recording only if the choice of channel, the normalisation or trimming depends on it."""
    usable, channel, peak = (
        (first_frame(source, settings), source.frames),
        fixed_channel(source.channels, settings),
        None,
    )
    if usable[0] >= usable[1]:
        raise UnreadableAudio(f"it is no longer than the {settings.skip_seconds:g} s that are skipped")
    # Trimming depends on the loudest moment, so it is kept out of detection.
    trim_db = audio.trim_db if settings.per == "file" else None
    if channel is None or trim_db is not None or audio.normalise == "recording":
        blocks = range(block_count(source))
        shares = [blocks[start : start + SHARE_BLOCKS] for start in blocks[::SHARE_BLOCKS]]
        levels = combine(
            list(measure_shares(shares)) if measure_shares and shares[1:] else [levels_of(source, blocks, settings)]
        )
        if channel is None:
            channel = first_live_channel([levels.variance(signal) for signal in range(source.channels)])
        signal = levels.channels.index(channel)
        centre = levels.average(signal, SUM) if audio.remove_dc else 0.0
        peak = float(levels.block_peaks(signal, centre).max())
        if trim_db is not None:
            usable = sounding_span(source, usable, levels, signal, centre, trim_db)
    return Layout(source.sample_rate, source.channels, source.frames, segments, usable, channel, peak)
