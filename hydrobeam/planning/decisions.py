"""What a build adds to its dataset's history."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

from hydrobeam.catalog.types import SPLITS
from hydrobeam.dataset.history import History
from hydrobeam.planning.selection import Selection
from hydrobeam.splicing.stretches import blocks_among


class Decision(NamedTuple):
    section: Literal["groups", "audio", "blocks", "recordings"]
    key: str
    value: Any = None


def decisions(selection: Selection) -> Iterator[Decision]:
    groups = {unit.group: split for unit, split in sorted(selection.split_of.items(), key=_held_out_last)}
    groups |= {old: groups[new] for survey in selection.surveys for old, new in survey.joined if new in groups}
    yield from (Decision("groups", group, split) for group, split in groups.items())
    for survey in selection.surveys:
        if not (units := {splice.unit for splice in survey.splices}):
            continue
        yield Decision("recordings", survey.recording.name)
        split, *other_splits = {selection.split_of.get(unit) for unit in units}
        if split and not other_splits:
            yield from (Decision("audio", key, split) for key in (survey.probe_hash, survey.content_hash) if key)
        former = (old for old, _ in survey.joined)
        if blocks := blocks_among([*former, *({unit.group for unit in units} - {new for _, new in survey.joined})]):
            kept = sorted({*blocks, *(survey.past.blocks or ())})
            yield from (Decision("blocks", key, kept) for key in (survey.recording.name, survey.probe_hash))


def _held_out_last(item: tuple[Any, ...]) -> int:
    """Of the splits that one key is in, the most held-out one is remembered."""
    return SPLITS.index(item[-1])


def updated(earlier: History, decided: Iterable[Decision]) -> History:
    new: dict[str, list[tuple[str, Any]]] = {"groups": [], "audio": [], "blocks": [], "recordings": []}
    for section, key, value in decided:
        new[section].append((key, value))
    return History.model_construct(
        groups=dict(sorted((earlier.groups | dict(sorted(new["groups"], key=_held_out_last))).items())),
        audio=dict(sorted((earlier.audio | dict(sorted(new["audio"], key=_held_out_last))).items())),
        blocks=dict(sorted((earlier.blocks | dict(sorted(new["blocks"]))).items())),
        recordings=sorted(name for name, _ in new["recordings"]),
    )
