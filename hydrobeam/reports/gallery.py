"""A dataset's examples as tiles: from the shards where they are found, and else from the source audio."""

from collections.abc import Sequence

from hydrobeam.config.build import BuildSettings
from hydrobeam.dataset.ledger import LedgerRow
from hydrobeam.features.arrays import Floats
from hydrobeam.features.front_end import Window
from hydrobeam.planning.selection import Cut, Source
from hydrobeam.rendering import Renderer
from hydrobeam.reports.sampling import Found, Place, Shards
from hydrobeam.reports.sources import MICROSECONDS, Listening, Sources
from hydrobeam.reports.tiles import MAX_TILES, Example, Tile, Tiles

PER_CLASS = 6
MAX_NOISE_TILES = 30
MAX_CLASSES = MAX_TILES - MAX_NOISE_TILES


def noise_name(colour: str, factor: float) -> str:
    return f"{colour} noise at {factor:g}" if factor else "clean"


def synthetic_noise_renderer(settings: BuildSettings) -> Renderer:
    """Without the colour `background`, which takes a whole dataset to make. The others are as in a build."""
    colours = tuple(colour for colour in settings.augment.colours if colour != "background")
    augment = settings.augment.model_copy(update={"colours": colours})
    return Renderer(settings.model_copy(update={"augment": augment}), ())


def noisy_samples(renderer: Renderer, source: Source, cut: Cut, window: Window, variant: int) -> Floats:
    """The mix in time whose spectrogram the build stores."""
    mix = renderer.mix(source, cut, window, variant)
    if not mix.gain:
        return window.samples
    stretch = renderer.noise.stretch(mix.colour, mix.offset)
    return window.samples + mix.gain * stretch


class Gallery:
    def __init__(self, shards: Shards, rows: Sequence[LedgerRow], listening: Listening) -> None:
        self.shards, self.settings = shards, shards.info.config
        self.sources = Sources(shards.folder, rows, self.settings, listening)
        self.tiles = Tiles(self.settings)

    def tile(self, title: str, details: list[str], place: Place, found: Found | None) -> Tile | None:
        window = self.sources.window(place)
        spectrogram = self.shards.spectrogram(found) if found else None
        if spectrogram is None and window is not None:
            spectrogram = self.sources.front_end.spectrograms(window)[0]
        if spectrogram is None:
            return None
        heard = window.samples if window is not None and self.sources.listening.embed else None
        return self.tiles.make(Example(title, spectrogram, heard), [*details, self._whereabouts(place)])

    def _whereabouts(self, place: Place) -> str:
        row, seconds = self.sources.rows.get(place.recording), place.duration_microseconds / MICROSECONDS
        parts = [f"from {place.offset_microseconds / MICROSECONDS:,.1f} s"]
        if seconds < 0.99 * self.settings.splice.seconds:
            parts.append(f"{seconds:.2g} s {'looped' if self.settings.splice.short == 'repeat' else 'padded'}")
        if row and row.channels > 1:
            parts.append(f"channel {place.channel or 'mix'}")
        if row:
            parts.append(f"{row.sample_rate / 1000:g} kHz file")
        return " · ".join(parts)

    def by_class(self) -> dict[str, list[Tile]]:
        classes = self.shards.info.classes[:MAX_CLASSES]
        examples = self.shards.of_classes(classes, min(MAX_CLASSES // len(classes), PER_CLASS))
        return {label: list(filter(None, map(self._example, examples[label]))) for label in classes}

    def _example(self, found: Found) -> Tile | None:
        record = found.record
        details = [found.shard.split + (f" · {record.group}" if record.group != record.recording else "")]
        if record.noise_factor:
            details.append(f"{noise_name(record.noise_colour, record.noise_factor)}; the sound is clean")
        within_class = record.recording.removeprefix(f"{self.shards.info.classes[record.label]}/")
        return self.tile(within_class, details, found.place, found)

    def under_noise(self) -> tuple[str, list[Tile]]:
        """The name of a recording, and one of its splices as stored under each noise."""
        copies = self.shards.noisy_copies()[:MAX_NOISE_TILES] if len(self.settings.augment.variants) > 1 else []
        if len(copies) < 2:
            return "", []
        sounds, examples = self._mixes(copies[0].place), []
        for found in copies:
            name = noise_name(*self.settings.augment.variants[self.shards.variant_of(found)])
            if (spectrogram := self.shards.spectrogram(found)) is not None:
                examples.append(Example(name, spectrogram, sounds.get(name)))
        return copies[0].record.recording, self.tiles.comparable(examples)

    def _mixes(self, place: Place) -> dict[str, Floats]:
        """By name, those that can be mixed again from this splice alone."""
        window = self.sources.window(place) if self.sources.listening.embed else None
        if window is None:
            return {}
        if self.settings.augment.relative_to == "recording":
            return {noise_name("none", 0): window.samples}
        renderer, cut = synthetic_noise_renderer(self.settings), Cut(self.sources.span(place), ())
        source = Source(place.recording, place.channel, location="", stamp="", content="", peak=0)
        return {
            noise_name(*noise): noisy_samples(renderer, source, cut, window, variant)
            for variant, noise in enumerate(renderer.settings.augment.variants)
        }
