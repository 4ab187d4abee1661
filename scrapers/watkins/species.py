"""The database's species codes, and choosing among them."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from hydrobeam.errors import InputError
from hydrobeam.taxonomy import tree

_WITH_BEST_OF = {
    "AA1A": "bowhead whale",
    "AA3A": "North Atlantic right whale",
    "AA3B": "southern right whale",
    "AC1A": "minke whale",
    "AC1F": "fin whale",
    "AC2A": "humpback whale",
    "BA2A": "sperm whale",
    "BB1A": "beluga",
    "BB2A": "narwhal",
    "BD10A": "melon-headed whale",
    "BD15A": "pantropical spotted dolphin",
    "BD15B": "Clymene dolphin",
    "BD15C": "striped dolphin",
    "BD15F": "Atlantic spotted dolphin",
    "BD15L": "spinner dolphin",
    "BD17A": "rough-toothed dolphin",
    "BD19D": "bottlenose dolphin",
    "BD3B": "common dolphin",
    "BD4A": "Risso's dolphin",
    "BD5A": "Fraser's dolphin",
    "BD6A": "Atlantic white-sided dolphin",
    "BD6B": "white-beaked dolphin",
    "BE3C": "long-finned pilot whale",
    "BE3D": "short-finned pilot whale",
    "BE7A": "killer whale",
    "BE9A": "false killer whale",
    "CB1A": "walrus",
    "CC12G": "harp seal",
    "CC14A": "Ross seal",
    "CC2A": "bearded seal",
    "CC4A": "leopard seal",
    "CC5A": "Weddell seal",
}
_WITHOUT_BEST_OF = {
    "AB1A": "gray whale",
    "AC1E": "blue whale",
    "BD12A": "Irawaddy Dolphin",
    "BD12B": "tucuxi",
    "BD1A": "Commerson's dolphin",
    "BD1C": "Heaviside's dolphin",
    "BD3A": "long-beaked common dolphin",
    "BD6H": "dusky dolphin",
    "BF2A": "harbor porpoise",
    "BF4A": "Dall's porpoise",
    "BF6A": "finless porpoise",
    "BG2A": "Amazon river dolphin",
    "CA1F": "New Zealand fur seal",
    "CA1P": "Juan Fernandez fur seal",
    "CA3B": "Steller sea lion",
    "CC12F": "ribbon seal",
    "CC12H": "ringed seal",
    "CC12L": "spotted seal",
    "CC12V": "harbor seal",
    "CC1A": "hooded seal",
    "CC3A": "gray seal",
    "CD1A": "sea otter",
    "DB1B": "West Indian manatee",
}
BEST_OF_CODES = frozenset(_WITH_BEST_OF)
COMMON_NAMES = _WITH_BEST_OF | _WITHOUT_BEST_OF


class Species(NamedTuple):
    code: str
    common_name: str
    taxon: tree.Taxon


def by_code(code: str, name_on_site: str = "") -> Species:
    """A species that the site has added goes by the name that it has there."""
    name = COMMON_NAMES.get(code) or name_on_site or code
    taxon = tree.find(name) or tree.find(f"Marine mammals: {name}")
    assert taxon
    return Species(code, name, taxon)


@cache
def by_name(name: str) -> Species | None:
    taxon = tree.find(name)
    return next((species for code, species in known().items() if species.taxon == taxon or code == name.upper()), None)


@cache
def known() -> dict[str, Species]:
    return {code: by_code(code) for code in COMMON_NAMES}


def choose(names: Sequence[str], best_of_only: bool) -> set[str]:
    """The codes for what a user typed. Commas occur in names, so they separate only when the whole is no name."""
    codes: set[str] = set()
    for typed in names:
        for name in [typed] if tree.find(typed) else map(str.strip, typed.split(",")):
            branch = tree.find(name)
            found = {code for code, one in known().items() if code == name.upper() or branch in one.taxon.lineage}
            if not found:
                hint = "" if branch else tree.suggestion(name)
                choices = ", ".join(f"{name} ({code})" for code, name in COMMON_NAMES.items())
                raise InputError(f"--species: Watkins has no {name!r}.{hint} It has: {choices}")
            if best_of_only and not (found := found & BEST_OF_CODES):
                raise InputError(f'--species: {name!r} has no "Best of" cuts. Add --collection all')
            codes |= found
    return codes
