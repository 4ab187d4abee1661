"""Which shard an example goes to. This depends on the data and the settings, never on the workers."""

import math
from typing import NamedTuple

from hydrobeam.catalog.types import Split
from hydrobeam.config.build import BuildSettings
from hydrobeam.dataset.tfds_files import shard_name

# Well under 100 MB, since a worker holds one whole shard in memory to shuffle it.
SHARD_BYTES = 64_000_000
METADATA_BYTES = 4096  # an upper bound for one record
SHARD_MULTIPLE = 16  # so that 2, 4, 8 or 16 workers get equal shares
RUN_SPLICES = 8
RUNS_PER_SHARD = 4


class ShardId(NamedTuple):
    split: Split
    number: int
    of: int

    @property
    def file(self) -> str:
        return shard_name(*self)


class Sharding(NamedTuple):
    """A split's examples are dealt to its shards in turn, in runs, so that neighbours are decoded together."""

    split: Split
    examples: int
    shards: int
    run_examples: int

    def shard_at(self, position: int) -> ShardId:
        return ShardId(self.split, position // self.run_examples % self.shards, self.shards)


def plan_shards(split: Split, examples: int, variants: int, settings: BuildSettings) -> Sharding:
    capacity = SHARD_BYTES // (2 * math.prod(settings.shape) + METADATA_BYTES)
    run_splices = min(max(examples // (variants * SHARD_MULTIPLE * RUNS_PER_SHARD), 1), RUN_SPLICES)
    run_examples = min(run_splices * variants, max(capacity // RUNS_PER_SHARD, 1))
    runs = math.ceil(examples / run_examples)
    needed = math.ceil(runs / (capacity // run_examples))
    return Sharding(split, examples, min(math.ceil(needed / SHARD_MULTIPLE) * SHARD_MULTIPLE, runs), run_examples)
