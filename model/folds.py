"""Deal whole groups to folds."""

from collections import Counter, defaultdict

from hydrobeam import draws
from model.weighting import rarest_labels
from model.windows import Windows, first_rows, numbered


def deal_groups(windows: Windows, folds: int, seed: int) -> list[set[str]]:
    """Each class's groups are spread as evenly as they can be. Folds that stay empty are left out."""
    classes_of = _classes_of_groups(windows)
    groups_in = Counter(label for labels in classes_of.values() for label in labels)
    dealt: list[set[str]] = [set() for _ in range(min(folds, len(classes_of)))]
    held: list[Counter[int]] = [Counter() for _ in dealt]

    def rarest_first(group: str) -> tuple[int, int]:
        return min(groups_in[label] for label in classes_of[group]), draws.draw(seed, "fold", group)

    for group in sorted(classes_of, key=rarest_first):
        crowding = [sum(counts[label] / groups_in[label] for label in classes_of[group]) for counts in held]
        fold = min(range(len(dealt)), key=lambda fold: (crowding[fold], len(dealt[fold])))
        dealt[fold].add(group)
        held[fold].update(classes_of[group])
    return [groups for groups in dealt if groups]


def validation_folds(windows: Windows, folds: int, seed: int) -> list[set[str]]:
    """As `deal_groups`, but no fold takes the last group of a class away from training."""
    classes_of = _classes_of_groups(windows)
    spared = []
    for groups in deal_groups(windows, folds, seed):
        left = Counter(label for group, labels in classes_of.items() if group not in groups for label in labels)
        spared.append({group for group in groups if all(left[label] for label in classes_of[group])})
    return [groups for groups in spared if groups]


def _classes_of_groups(windows: Windows) -> dict[str, list[int]]:
    classes, found = rarest_labels(windows), defaultdict(list)
    for row in first_rows(numbered(windows.group, classes)):
        found[windows.group[row]].append(int(classes[row]))
    return found
