"""recordings.csv: every input, with its fate and the reason."""

import operator
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

LEDGER_FILE = "recordings.csv"
ATTRIBUTION_FILE = "attribution.txt"
SEPARATOR = "; "
MAX_NAMED = 12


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

    @property
    def kind_of_reason(self) -> str:
        return self.reason.partition(":")[0]


class Totals(NamedTuple):
    """What notes and cards say of the ledger. Totals of consecutive rows can be added."""

    found: int
    skipped: Counter[str]  # by kind of reason
    first_skipped: list[LedgerRow]  # at least the first few of each kind
    labels: Counter[str]  # whole cells
    near_duplicates: int
    warned: int
    unused_calls: int
    ambiguous_splices: int
    silent_splices: int
    # Of the recordings that were used:
    tapes: Counter[str]
    sources: Counter[tuple[str, str]]  # credit and licence
    sample_rates: Counter[int]

    @property
    def used(self) -> int:
        return self.found - self.skipped.total()


def total_up(rows: Sequence[LedgerRow]) -> Totals:
    used, skipped, first_skipped = [row for row in rows if row.status == "used"], Counter[str](), []
    for row in rows:
        if row.status == "skipped":
            skipped[row.kind_of_reason] += 1
            if skipped[row.kind_of_reason] <= MAX_NAMED:
                first_skipped.append(row)
    return Totals(
        found=len(rows),
        skipped=skipped,
        first_skipped=first_skipped,
        labels=Counter(row.label for row in rows),
        near_duplicates=sum(bool(row.near_duplicate_of) for row in rows),
        warned=sum(bool(row.warnings) for row in rows),
        unused_calls=sum(row.unused_calls for row in rows),
        ambiguous_splices=sum(row.ambiguous_splices for row in rows),
        silent_splices=sum(row.silent_splices for row in rows),
        tapes=Counter(row.group for row in used if row.group_origin == "tape"),
        sources=Counter((row.credit, row.licence) for row in used),
        sample_rates=Counter(row.sample_rate for row in used),
    )


def add_totals(parts: Iterable[Totals]) -> Totals:
    totals = total_up([])
    for part in parts:
        totals = Totals._make(map(operator.iadd, totals, part))
    return totals


def attribution(totals: Totals) -> str:
    """Who is to be credited for the recordings that were used, under which terms."""
    by_credit: dict[str, Counter[str]] = defaultdict(Counter)
    for (credit, licence), count in totals.sources.items():
        if credit or licence:
            by_credit[credit or "No credit given"][licence or "not stated"] += count
    lines = []
    for credit, licences in sorted(by_credit.items()):
        lines += ["", credit, *(f"  Licence: {licence} (recordings: {n})" for licence, n in sorted(licences.items()))]
    heading = f"This dataset derives from the sources below. {LEDGER_FILE} gives each recording's credit and address."
    return "\n".join([heading, *lines, ""]) if lines else ""
