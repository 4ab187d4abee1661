"""Take one recording through every step of a build."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hydrobeam import storage
from hydrobeam.audio import open_audio
from hydrobeam.catalog.types import Event, Recording
from hydrobeam.config.build import BuildSettings
from hydrobeam.errors import InputError
from hydrobeam.features.arrays import Floats
from hydrobeam.features.track import pick_channel
from hydrobeam.planning.selection import Cut, Run, Source
from hydrobeam.rendering import Renderer
from hydrobeam.reports.gallery import MAX_NOISE_TILES, noise_name, noisy_samples, synthetic_noise_renderer
from hydrobeam.reports.tiles import Example
from hydrobeam.scan.survey import Survey, survey

VIEW_SPLICES = 40  # of a longer recording, only a stretch this long is drawn
SPLICES_SHOWN = 6
ENVELOPE_COLUMNS = 1500


class Envelope(NamedTuple):
    seconds: NDArray[np.float64]
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Preview:
    settings: BuildSettings
    survey: Survey
    envelope: Envelope
    spans: list[tuple[float, float]]  # of every splice, in seconds
    chosen: int | None  # the splice that is shown under noise
    splices: list[Example]
    noisy: list[Example]

    @property
    def sounding(self) -> tuple[float, float]:
        """The seconds that trimming leaves."""
        start = self.survey.first_frame / self.survey.sample_rate
        return start, start + self.survey.seconds - self.survey.trimmed_seconds

    @property
    def notes(self) -> Iterator[str]:
        found, settings = self.survey, self.settings
        yield from (f"Warning: {warning}." for warning in found.warnings)
        top_hz = settings.top_hz
        if found.sample_rate / 2 < top_hz:
            yield f"The recording holds nothing above {found.sample_rate / 2:,g} Hz, so the bands above that are empty."
        elif found.sample_rate / 2 > 1.1 * top_hz:
            yield f"The recording reaches {found.sample_rate / 2:,g} Hz. What lies above {top_hz:,g} Hz is left out."
        if found.silent_splices:
            yield f"Splices of digital silence left out: {found.silent_splices:,}."
        if not self.spans:
            yield "With these settings the recording gives no splice, so a build would skip it."
        if "background" in settings.augment.colours:
            yield "Background noise comes from a dataset's own recordings, so it is not shown."


def preview(audio: str, settings: BuildSettings, at_seconds: float | None) -> Preview:
    location = storage.absolute(audio)
    if not storage.exists(location) or storage.is_folder(location):
        raise InputError(f"{audio} is {'a folder' if storage.exists(location) else 'not there'}. Name one recording")
    renderer = synthetic_noise_renderer(settings)
    name, rate = posixpath.basename(location), settings.audio.sample_rate
    found = survey(Recording(name, location, storage.size_bytes(location), (Event("any"),), group=name), settings)
    if found.refusal:
        raise InputError(f"{audio} cannot be read: {found.refusal}")
    if at_seconds is not None and not 0 <= at_seconds <= found.seconds:
        raise InputError(f"--at must lie within the recording, from 0 to {found.seconds:g} s, not {at_seconds:g}")

    spans = [(splice.span[0] / rate, splice.span[1] / rate) for splice in found.splices]
    centre = (spans[0][0] if spans else 0) if at_seconds is None else at_seconds
    length = min(VIEW_SPLICES * settings.splice.seconds, found.seconds)
    start = min(max(centre - length / 2, 0), found.seconds - length)
    envelope = _envelope(found, start, start + length)
    if not spans:
        return Preview(settings, found, envelope, spans, None, [], [])

    if at_seconds is None:
        centre = float(envelope.seconds[np.argmax(envelope.high - envelope.low)])
    chosen = min(range(len(spans)), key=lambda index: abs(sum(spans[index]) / 2 - centre))
    first = max(min(chosen - SPLICES_SHOWN // 2, len(spans) - SPLICES_SHOWN), 0)
    splices = [
        _variants(renderer, found, index, 1)[0]._replace(title=f"Splice {index + 1}")
        for index in range(first, min(first + SPLICES_SHOWN, len(spans)))
    ]
    noisy = _variants(renderer, found, chosen, min(len(renderer.settings.augment.variants), MAX_NOISE_TILES))
    return Preview(settings, found, envelope, spans, chosen, splices, noisy)


def _variants(renderer: Renderer, found: Survey, index: int, count: int) -> list[Example]:
    recording, cut = found.recording, Cut(found.splices[index].span, ())
    source = Source(
        recording.name, found.channel, recording.location, found.stamp, found.content_hash, found.peaks[found.channel]
    )
    window = next(renderer.decode(Run(source, recording.group, [cut]))).window
    mixes = [renderer.mix(source, cut, window, variant) for variant in range(count)]
    spectrograms = renderer.front_end.spectrograms(window, mixes, renderer.noise)
    return [
        Example(noise_name(*noise), spectrograms[variant], noisy_samples(renderer, source, cut, window, variant))
        for variant, noise in enumerate(renderer.settings.augment.variants[:count])
    ]


def _envelope(found: Survey, start_seconds: float, stop_seconds: float) -> Envelope:
    start, stop = (min(round(seconds * found.sample_rate), found.frames) for seconds in (start_seconds, stop_seconds))
    edges = np.linspace(start, stop, min(ENVELOPE_COLUMNS, stop - start) + 1).astype(np.int64)
    with open_audio(found.recording.location) as reader:
        columns = (pick_channel(reader.read(*span), found.channel) for span in pairwise(edges.tolist()))
        low, high = np.array([(column.min(), column.max()) for column in columns]).T
    return Envelope((edges[:-1] + edges[1:]) / 2 / found.sample_rate, low, high)
