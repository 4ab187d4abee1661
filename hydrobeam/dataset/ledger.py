"""recordings.csv: every input, with its fate and the reason."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from hydrobeam import storage
from hydrobeam.spreadsheet import write_csv

LEDGER_FILE = "recordings.csv"
ATTRIBUTION_FILE = "attribution.txt"
SEPARATOR = "; "


class LedgerRow(NamedTuple):
    path: str
    status: Literal["used", "skipped"]
    reason: str
    warnings: str
    label: str
    group: str
    group_origin: str
    split: str
    examples: int
    splices: int  # usable ones, before selection
    unused_calls: int
    ambiguous_splices: int
    silent_splices: int
    seconds: float
    trimmed_seconds: float
    spliced_seconds: float  # covered by usable splices
    kept_seconds: float  # covered by those that were selected
    sample_rate: int
    channels: int
    channel: str
    licence: str
    credit: str
    source_url: str
    content_hash: str
    near_duplicate_of: str
    location: str


def write_ledger(folder: str, rows: Sequence[LedgerRow]) -> None:
    write_csv(storage.join(folder, LEDGER_FILE), LedgerRow._fields, (row._asdict() for row in rows))
    if text := attribution(rows):
        storage.write_bytes(storage.join(folder, ATTRIBUTION_FILE), text.encode())


def attribution(rows: Iterable[LedgerRow]) -> str:
    """Who is to be credited for the recordings that were used, under which terms."""
    by_credit: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        if row.status == "used" and (row.credit or row.licence):
            by_credit[row.credit or "No credit given"][row.licence or "not stated"] += 1
    lines = []
    for credit, licences in sorted(by_credit.items()):
        lines += ["", credit, *(f"  Licence: {licence} (recordings: {n})" for licence, n in sorted(licences.items()))]
    heading = f"This dataset derives from the sources below. {LEDGER_FILE} gives each recording's credit and address."
    return "\n".join([heading, *lines, ""]) if lines else ""
