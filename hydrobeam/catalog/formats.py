"""Tell the kinds of table apart by what they hold, whatever they are called."""

from itertools import chain, islice

from hydrobeam.catalog.audacity import first_label_line, is_label_line, read_audacity
from hydrobeam.catalog.columns import Columns
from hydrobeam.catalog.headed import read_headed
from hydrobeam.catalog.rows import Table
from hydrobeam.config.sources import GroupSettings, LabelSettings
from hydrobeam.tables import HEADER_WITHIN_ROWS, NotATableError, read_sheet


def read_table(location: str, labels: LabelSettings, group: GroupSettings) -> Table:
    sheet = read_sheet(location, lambda cells: Columns(cells).is_header or is_label_line(cells))
    top = list(islice(sheet.rows, HEADER_WITHIN_ROWS))
    headers = [index for index, (_, cells) in enumerate(top) if Columns(cells).is_header and not is_label_line(cells)]
    if headers:
        # A title block may hold a line such as "Recording, reef north". The true header knows more columns.
        index = max(headers, key=lambda index: Columns(top[index][1]).known)
        table = read_headed(top[index][1], chain(top[index + 1 :], sheet.rows), labels, group)
    elif (first := first_label_line(top) if top else 0) is not None:
        table = read_audacity([*top[first:], *sheet.rows], labels)
    else:
        widest = max((cells for _, cells in top), key=len)
        found = ", ".join(cell for cell in widest if cell)
        raise NotATableError(
            f"{location} is not a manifest, a Raven table or Audacity labels: it has no column named path or file, "
            f"and none named start and end. It has: {found[:300]}"
        )
    table.notices[:0] = sheet.notices
    return table
