"""Find the audio that a table means: by the paths in its rows, or by its own name."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from hydrobeam import storage
from hydrobeam.audio import AUDIO_SUFFIXES
from hydrobeam.catalog.namesakes import Namesakes, fold, folders_of

# Past this many files in one folder, listing it is quicker than asking after each.
_LIST_FROM_FILES = 32
_INDEX_FROM_NAMESAKES = 8
_ABSOLUTE = re.compile(r"/|~/|[A-Za-z]:/|\w+://")
_HIDDEN = re.compile(r"/(?:\.|~\$|__MACOSX/|@eaDir/|\$RECYCLE\.BIN/|System Volume Information/)")
# What tools and people add to a recording's name to name its table.
_TABLE_NAME_TAIL = re.compile(
    r"(\.[a-z][^.]*|(?<=table)\.\d+|[ _.-]+(table[ _]?\d*|selections?|labels?|annotations?|annots?|raven|audacity))$"
)


class Found(NamedTuple):
    name: str
    location: str
    size_bytes: int
    missing: str = ""  # why there is no such file


def suffix_of(name: str) -> str:
    return name[name.rfind(".") :].lower()


def is_audio(name: str) -> bool:
    return suffix_of(name) in AUDIO_SUFFIXES


def _ends_with(path: str, tail: str) -> bool:
    return f"/{path}".endswith(f"/{tail}")


class AudioFinder:
    """Searches `root`: to any depth if the user named it, or only its top if a table merely lies there."""

    def __init__(self, root: str, *, deep: bool, files: list[storage.FileEntry] | None = None) -> None:
        self.root = root
        self._deep = deep
        self._files = files
        self._prefix = storage.join(root, "")
        self._sizes = dict(files or ())
        self._indexed: dict[str, Namesakes] = {}

    @classmethod
    def of_one(cls, file: Found) -> "AudioFinder":
        return cls(posixpath.dirname(file.location), deep=False, files=[storage.FileEntry(*file[1:3])])

    def locate(self, table_folder: str, paths: Collection[str]) -> dict[str, Found]:
        """The file for each path as a table writes it."""
        written = {path: path.replace("\\", "/") for path in paths}
        found: dict[str, Found] = {}
        for base in dict.fromkeys(
            (table_folder, self.root) if self._inside(table_folder) else (self.root, table_folder)
        ):
            wanted = {path: _resolve(base, text) for path, text in written.items() if path not in found}
            self._look_up(wanted.values())
            for path, location in wanted.items():
                if (size := self._sizes.get(location)) is not None:
                    as_written = not _ABSOLUTE.match(written[path]) and (
                        base == self.root or not self._inside(location)
                    )
                    found[path] = Found(written[path] if as_written else self._name(location), location, size)

        if lost := {path: text for path, text in written.items() if path not in found}:
            exact = {file.location: written[path] for path, file in found.items()}
            found |= self._locate_loosely(lost, exact, table_folder if self._inside(table_folder) else self.root)
        return _name_outsiders(found)

    def _locate_loosely(self, written: dict[str, str], exact: dict[str, str], base: str) -> dict[str, Found]:
        matches = {path: self._search(text) for path, text in written.items()}
        claims = defaultdict(list, {location: [text] for location, text in exact.items()})
        for path, locations in matches.items():
            if len(locations) == 1:
                claims[locations[0]].append(written[path])
        found = {}
        for path, locations in matches.items():
            text = written[path]
            # Two paths that differ in their folders are two files, and neither may be taken for the other.
            if len(locations) == 1 and all(_same_file(fold(text), fold(other)) for other in claims[locations[0]]):
                found[path] = self._found(locations[0])
            else:
                location = _resolve(base, text)
                cause = self._ambiguity(locations) if len(locations) > 1 else "no such file"
                found[path] = Found(self._name(location) if _ABSOLUTE.match(text) else text, location, 0, cause)
        return found

    def pair(self, table: str) -> Found:
        """The recording that a table is named after."""
        stem = posixpath.splitext(posixpath.basename(fold(table)))[0]
        while stem not in self._by_name and (tail := _TABLE_NAME_TAIL.search(stem)):
            stem = stem[: tail.start()]
        named = self._named(stem)
        best = named.directly_in(folders_of(table)) or named.sharing_most(folders_of(table))
        if len(best) == 1:
            return self._found(best[0])
        return Found("", "", 0, self._ambiguity(best) if best else f"no recording in {self.root} is named after it")

    def _inside(self, location: str) -> bool:
        return location == self.root or location.startswith(self._prefix)

    def _name(self, location: str) -> str:
        return location.removeprefix(self._prefix)

    def _found(self, location: str) -> Found:
        self._look_up([location])
        return Found(self._name(location), location, self._sizes.get(location, 0))

    def _ambiguity(self, matches: Sequence[str]) -> str:
        return f"it could mean {' or '.join(map(self._name, matches[:3]))}"

    def _look_up(self, locations: Collection[str]) -> None:
        unseen = [location for location in locations if location not in self._sizes]
        per_folder = Counter(location.rpartition("/")[0] for location in unseen)
        listed = set()
        for folder in (folder for folder, count in per_folder.items() if folder and count >= _LIST_FROM_FILES):
            with suppress(OSError, ValueError):
                self._sizes.update(storage.list_files(folder))
                listed.add(folder)
        for location in unseen:
            if location.rpartition("/")[0] not in listed:
                with suppress(OSError, ValueError):  # ValueError: not a path, or a protocol that fsspec lacks
                    if not storage.is_folder(location):
                        self._sizes[location] = storage.size_bytes(location)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        """Audio files by their names, with and without the suffix."""
        if self._files is not None or self._deep:
            files = storage.list_files(self.root) if self._files is None else self._files
            self._sizes.update(files)
            locations = [file.location for file in files]
        else:
            locations = [storage.join(self.root, name) for name in storage.names_in(self.root)]
        by_name = defaultdict(list)
        for location in locations:
            if is_audio(location) and not is_hidden(self._name(location)):
                name = fold(posixpath.basename(location))
                stem = posixpath.splitext(name)[0]
                for key in {name, stem, stem.removesuffix(".x")}:
                    by_name[key].append(location)
        return dict(by_name)

    def _named(self, name: str) -> Namesakes:
        named = self._indexed.get(name) or Namesakes(self._by_name.get(name, []))
        if len(named.locations) >= _INDEX_FROM_NAMESAKES:  # for fewer, keeping the index costs more than it saves
            self._indexed[name] = named
        return named

    def _search(self, path: str) -> Sequence[str]:
        """Files that a path could mean if it is from another computer, in other letter case, or has no suffix."""
        normal = posixpath.normpath(path)
        named = self._named(fold(posixpath.basename(normal)))
        return named.at_path(folders_of(normal), self.root, is_absolute=bool(_ABSOLUTE.match(path)))


def is_hidden(name: str) -> bool:
    """Whether a path within a folder is hidden, or is something that a system keeps for itself."""
    return bool(_HIDDEN.search(f"/{name}"))


def _resolve(base: str, path: str) -> str:
    if _ABSOLUTE.match(path):
        return path if path[1:2] == ":" else storage.absolute(path)
    location = f"{base.removesuffix('/')}/{path}"
    return storage.absolute(location) if "./" in path or "//" in path or path.endswith((".", "/")) else location


def _same_file(first: str, second: str) -> bool:
    folders = posixpath.dirname(first), posixpath.dirname(second)
    return not all(folders) or _ends_with(*folders) or _ends_with(*reversed(folders))


def _name_outsiders(found: dict[str, Found]) -> dict[str, Found]:
    """Name files that have only an absolute path from the folder that they share."""
    outsiders = {path: file for path, file in found.items() if file.name == file.location}
    present = [file.location for file in outsiders.values() if not file.missing]
    shared = shared_folder(present or [file.location for file in outsiders.values()])
    for path, file in outsiders.items():
        name = file.location.removeprefix(shared) if file.location.startswith(shared) else posixpath.basename(path)
        found[path] = file._replace(name=name)
    return found


def shared_folder(locations: list[str]) -> str:
    """The deepest folder that holds them all, with its last slash."""
    prefix = posixpath.commonprefix(locations)
    return prefix[: prefix.rfind("/") + 1]
