"""A user's table of labels and what each becomes."""

from hydrobeam import tables
from hydrobeam.errors import InputError
from hydrobeam.taxonomy.spelling import label_key, tidy
from hydrobeam.taxonomy.tree import name_key

LEAVE_OUT = "ignore"
_OLD_HEADERS = {"label", "from", "old", "oldlabel", "original", "originallabel", "source", "code"}
_NEW_HEADERS = {"newlabel", "to", "new", "target", "becomes", "mapsto"}


def read_mapping(location: str) -> dict[str, str | None]:
    """The new label for each `label_key`, or None for one to leave out."""
    rows = list(tables.read_rows(location))
    start, old_column, new_column = _find_header([cells for _, cells in rows])
    mapping: dict[str, str | None] = {}
    for line, cells in rows[start:]:
        old, new = (cells[column] if column < len(cells) else "" for column in (old_column, new_column))
        if not start and any(cells[2:]):
            raise InputError(f"{location}, line {line}: with more than two columns, head two `label` and `new_label`")
        if not (old and new):
            raise InputError(
                f"{location}, line {line}: expected a label and its new label (or `{LEAVE_OUT}`), in two columns "
                "headed `label` and `new_label`"
            )
        target = None if label_key(new) == LEAVE_OUT else tidy(new)
        if mapping.setdefault(label_key(old), target) != target:
            raise InputError(f"{location}, line {line}: {old!r} already has another new label")
    if not mapping:
        raise InputError(f"{location} maps no labels")
    return mapping


def _find_header(rows: list[list[str]]) -> tuple[int, int, int]:
    """The first row of data, and the columns of the old and new labels. A header is optional."""
    for index, cells in enumerate(rows):
        keys = [name_key(cell) for cell in cells]
        old = [column for column, key in enumerate(keys) if key in map(name_key, _OLD_HEADERS)]
        new = [column for column, key in enumerate(keys) if key in map(name_key, _NEW_HEADERS)]
        if "newlabel" in keys:
            new = [keys.index("newlabel")]
        if "label" in keys:
            old = [keys.index("label")]
        if len(old) == len(new) == 1:
            return index + 1, old[0], new[0]
    return 0, 0, 1
