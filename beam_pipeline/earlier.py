"""What a build takes over from an earlier dataset of the same collection, and from attempts that did not finish."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from beam_pipeline.output import Output
from beam_pipeline.receipts import read_receipts
from hydrobeam import storage
from hydrobeam.config.build import BuildSettings
from hydrobeam.dataset.history import History, read_history
from hydrobeam.dataset.info import ShardInfo, read_info
from hydrobeam.scan.cache import Stored, index_cache

log = logging.getLogger(__name__)


class Reusable(NamedTuple):
    location: str
    info: ShardInfo
    doomed: bool  # deleted once this build is published, so the two may share their bytes on disk


@dataclass(frozen=True)
class Earlier:
    history: History = field(default_factory=History)
    surveys: dict[str, Stored] = field(default_factory=dict)  # by cache key
    shards: dict[str, Reusable] = field(default_factory=dict)  # by recipe


def _by_recipe(folder: str, shards: Iterable[ShardInfo], doomed: bool) -> dict[str, Reusable]:
    return {shard.recipe: Reusable(storage.join(folder, shard.file), shard, doomed) for shard in shards}


def read_earlier(named: str | None, output: Output, settings: BuildSettings) -> Earlier:
    """`named` is the dataset given with --from. Without one, it is the dataset that this build replaces."""
    dataset = named or (output.out if output.replaces else None)
    earlier = _read_dataset(dataset, settings, bool(named), dataset == output.out) if dataset else Earlier()
    for attempt in output.unfinished:
        earlier.shards.update(_by_recipe(attempt, read_receipts(attempt), doomed=True))
        # A stored survey of a known recording means that it is unchanged, which an attempt's survey cannot promise.
        if not earlier.history.recordings:
            earlier.surveys.update(index_cache(attempt))
    if output.unfinished:
        log.info("Carrying on from an unfinished build in %s.", output.work)
    return earlier


def _read_dataset(dataset: str, settings: BuildSettings, named: bool, doomed: bool) -> Earlier:
    """Unless --from `named` the dataset, new rules for splitting mean that the user wants a new split."""
    info = read_info(dataset)
    if "example" in (info.config.split.by, settings.split.by):
        log.warning("A split by example cannot be kept, so test data of %s may now be trained on.", dataset)
        history = History(links=read_history(dataset).links)
    elif named or (info.config.split, info.config.group) == (settings.split, settings.group):
        log.info("Groups keep the splits they have in %s. To split afresh, build into a new folder.", dataset)
        history = read_history(dataset)
    else:
        log.warning("The split settings differ from those of %s, so its test data may now be trained on.", dataset)
        history = History(links=read_history(dataset).links)
    return Earlier(history, dict(index_cache(dataset)), _by_recipe(dataset, info.shards, doomed))
