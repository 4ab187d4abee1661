from collections import Counter

from beam_pipeline import write_behind
from hydrobeam import storage
from hydrobeam.dataset.info import read_info
from hydrobeam.dataset.shard import is_intact
from tests.building import build, sound, write


def test_only_large_shards_are_released_and_a_failure_to_release_harms_none(tmp_path, monkeypatch):
    for number in range(8):
        write(tmp_path / "audio" / "ab"[number % 2] / f"{number}.wav", sound(3, number, 300 + 100 * number))
    released, uncache = Counter(), storage.uncache

    def release_and_fail(location):
        released[location.rsplit("/", 1)[1]] += 1
        uncache(location)
        raise OSError("moved")

    monkeypatch.setattr(storage, "uncache", release_and_fail)
    build(tmp_path / "audio", tmp_path / "small")
    write_behind._thread.submit(int).result()
    assert not released

    monkeypatch.setattr(write_behind, "LARGE_SHARD_BYTES", 1)
    build(tmp_path / "audio", tmp_path / "large")
    write_behind._thread.submit(int).result()
    shards = read_info(tmp_path / "small").shards
    assert set(released) == {shard.file for shard in shards}
    assert all(is_intact(f"{tmp_path}/large/{shard.file}", shard) for shard in shards)
