"""Score a model on a dataset, and be plain about what it had heard before."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from hydrobeam.errors import InputError
from hydrobeam.model_info import Heard, ModelInfo
from model.calibration import probabilities
from model.examples import Examples
from model.fitted import compiled, outputs_for
from model.scored import Scored
from model.training import Trained
from model.windows import Floats, Windows

SCORES_VERSION = 1
# These choose which windows there are, not what a window looks like.
PLACEMENT_SETTINGS = ("channel", "trim_db", "skip_seconds", "overlap", "min_tail", "max_per_recording")


class Evaluation(NamedTuple):
    scores: dict[str, Any]  # as scores.json holds them
    scored: Scored


def check_compatible(model: ModelInfo, examples: Examples) -> None:
    config = examples.info.config
    if differences := list(_differences(model.front_end.model_dump(), config.front_end.model_dump())):
        raise InputError(
            f"{examples.folder} was built with another front end than the model's:\n  "
            + "\n  ".join(differences)
            + "\nBuild it again with the model's settings"
        )
    if not set(model.classes) & set(examples.info.classes):
        raise InputError(f"the dataset has none of the model's classes, which are: {', '.join(model.classes)}")
    if config.labels.multi and not model.multi_label:
        raise InputError("the dataset was built with labels.multi, and the model gives only one label a window")


def _differences(ours: Mapping[str, Any], theirs: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in ours.items():
        if isinstance(value, dict):
            yield from _differences(value, theirs[key], f"{prefix}{key}.")
        elif value != theirs[key] and key not in PLACEMENT_SETTINGS:
            yield f"{prefix}{key} is {theirs[key]}, not {value}"


def evaluate(graph: Any, model: ModelInfo, examples: Examples, split: str, include_seen: bool = False) -> Evaluation:
    """Groups that the model was trained or tuned on are left out if there are others, unless `include_seen`."""
    config = examples.info.config
    examples = scorable(examples)
    groups = set(examples.windows.group)
    trained, tuned = _groups_heard(model.trained_on, examples.windows), _groups_heard(model.tuned_on, examples.windows)
    seen, left_out, notes = trained | tuned, set(), []
    # Where the dataset's own splits share sound, that was asked for, and the unheard groups are no sample of it.
    elsewhere = {group for name, held in examples.info.groups.items() if name != split for group in held}
    as_asked = config.split.by in ("example", "time") or seen <= elsewhere
    if seen < groups and not (include_seen or as_asked):
        left_out, seen, examples = seen, set(), examples.of_groups(groups - seen)
        notes.append(
            f"Left out {len(left_out)} of {len(groups)} groups, which the model was trained or tuned on. "
            "--include-seen scores them too."
        )
    elif seen:
        notes.append(
            f"These are not scores on unseen sound: the model was {'trained' if trained else 'tuned'} on "
            f"{len(trained or tuned)} of these {len(groups)} groups, or on their recordings."
        )
    if not seen and config.split.by == "recording":
        notes.append("The split is by recording. Recordings of one tape or site on both sides flatter these scores.")
    scored = _match_classes(model, examples, examples.windows, outputs_for(examples, compiled(graph)))
    heading = {"split": split, "unseen": not seen, "seen_groups": sorted(seen), "left_out_groups": sorted(left_out)}
    return assess(scored, model.classes, examples, heading, notes)


def assess_held_out(trained: Trained, examples: Examples) -> Evaluation | None:
    """The scores that training itself saw."""
    if trained.held_out is None:
        return None
    model, (windows, logits) = trained.info, trained.held_out
    scored = _match_classes(model, examples, windows, probabilities(logits, model.multi_label))
    heading = {"split": "held-out", "unseen": False, "seen_groups": sorted(set(windows.group)), "left_out_groups": []}
    return assess(scored, model.classes, examples, heading, ["These windows also chose and calibrated the model."])


def scorable(examples: Examples) -> Examples:
    """Noisy copies are for training, except in the paper's order, which deals them to every split."""
    return replace(examples, clean_only=examples.info.config.order == "split-first")


def _groups_heard(heard: Heard, windows: Windows) -> set[str]:
    """A recording gives its group away, even where this dataset names its groups differently."""
    groups, recordings = set(heard.groups), set(heard.recordings)
    pairs = zip(windows.group, windows.recording, strict=True)
    return {group for group, recording in pairs if group in groups or recording in recordings}


def _match_classes(model: ModelInfo, examples: Examples, windows: Windows, scores: Floats) -> Scored:
    """The model's classes, then any others among these windows."""
    labels = examples.info.classes
    present = [labels[index] for index in np.flatnonzero(windows.classes_present)]
    return Scored.by(model, windows, labels, scores, list(dict.fromkeys([*model.classes, *present])))


def assess(
    scored: Scored, known: Sequence[str], examples: Examples, heading: dict[str, Any], notes: list[str]
) -> Evaluation:
    """`known` are the classes that could be predicted, and `heading` says what was scored."""
    scored = scored.in_order()
    recordings = scored.by_recording()
    window_figures = scored.figures()
    groups = {name: figures["groups"] for name, figures in window_figures["classes"].items()}
    remarks = {
        "Not classes of the model, so always counted as errors": [name for name in groups if name not in known],
        "No examples here, so no score": [name for name in groups if not groups[name]],
        "Scored on one group only, so with no interval": [name for name in groups if groups[name] == 1],
    }
    notes = [*notes, *(f"{remark}: {', '.join(names)}." for remark, names in remarks.items() if names)]
    if len(set(recordings.windows.recording)) < len(recordings.windows):
        notes.append("Some recordings count once for each of their labels or groups. Judge detection per window.")
    scores = {
        "format_version": SCORES_VERSION,
        "dataset": examples.folder,
        **heading,
        "classes": scored.classes,
        "multi_label": scored.thresholds is not None,
        "window": window_figures,
        "recording": recordings.figures(),
        "predictions": recordings.predictions(),
        "notes": notes,
    }
    return Evaluation(scores, scored)
