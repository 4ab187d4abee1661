"""Each finished shard leaves a receipt, by which a later attempt finds it. Receipts lie beside an attempt's folder."""

from contextlib import suppress

from hydrobeam import storage
from hydrobeam.dataset.info import ShardInfo

SUFFIX = ".receipts"


def write_receipt(attempt: str, shard: ShardInfo) -> None:
    storage.write_bytes(storage.join(attempt + SUFFIX, f"{shard.file}.json"), shard.model_dump_json().encode())


def list_receipts(attempt: str) -> list[str]:
    files = storage.list_files(attempt + SUFFIX) if storage.exists(attempt + SUFFIX) else []
    return [file.location for file in files if file.location.endswith(".json")]


def read_receipts(attempt: str) -> list[ShardInfo]:
    shards = []
    for content in storage.side_by_side(storage.read_bytes, list_receipts(attempt)):
        with suppress(ValueError):  # cut short by a power failure
            shards.append(ShardInfo.model_validate_json(content))
    return shards
