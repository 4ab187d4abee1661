"""A preview as a page with sound, or as one picture."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hydrobeam.config.build import BuildSettings
from hydrobeam.dataset.card import method
from hydrobeam.features.filter_bank import design
from hydrobeam.reports import drawing
from hydrobeam.reports.axes import frequency_ticks, time_ticks
from hydrobeam.reports.drawing import ACCENT, CONTRAST, GREY, PALE
from hydrobeam.reports.page import data_uri, render, short
from hydrobeam.reports.preview import Preview
from hydrobeam.reports.tiles import COLOUR_MAP, Example, Tiles, colour_range

WIDTH_INCHES = 9.0
PICTURE_COLUMNS = 7
WAVE_COLUMNS = 300


def _draw_recording(axes: Axes, preview: Preview) -> None:
    """The waveform, with what is trimmed in grey, over a bar for each splice."""
    (seconds, low, high), (start, stop) = preview.envelope, preview.sounding
    half_column = (seconds[1] - seconds[0]) / 2 if len(seconds) > 1 else seconds[0]
    left, right = seconds[0] - half_column, seconds[-1] + half_column
    reach = float(max(-low.min(), high.max())) or 1.0
    axes.fill_between(seconds, low, high, color=ACCENT, linewidth=0.4)
    for first, last in ((0, start), (stop, preview.survey.seconds)):
        if last - first > 1e-6:
            axes.axvspan(first, last, color=GREY, alpha=0.3, linewidth=0)
    for index, (first, last) in enumerate(preview.spans):
        if first < right and last > left:
            colour, bottom = CONTRAST if index == preview.chosen else PALE, -reach * (1.3 + 0.22 * (index % 2))
            axes.barh(bottom, last - first, 0.2 * reach, first, color=colour, edgecolor="white", linewidth=0.5)
            if preview.settings.splice.overlap <= 0.5:
                ink = "white" if index == preview.chosen else "black"
                middle = (first + last) / 2
                axes.text(
                    middle, bottom, str(index + 1), ha="center", va="center_baseline", color=ink, size=6, clip_on=True
                )
    axes.set(xlim=(left, right), ylim=(-1.7 * reach, 1.1 * reach), xlabel="Seconds", ylabel="Amplitude")
    axes.set_yticks([-reach, 0, reach], [f"{-reach:.2g}", "0", f"{reach:.2g}"])
    axes.ticklabel_format(axis="x", useOffset=False)


def _draw_waves(row: list[Axes], examples: list[Example]) -> None:
    waves = [np.asarray(example.samples) for example in examples]
    reach, length = float(np.abs(waves).max()), len(waves[0])
    starts = np.linspace(0, length, min(WAVE_COLUMNS, length), False, dtype=int)
    for axes, example, wave in zip(row, examples, waves, strict=True):
        low, high = np.minimum.reduceat(wave, starts), np.maximum.reduceat(wave, starts)
        axes.fill_between(starts, low, high, color=ACCENT, linewidth=0.3)
        axes.set(xlim=(0, length), ylim=(-reach, reach), title=example.title)
        axes.set_axis_off()


def _draw_spectrograms(row: list[Axes], examples: list[Example], settings: BuildSettings, channel: int) -> None:
    pictures = np.array([example.spectrogram[:, :, channel] for example in examples])
    (low, high), scale = colour_range(pictures), settings.spectrogram.scales[channel]
    for axes, picture in zip(row, pictures, strict=True):
        axes.imshow(picture, COLOUR_MAP, vmin=low, vmax=high, origin="lower", extent=(0, 1, 0, 1), aspect="auto")
        axes.set_xticks(*zip(*time_ticks(settings), strict=True), fontsize=6)
        axes.set_yticks([])
    row[0].set_yticks(*zip(*frequency_ticks(settings, scale), strict=True), fontsize=6)
    row[0].set_ylabel(scale)


def preview_picture(preview: Preview, kind: str) -> bytes:
    examples, channels = preview.noisy[:PICTURE_COLUMNS], preview.settings.shape[2]
    heights = [2.0, 0.8, *[1.5] * channels] if examples else [2.0]
    with drawing.style():
        figure = Figure((WIDTH_INCHES, sum(heights) + 0.3), layout="constrained")
        grid = figure.add_gridspec(len(heights), max(len(examples), 4), height_ratios=heights)
        _draw_recording(top := figure.add_subplot(grid[0, :]), preview)
        trimmed = ", trimmed where grey," if preview.survey.trimmed_seconds else ""
        top.set_title(f"{short(preview.survey.recording.name)}{trimmed} and its splices")
        if examples:
            waves, *rows = (
                [figure.add_subplot(grid[row, column]) for column in range(len(examples))]
                for row in range(1, len(heights))
            )
            _draw_waves(waves, examples)
            for channel, row in enumerate(rows):
                _draw_spectrograms(row, examples, preview.settings, channel)
        return drawing.saved(figure, kind, dpi=200)


def preview_page(preview: Preview) -> bytes:
    settings, scales = preview.settings, preview.settings.spectrogram.scales
    tiles = Tiles(settings, most=len(preview.splices) + len(preview.noisy) + len(scales))
    with drawing.style():
        recording = Figure((WIDTH_INCHES, 2.2), layout="constrained")
        _draw_recording(recording.add_subplot(), preview)
        drawings = {"recording": recording}
        if len(examples := preview.noisy[:PICTURE_COLUMNS]) > 1:
            drawings["waves"] = Figure((WIDTH_INCHES, 1.0), layout="constrained")
            _draw_waves(list(drawings["waves"].subplots(1, len(examples))), examples)
        pictures = {name: data_uri("image/svg+xml", drawing.saved(figure, "svg")) for name, figure in drawings.items()}
    return render(
        "preview.html",
        name=preview.survey.recording.name,
        preview=preview,
        notes=list(preview.notes),
        method=list(method(settings)),
        layout=design(settings),
        pictures=pictures,
        tiles=tiles,
        splice_tiles=[tiles.make(example) for example in preview.splices],
        noise_tiles=tiles.comparable(preview.noisy),
        scale_tiles=[
            tiles.make(Example(scale, clean.spectrogram, None), scale=channel)
            for clean in preview.noisy[:1]
            for channel, scale in enumerate(scales)
        ],
    )
