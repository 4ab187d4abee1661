"""From a label as its source wrote it to the label to build with."""

import logging
from collections.abc import Callable

from hydrobeam.config.sources import LabelSettings
from hydrobeam.errors import InputError
from hydrobeam.taxonomy import tree
from hydrobeam.taxonomy.mapping import LEAVE_OUT, read_mapping
from hydrobeam.taxonomy.spelling import label_key

logger = logging.getLogger(__name__)


def relabeller(settings: LabelSettings) -> Callable[[str], str | None]:
    """A function that gives a label's new label, or None if it is left out.

    It raises InputError for a label that the settings need to place in the tree and cannot.
    """
    if settings.level or settings.include or settings.exclude or settings.mapping:
        return _Relabeller(settings)
    return str


class _Relabeller:
    def __init__(self, settings: LabelSettings) -> None:
        self._level = settings.level.strip().lower() if settings.level else None
        if self._level is not None and self._level not in tree.LEVELS:
            raise InputError(f"labels.level must be one of {', '.join(tree.LEVELS)}, not {settings.level!r}")
        self._mapping = read_mapping(settings.mapping) if settings.mapping else {}
        # The mapping's new labels that the tree lacks are the user's own classes, each a root by itself.
        self._own_classes = {
            label_key(label): tree.Taxon(label, tree.LEVELS[0])
            for label in self._mapping.values()
            if label and not tree.find(label)
        }
        self._include = {self._branch("include", name) for name in settings.include}
        self._exclude = {self._branch("exclude", name) for name in settings.exclude}
        self._uses_tree = bool(self._level or self._include or self._exclude)
        self._results: dict[str, str | None] = {}
        if self._uses_tree and self._own_classes:
            own_labels = ", ".join(taxon.label for taxon in self._own_classes.values())
            logger.warning("%s: not in the taxonomy, so under no branch: %s", settings.mapping, own_labels)

    def __call__(self, label: str) -> str | None:
        if label not in self._results:
            self._results[label] = self._relabel(label)
        return self._results[label]

    def _relabel(self, written: str) -> str | None:
        label = self._mapping.get(label_key(written), written)
        if label is None or not self._uses_tree:
            return label
        taxon = self._find(label)
        if taxon is None:
            raise InputError(
                f"the label {label!r} is not in the taxonomy, so labels.level, include and exclude cannot place it."
                f"{tree.suggestion(label)} List it in a labels.mapping file with a known name, with a class of your "
                f"own, or with `{LEAVE_OUT}` to leave it out"
            )
        if self._exclude.intersection(taxon.lineage) or (self._include and self._include.isdisjoint(taxon.lineage)):
            return None
        return taxon.at(self._level).label if self._level else label

    def _find(self, name: str) -> tree.Taxon | None:
        return self._own_classes.get(label_key(name)) or tree.find(name)

    def _branch(self, setting: str, name: str) -> tree.Taxon:
        if taxon := self._find(name):
            return taxon
        main = dict.fromkeys(taxon.label.lower() for _, taxon in tree.names() if taxon.level in ("coarse", "category"))
        raise InputError(
            f"labels.{setting}: the taxonomy has no branch {name!r}.{tree.suggestion(name)} Use one of "
            f"{', '.join(main)}; a family, genus or species; or a new label from labels.mapping"
        )
