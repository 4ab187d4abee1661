"""From the SOURCEs that a user names to one catalog."""

import posixpath
import re
from collections.abc import Sequence

from hydrobeam import storage
from hydrobeam.catalog.types import Catalog, Event, Recording
from hydrobeam.config.sources import GroupSettings, LabelSettings
from hydrobeam.errors import InputError
from hydrobeam.tables import read_rows


def read_catalog(sources: Sequence[str], audio: str | None, labels: LabelSettings, group: GroupSettings) -> Catalog:
    from hydrobeam.audio import AUDIO_SUFFIXES

    found: dict[str, Recording] = {}

    def add(name: str, location: str, size: int, row: dict[str, str]) -> None:
        tape = re.fullmatch(r"((?:49|[5-9]\d)\d{3})\w{3}\.\w+", posixpath.basename(name))
        new = Recording(name, location, size, (), row.get("group") or (tape[1] if tape else name))
        new = new._replace(group_origin="column" if row.get("group") else "tape" if tape else "recording")
        old = found.get(location, new._replace(split=row.get("split") or None))  # type: ignore[arg-type]
        event = Event(row["label"], float(row.get("start") or 0), float(row["end"]) if row.get("end") else None)
        found[location] = old._replace(events=(*old.events, event))

    for source in map(storage.absolute, sources):
        if not storage.exists(source):
            raise InputError(f"{source}: no such file or folder")
        if storage.is_folder(source) and storage.exists(storage.join(source, "manifest.csv")):
            source = storage.join(source, "manifest.csv")
        if storage.is_folder(source):
            for location, size in storage.list_files(source):
                name = location[len(source) + 1 :]
                if "/" in name and "/." not in f"/{name}" and posixpath.splitext(name)[1].lower() in AUDIO_SUFFIXES:
                    add(name, location, size, {"label": name.split("/")[0]})
        else:
            header, *rows = (cells for _, cells in read_rows(source))
            for row in (dict(zip(header, cells, strict=False)) for cells in rows):
                location = storage.absolute(storage.join(audio or posixpath.dirname(source), row["path"]))
                add(row["path"], location, storage.size_bytes(location), row)
    return Catalog(sorted(found.values()), [])
