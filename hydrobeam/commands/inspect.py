"""Print a dataset's summary again."""

import argparse
import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

from hydrobeam.commands.options import add_json_option
from hydrobeam.errors import InputError

if TYPE_CHECKING:
    from hydrobeam.dataset.info import ShardInfo

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset", metavar="DATASET", help="a folder that `build` made")
    parser.add_argument("--verify", action="store_true", help="read every shard, and compare it with its checksum")
    add_json_option(parser)


def _verify(dataset: str, shards: Sequence["ShardInfo"]) -> None:
    from tqdm import tqdm

    from hydrobeam import storage
    from hydrobeam.dataset.shard import is_intact

    def fault(shard: "ShardInfo") -> str:
        location = storage.join(storage.absolute(dataset), shard.file)
        intact = is_intact(location, shard)
        bar.update(shard.size_bytes)
        return "" if intact else f"\n  {shard.file} is {'damaged' if storage.exists(location) else 'missing'}"

    with tqdm(desc="verify", total=sum(s.size_bytes for s in shards), unit="B", unit_scale=True, disable=None) as bar:
        faults = list(filter(None, storage.side_by_side(fault, shards)))
    if faults:
        raise InputError(
            f"{len(faults)} of the {len(shards)} shards of {dataset} failed the check. "
            f"Copy the dataset again, or repeat its build with --overwrite, which remakes only these:{''.join(faults)}"
        )
    log.info("All %d shards match their checksums.", len(shards))


def run(args: argparse.Namespace) -> None:
    from hydrobeam.dataset.info import read_info
    from hydrobeam.dataset.summary import summarise

    info = read_info(args.dataset)
    if args.verify:
        _verify(args.dataset, info.shards)
    print(info.model_dump_json(indent=2) if args.json else summarise(info))
