"""From planned runs to examples."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hydrobeam import draws, storage
from hydrobeam.audio import open_audio
from hydrobeam.config.build import BuildSettings
from hydrobeam.dataset.record import Record
from hydrobeam.features.compression import to_float16
from hydrobeam.features.front_end import CLEAN, FrontEnd, Mix, Window
from hydrobeam.features.track import Track, rescale
from hydrobeam.planning.selection import Cut, Run, Source
from hydrobeam.scan.survey import changed_error


class Decoded(NamedTuple):
    cut: Cut
    window: Window
    native_sample_rate: int


class Renderer:
    """Safe to share between threads."""

    def __init__(self, settings: BuildSettings, classes: Sequence[str], backgrounds: Sequence[Run] = ()) -> None:
        self.settings = settings
        self.front_end = FrontEnd(settings)
        self._class_numbers = {label: number for number, label in enumerate(classes)}
        self._variants = settings.augment.variants
        windows = (decoded.window for run in backgrounds for decoded in self.decode(run))
        colours = [colour for colour in settings.augment.colours if settings.augment.factors]
        self.noise = self.front_end.noise_bank(colours, settings.seed, windows)

    def decode(self, run: Run) -> Iterator[Decoded]:
        source, start, stop = run.source, run.cuts[0].span[0], max(cut.span[1] for cut in run.cuts)
        try:
            with open_audio(source.location) as reader:
                samples = Track(reader, source.channel, self.settings.audio).read(start, stop)
                native_sample_rate = reader.sample_rate
        finally:
            # Whatever else went wrong, a change of the file is the cause to report.
            if storage.stamp(source.location) != source.stamp:
                raise changed_error(source.name)
        for cut in run.cuts:
            window = self.front_end.window(samples[cut.span[0] - start : cut.span[1] - start], source.peak)
            yield Decoded(cut, window, native_sample_rate)

    def mix(self, source: Source, cut: Cut, window: Window, variant: int) -> Mix:
        """A factor is the peak of the stretch of noise over the peak of the window, or of its recording."""
        colour_name, factor = self._variants[variant]
        if not factor:
            return CLEAN
        augment = self.settings.augment
        colour = augment.colours.index(colour_name)
        random_number = draws.draw(self.settings.seed, "noise", source.name, source.channel, cut.span[0], colour_name)
        offset = self.noise.offset(colour, random_number)
        signal_peak = window.peak if augment.relative_to == "window" else source.peak * window.gain
        return Mix(colour, offset, factor * signal_peak / self.noise.peak(colour, offset))

    def records(self, run: Run) -> Iterator[Record]:
        rate = self.settings.audio.sample_rate
        for cut, window, native_sample_rate in self.decode(run):
            mixes = [self.mix(run.source, cut, window, variant) for variant in cut.variants]
            spectrograms = to_float16(self.front_end.spectrograms(window, mixes, self.noise))
            labels = tuple(self._class_numbers[label] for label in cut.labels if label in self._class_numbers)
            for variant, spectrogram in zip(cut.variants, spectrograms, strict=True):
                colour, factor = self._variants[variant]
                yield Record(
                    spectrogram=spectrogram.tobytes(),
                    label=labels[0],
                    labels=labels,
                    recording=run.source.name,
                    group=run.group,
                    offset_microseconds=rescale(cut.span[0], rate, 1_000_000),
                    duration_microseconds=rescale(cut.span[1] - cut.span[0], rate, 1_000_000),
                    channel=run.source.channel,
                    noise_colour=colour,
                    noise_factor=factor,
                    native_sample_rate=native_sample_rate,
                )
