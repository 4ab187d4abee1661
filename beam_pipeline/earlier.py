"""What a build takes over from an earlier dataset of the same collection."""

import logging
from dataclasses import dataclass, field

from hydrobeam import storage
from hydrobeam.config.build import BuildSettings
from hydrobeam.dataset.history import History, read_history
from hydrobeam.dataset.info import ShardInfo, read_info
from hydrobeam.scan.cache import read_cache

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Earlier:
    history: History = field(default_factory=History)
    surveys: dict[str, bytes] = field(default_factory=dict)  # by cache key
    shards: dict[str, tuple[str, ShardInfo]] = field(default_factory=dict)  # by recipe, each with its location


def read_earlier(dataset: str, settings: BuildSettings, named: bool) -> Earlier:
    """Unless --from `named` the dataset, new rules for splitting mean that the user wants a new split."""
    info = read_info(dataset)
    if named or (info.config.split, info.config.group) == (settings.split, settings.group):
        log.info("Groups keep the splits they have in %s. To split afresh, build into a new folder.", dataset)
        history = read_history(dataset)
    else:
        log.warning("The split settings differ from those of %s, so its test data may now be trained on.", dataset)
        history = History(links=read_history(dataset).links)
    shards = {shard.recipe: (storage.join(dataset, shard.file), shard) for shard in info.shards}
    return Earlier(history, read_cache(dataset), shards)
