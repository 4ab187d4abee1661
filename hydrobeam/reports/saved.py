"""Read back the tables that builds and training runs saved."""

from collections.abc import Iterator
from typing import get_type_hints

from hydrobeam import storage
from hydrobeam.dataset.ledger import LEDGER_FILE, LedgerRow
from hydrobeam.errors import InputError
from hydrobeam.tables import read_rows


def read_table(location: str) -> Iterator[dict[str, str]]:
    rows = (cells for _, cells in read_rows(location))
    header = next(rows, [])
    return (dict(zip(header, cells + [""] * (len(header) - len(cells)), strict=False)) for cells in rows)


def read_ledger(dataset: str) -> list[LedgerRow]:
    """Of the columns, `location` may be gone: owners delete it before they share a dataset."""
    location = storage.join(dataset, LEDGER_FILE)
    types = {name: kind if kind in (int, float) else str for name, kind in get_type_hints(LedgerRow).items()}
    try:
        return [
            LedgerRow._make(
                kind(row.get(name, "") if name == "location" else row[name]) for name, kind in types.items()
            )
            for row in read_table(location)
        ]
    except KeyError as error:
        raise InputError(f"{location} is damaged: it has no column {error}") from None
    except ValueError as error:
        raise InputError(f"{location} is damaged: {error}") from None
