"""A dataset in a few lines, as `build` and `inspect` print it."""

import textwrap

from hydrobeam.dataset.info import DatasetInfo
from hydrobeam.dataset.ledger import LEDGER_FILE


def summarise(info: DatasetInfo) -> str:
    config, recordings, splits = info.config, info.recordings, list(info.examples)
    totals = [sum(shard.examples for shard in info.shards_of(split)) for split in splits]
    size = f"{sum(shard.size_bytes for shard in info.shards) / 1e6:,.1f} MB"
    rows = [
        ["class", *splits],
        *([label, *(f"{info.examples[split].get(label, 0):,}" for split in splits)] for label in info.classes),
        ["(examples)", *(f"{total:,}" for total in totals)],
        ["(groups)", *(f"{len(info.groups[split]):,}" for split in splits)],
    ]
    width = max(len(row[0]) for row in rows)
    return "\n".join(
        [
            f"{sum(totals):,} examples of {len(info.classes)} classes in {len(info.shards)} shards, {size}",
            f"Recordings: {recordings['found']:,} found, {recordings['used']:,} used, {recordings['skipped']:,} skipped"
            f" ({LEDGER_FILE} has each one's fate)",
            f"Splices: {config.splice.seconds:g} s at {config.audio.sample_rate:,} Hz, as {config.spectrogram.bands}"
            f" bands x {config.spectrogram.frames} frames ({' + '.join(config.spectrogram.scales)})",
            "",
            *(row[0].ljust(width) + "".join(cell.rjust(12) for cell in row[1:]) for row in rows),
            *([""] if info.notes else []),
            *(
                textwrap.fill(note, 118, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False)
                for note in info.notes
            ),
        ]
    )
