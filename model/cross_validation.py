"""Grouped k-fold cross-validation: every group is scored once, by a model that never heard it."""

import logging
import tempfile
from typing import Any

from hydrobeam import storage
from hydrobeam.config.training import TrainSettings
from hydrobeam.errors import InputError
from model.evaluation import Evaluation, assess, scorable
from model.examples import Examples
from model.fitted import compiled, outputs_for
from model.folds import deal_groups, validation_folds
from model.frozen_features import FrozenFeatures
from model.metrics import headline
from model.scored import Scored
from model.training import check_trainable, train_model

VALIDATION_ONE_IN = 6

log = logging.getLogger(__name__)


def cross_validate(examples: Examples, folds: int, settings: TrainSettings) -> Evaluation:
    check_trainable(examples, settings)
    windows, classes = examples.windows, examples.info.classes
    groups = set(windows.group)
    if not 2 <= folds <= len(groups):
        raise InputError(f"--folds must be from 2 to the number of groups, {len(groups)}")
    parts: list[Scored] = []
    by_fold: list[dict[str, Any]] = []
    unlearnt = set()
    with tempfile.TemporaryDirectory() as scratch:
        features = FrozenFeatures(examples, examples, settings, scratch) if settings.network == "pretrained" else None
        for number, held in enumerate(deal_groups(windows, folds, settings.seed), start=1):
            log.info("Fold %d of %d", number, folds)
            inner = validation_folds(windows[~windows.in_groups(held)], VALIDATION_ONE_IN, settings.seed)
            tuning = max(inner, key=len, default=set())
            train = examples.of_groups(groups - held - tuning)
            validation = scorable(examples.of_groups(tuning)) if tuning else None
            trained = train_model(train, validation, features, settings, storage.join(scratch, str(number)))

            test = scorable(examples.of_groups(held))
            parts.append(
                Scored.by(trained.info, test.windows, classes, outputs_for(test, compiled(trained.graph)), classes)
            )
            recordings = parts[-1].by_recording()
            by_fold.append({"groups": sorted(held), **headline(recordings.windows.labels, recordings.predicted)})
            present = test.windows.classes_present
            unlearnt |= {
                name for name, here in zip(classes, present, strict=True) if here and name not in trained.info.classes
            }

    notes = ["Macro-F1 per recording in each fold: " + ", ".join(f"{fold['macro_f1']:.3f}" for fold in by_fold) + "."]
    if unlearnt:
        notes.append(f"Every group in one fold, so never learnt and counted as errors: {', '.join(sorted(unlearnt))}.")
    unseen = examples.info.config.split.by != "time"
    if not unseen:
        notes.append("These are not scores on unseen sound: the groups are blocks of time within recordings.")
    heading = {"split": f"{folds} folds", "unseen": unseen, "folds": by_fold}
    return assess(Scored.join(parts), classes, examples, heading, notes)
