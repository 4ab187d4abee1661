"""The files that explain a dataset to whoever receives it: a card for people, and Croissant for catalogues."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from hydrobeam.config.build import BuildSettings
from hydrobeam.dataset.croissant import CROISSANT_FILE, croissant
from hydrobeam.dataset.info import INFO_FILE, DatasetInfo
from hydrobeam.dataset.ledger import ATTRIBUTION_FILE, LEDGER_FILE, Totals, attribution

CARD_FILE = "README.md"
MAX_SOURCES = 30

# An underscore within a word means nothing to Markdown, and class names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")
# From the root, a drive or a bucket down to the last folder. Folders may have spaces within their names.
_FOLDERS = re.compile(r"""(?<![^\s"'(=])(?!https?:)(?:\w+://|[A-Za-z]:/|//?)(?:[^/\s](?:(?!: )[^/\n])*(?<![\s:])/)+""")
_SPLIT_UNITS = {
    "group": "Whole groups of recordings were dealt to the splits",
    "recording": "Whole recordings were dealt to the splits",
    "time": "Blocks of time, with gaps between them, were dealt to the splits",
    "example": "Single examples were dealt to the splits",
}


def card_files(info: DatasetInfo, totals: Totals) -> dict[str, str]:
    """Each file's text, by name. It depends on neither the date nor where the files are."""
    files = {CARD_FILE: _card(info, totals), CROISSANT_FILE: croissant(info, totals, describe(info))}
    return files | ({ATTRIBUTION_FILE: owed} if (owed := attribution(totals)) else {})


def describe(info: DatasetInfo) -> str:
    return (
        f"{sum(shard.examples for shard in info.shards):,} spectrograms of underwater sound in "
        f"{len(info.classes):,} classes, cut from {info.recordings['used']:,} recordings by hydrobeam."
    )


def without_folders(message: str) -> str:
    """A message with each absolute path cut down to the file's name."""
    return _FOLDERS.sub("", message)


def method(config: BuildSettings) -> Iterator[str]:
    """How examples are made under these settings, a step a sentence."""
    audio, splice, spectrogram, augment = config.audio, config.splice, config.spectrogram, config.augment
    trimmed = f", and ends {audio.trim_db:g} dB under the peak are trimmed" if audio.trim_db else ""
    yield f"Audio is resampled to {audio.sample_rate:,} Hz{trimmed}."
    overlap = f" that overlap by {splice.overlap:.0%}" if splice.overlap else ""
    short = {"repeat": "looped", "zeros": "padded with zeros", "drop": "left out"}[splice.short]
    yield f"It is cut into splices of {splice.seconds:g} s{overlap}. Shorter recordings are {short}."
    if audio.normalise != "none":
        reference = "its own" if audio.normalise == "window" else "its recording's"
        yield f"Each splice is normalised by {reference} peak."
    if len(augment.variants) > 1:
        yield (
            f"Each {'training ' if config.order == 'split-first' else ''}splice has noisy copies: "
            f"{', '.join(augment.colours)} noise at {', '.join(f'{factor:g}' for factor in augment.factors)} times "
            f"the {'splice' if augment.relative_to == 'window' else 'recording'}'s peak."
        )
    yield (
        f"A spectrogram has {spectrogram.bands} bands ({' + '.join(spectrogram.scales)}) up to "
        f"{config.top_hz:,g} Hz and {spectrogram.frames} frames, "
        f"{'in decibels' if spectrogram.compression == 'db' else 'compressed by PCEN'}."
    )


def _text(value: str) -> str:
    line = " ".join(value.encode(errors="backslashreplace").decode().split())
    return _MARKUP.sub(lambda match: "\\" + match[0], line)


def _table(header: Sequence[str], rows: Iterable[Sequence[str | int]]) -> str:
    cells = ([f"{cell:,}" if isinstance(cell, int) else _text(cell) for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(line)} |" for line in (header, ["---"] * len(header), *cells))


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {_text(line)}" for line in lines)


def _counts(info: DatasetInfo) -> str:
    splits = list(info.examples)
    rows: list[list[str | int]] = [
        [number, label, *(info.examples[split].get(label, 0) for split in splits)]
        for number, label in enumerate(info.classes)
    ]
    rows.append(["", "(examples)", *(sum(shard.examples for shard in info.shards_of(split)) for split in splits)])
    rows.append(["", "(groups)", *(len(info.groups[split]) for split in splits)])
    return _table(["Number", "Class", *splits], rows)


def _sources(totals: Totals) -> str:
    sources: Counter[tuple[str, str]] = Counter()
    for (credit, licence), count in totals.sources.items():
        sources[credit or "no credit given", licence or "not stated"] += count
    ranked = sorted(sources.items(), key=lambda source: (-source[1], source[0]))
    parts = [_table(["Credit", "Licence", "Recordings"], ([*source, count] for source, count in ranked[:MAX_SOURCES]))]
    if len(ranked) > MAX_SOURCES:
        parts.append(f"`{ATTRIBUTION_FILE}` lists all {len(ranked):,} sources.")
    if unlicensed := sum(count for (_, licence), count in totals.sources.items() if not licence):
        parts.append(f"Recordings that came with no licence: {unlicensed:,}. Ask their owners before you share these.")
    return "\n\n".join(parts)


def _limits(info: DatasetInfo, totals: Totals) -> Iterator[str]:
    yield "Labels are those of the sources. Nobody checked them during the build."
    if narrow := sum(count for rate, count in totals.sample_rates.items() if rate / 2 < info.config.top_hz):
        yield (
            f"{narrow:,} of {totals.used:,} recordings were sampled too slowly to fill the band. A model can see that, "
            "and may learn the recorder in place of the sound."
        )
    if info.config.audio.normalise != "none":
        yield "Levels are relative: they are not calibrated sound pressure."
    yield from map(without_folders, info.notes)


def _card(info: DatasetInfo, totals: Totals) -> str:
    splitting = (
        f"{_SPLIT_UNITS[info.config.split.by]}, unless the sources named a split or a note below says otherwise."
    )
    sections = [
        "# Underwater sound spectrograms",
        describe(info),
        "## Sources and licences",
        _sources(totals),
        f"`{LEDGER_FILE}` gives each recording's credit, address and fate.",
        "## Counts",
        "Examples of each class, noisy copies included.",
        _counts(info),
        "## Method",
        _bullets([*method(info.config), splitting]),
        f"`{INFO_FILE}` holds every setting and each shard's SHA-256. The method follows Gnyś et al., "
        "*Application of visual classification algorithms for identification of underwater audio signals* "
        "(doi:10.34808/wr60-jz83).",
        "## Known limits",
        _bullets(_limits(info, totals)),
        "## Reading it",
        "Shards are TFRecord files of `tf.train.Example`. `spectrogram` holds little-endian float16 in the shape "
        f"{info.config.shape}: bands from the lowest, frames and channels. `label` is a class number from the table "
        "above, and `labels` lists all that apply.",
        '```python\nimport tensorflow_datasets as tfds\n\nsplits = tfds.builder_from_directory(".").as_dataset()\n```',
        "`hydrobeam.read_arrays` reads them as NumPy arrays, without TensorFlow.",
    ]
    return "\n\n".join(sections) + "\n"
