"""The tree of sound sources, and finding a name in it."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import yaml

LEVELS = ("origin", "coarse", "category", "family", "genus", "species")


@dataclass(frozen=True)
class Taxon:
    label: str
    level: str
    parent: "Taxon | None" = None

    @property
    def lineage(self) -> tuple["Taxon", ...]:
        """From the root down to this taxon."""
        return (*self.parent.lineage, self) if self.parent else (self,)

    def at(self, level: str) -> "Taxon":
        """The finest taxon of the lineage that is no finer than the level."""
        return [taxon for taxon in self.lineage if LEVELS.index(taxon.level) <= LEVELS.index(level)][-1]


def name_key(name: str) -> str:
    """What is left of a name without the ways in which people spell it differently."""
    letters = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))
    return letters.replace("grey", "gray").replace("harbour", "harbor").removesuffix("s")


def find(name: str) -> Taxon | None:
    """The taxon of a name, of several names for one thing (`Orca (Orcinus orca)`), or of `Branch: own class`."""
    if taxon := _index().get(name_key(name)):
        return taxon
    branch_name, _, own_name = name.partition(":")
    if own_name.strip() and (branch := _index().get(name_key(branch_name))):
        if (known := find(own_name)) and branch in known.lineage:
            return known
        return branch if branch.level == "species" else Taxon(own_label(branch, own_name), "species", branch)
    meanings = {_index().get(key) for part in re.split(r"[(),/]", name) if (key := name_key(part))}
    return meanings.pop() if len(meanings) == 1 else None


def own_label(branch: Taxon, name: str) -> str:
    """A label for something that the tree lacks, which `find` places under the branch."""
    return f"{branch.label}: {name.strip()}"


def suggestion(name: str) -> str:
    """A sentence with the nearest known name, or nothing."""
    nearest = difflib.get_close_matches(name_key(name), _index(), n=1, cutoff=0.8)
    return f" Did you mean {_index()[nearest[0]].label!r}?" if nearest else ""


def names() -> Iterator[tuple[str, Taxon]]:
    """Every name in the tree, with its taxon."""
    for branch in yaml.safe_load(files("hydrobeam.taxonomy").joinpath("tree.yaml").read_bytes()):
        yield from _branch_names(branch, None)


@cache
def _index() -> dict[str, Taxon]:
    return {name_key(name): taxon for name, taxon in names()}


def _branch_names(branch: dict[str, Any], parent: Taxon | None) -> Iterator[tuple[str, Taxon]]:
    level = next(level for level in LEVELS if level in branch)
    label, *others = branch[level]
    taxon = Taxon(f"{label} spp." if level == "genus" else label, level, parent)
    yield from _named(taxon, others)
    for below in branch.get("below", ()):
        yield from _branch_names(below, taxon)
    for kind, others in branch.get("kinds", {}).items():
        yield from _named(Taxon(kind, "species", taxon), others)
    for species, others in branch.get("species", {}).items():
        genus = taxon if level == "genus" else Taxon(f"{species.split()[0]} spp.", "genus", taxon)
        yield from _named(genus, ())
        yield from _named(Taxon(species, "species", genus), others)


def _named(taxon: Taxon, others: Iterable[str]) -> Iterator[tuple[str, Taxon]]:
    short_forms = (taxon.label.removesuffix(" spp."), taxon.label.removesuffix("p.")) if taxon.level == "genus" else ()
    return ((name, taxon) for name in (taxon.label, *short_forms, *others))
