"""Choose among recordings of one name. Recorders on one schedule give the same names at every site."""

import posixpath
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import chain

Folders = tuple[str, ...]


def fold(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


def folders_of(path: str) -> Folders:
    return tuple(fold(path).split("/")[:-1])


class Namesakes:
    """Each answer is the locations that fit equally well. None costs a pass over them all."""

    def __init__(self, locations: list[str]) -> None:
        self.locations = locations

    def directly_in(self, folders: Folders) -> Sequence[str]:
        """`folders` leads from the top of the file system."""
        return self._by_last_folders.get(folders, [])

    def at_path(self, folders: Folders, root: str, is_absolute: bool) -> Sequence[str]:
        """Those within `root` whose last folders are most like these."""
        if not folders:
            return self.directly_in(folders_of(posixpath.join(root, ""))) or self.locations
        tails = [folders[start:] for start in range(len(folders) + 1)]
        if is_absolute:
            return next(filter(None, map(self._by_last_folders.get, tails)), [])
        # site1/a.wav may be found as a.wav or as 2021/site1/a.wav, but never as site2/a.wav.
        shortened = (self.directly_in(folders_of(posixpath.join(root, *tail, ""))) for tail in tails)
        return self._by_last_folders.get(folders) or next(filter(None, shortened), [])

    def sharing_most(self, folders: Folders) -> Sequence[str]:
        """Those whose paths have the most of these folder names, in any order."""
        holders = (self._by_folder_name.get(name, []) for name in set(folders))
        shared = Counter(chain.from_iterable(some for some in holders if len(some) < len(self.locations)))
        most = max(shared.values(), default=0)
        return sorted(location for location, count in shared.items() if count == most) or self.locations

    @cached_property
    def _by_last_folders(self) -> dict[Folders, list[str]]:
        index = defaultdict(list)
        for location in self.locations:
            folders = folders_of(location)
            for start in range(len(folders) + 1):
                index[folders[start:]].append(location)
        return index

    @cached_property
    def _by_folder_name(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for location in self.locations:
            for name in set(folders_of(location)):
                index[name].append(location)
        return index
