"""gs:// and s3:// as source and as output."""

import json
import uuid
from itertools import count

import numpy as np
import pytest

import hydrobeam
from beam_pipeline import locking
from beam_pipeline.output import claimed
from beam_pipeline.tasks import rendering, scanning
from hydrobeam import buckets, storage
from hydrobeam.audio import open_audio
from hydrobeam.cli import main
from hydrobeam.dataset.info import read_info
from hydrobeam.errors import HydrobeamError
from tests.beam_pipeline.emulators import BUCKET, download, emulated, needs_emulators, portable, upload
from tests.beam_pipeline.processes import contents, finish, start_build, wait_for
from tests.building import CLEAN, SMALL, build, build_arguments, sound, write, write_classes

pytestmark = needs_emulators


@pytest.fixture(scope="module")
def proxies():
    with emulated() as running:
        yield running


@pytest.fixture(params=["gs", "s3"])
def protocol(request):
    return request.param


@pytest.fixture
def proxy(proxies, protocol):
    yield proxies[protocol]
    proxies[protocol].fault = lambda request: None


@pytest.fixture
def root(proxy, protocol, monkeypatch):
    monkeypatch.setattr(locking, "HEARTBEAT_SECONDS", 0.5)
    return f"{protocol}://{BUCKET}/{uuid.uuid4().hex[:6]} é"


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    folder = write_classes(tmp_path_factory.mktemp("in"), {"a": [1] * 3, "b [é]": [1] * 3})
    (folder / "a/0.wav").rename(folder / "a/no. #1? 50% + more.wav")
    return folder


@pytest.fixture(scope="module")
def local(recordings, tmp_path_factory):
    build(recordings, out := tmp_path_factory.mktemp("local") / "out", *CLEAN)
    return out


def run(source, out, *settings, options=()):
    return main(build_arguments(source, out, *SMALL, *CLEAN, *settings, options=options))


def test_a_build_from_and_into_a_bucket_gives_the_local_bytes(root, recordings, local):
    assert run(upload(recordings, f"{root}/in"), f"{root}/out") == 0
    assert portable(download(f"{root}/out")) == portable(contents(local))
    assert main(["inspect", f"{root}/out", "--verify"]) == 0
    assert run(f"{root}/in", f"{root}/out") == 2
    assert run(recordings, f"{root}/in", options=["--overwrite"]) == 2


def test_a_collection_grows_in_a_bucket(root, proxy, recordings, tmp_path, monkeypatch):
    source, out = upload(recordings, f"{root}/in"), f"{root}/out"
    assert run(source, out) == 0
    before, groups = download(out), read_info(out).groups
    proxy.requests.clear()
    assert run(source, out, options=["--overwrite"]) == 0
    assert not [request for request in proxy.requests if ".wav" in request.path]
    assert download(out) == before

    storage.write_bytes(f"{out}/notes.txt", b"mine")
    for seed, name in enumerate(["a/1.wav", "a/new.wav", "b [é]/new.wav"]):
        storage.copy(str(write(tmp_path / "new.wav", sound(1, seed=99 + seed))), f"{source}/{name}")
    scanned, survey = [], scanning.survey
    monkeypatch.setattr(scanning, "survey", lambda found, *rest: scanned.append(found.name) or survey(found, *rest))
    assert run(source, out, options=["--overwrite"]) == 0
    info = read_info(out)
    assert sorted(scanned) == ["a/1.wav", "a/new.wav", "b [é]/new.wav"]
    assert all(set(groups[split]) <= set(info.groups[split]) for split in groups)
    assert {name for name in download(out) if "tfrecord" in name} == {shard.file for shard in info.shards}
    assert storage.read_bytes(f"{out}/notes.txt") == b"mine"


def test_a_stamp_sees_a_change_by_another_client_after_a_listing(root, protocol):
    storage.write_bytes(location := f"{root}/a.wav", b"one")
    listed = storage.stamps([location, f"{root}/none/b.wav"])
    assert listed == {location: storage.stamp(location), f"{root}/none/b.wav": ""}
    type(buckets._filesystem(root))(skip_instance_cache=True).pipe_file(location, b"two")
    assert storage.stamp(location) not in ("", listed[location])


def test_names_are_never_patterns_or_prefixes(root):
    for name in ("a1/x", "a[1]/x", "a[1]b/x", "a*"):
        storage.write_bytes(f"{root}/{name}", b"")
    storage.remove(f"{root}/a[1]")
    storage.remove(f"{root}/a*")
    assert storage.names_in(root) == ["a1", "a[1]b"]


def test_a_span_of_a_long_file_is_read_by_range(root, proxy, tmp_path):
    storage.copy(str(write(tmp_path / "long.wav", samples := sound(600))), f"{root}/long.wav")
    proxy.requests.clear()
    with open_audio(f"{root}/long.wav") as reader:
        assert np.allclose(reader.read(4_000_000, 4_008_000)[:, 0], samples[4_000_000:4_008_000], atol=1e-4)
    assert sum(request.reply_bytes for request in proxy.requests) < 1_000_000


def test_a_dropped_connection_is_retried(root, proxy, recordings, local):
    source, reads = upload(recordings, f"{root}/in"), count()
    proxy.fault = lambda request: "cut" if request.first_byte is not None and next(reads) in (1, 8) else None
    assert run(source, f"{root}/out") == 0
    assert next(reads) > 8
    assert portable(download(f"{root}/out")) == portable(contents(local))


@pytest.mark.parametrize(("name", "fault"), [("x.wav", "short"), ("x.flac", 403), ("x.mp3", 404), ("x.ogg", "short")])
def test_a_read_that_fails_half_way_fails_the_build(root, proxy, tmp_path, capsys, monkeypatch, name, fault):
    monkeypatch.setattr(buckets, "FIRST_REQUEST_BYTES", 4096)
    write(write_classes(tmp_path / "in", {"a": [1]}) / "a" / name, sound(40))
    source = upload(tmp_path / "in", f"{root}/in")
    proxy.fault = lambda request: fault if name in request.path and (request.first_byte or 0) > 20_000 else None
    assert run(source, tmp_path / "out") == 1
    assert f"cannot read {source}/a/{name}" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_refused_request_is_not_taken_for_a_missing_file(root, proxy):
    proxy.fault = lambda request: 403
    with pytest.raises(HydrobeamError, match="cannot read"):
        storage.exists(f"{root}/a.wav")


def test_a_second_build_is_refused_while_the_first_is_alive(root, recordings, capsys):
    with claimed(f"{root}/out", overwrite=False):
        assert run(recordings, f"{root}/out") == 2
    assert "another build is writing" in capsys.readouterr().err
    assert not storage.exists(f"{root}/out")


@pytest.mark.parametrize("replacing", [False, True])
def test_a_kill_while_publishing_leaves_no_mark_and_loses_no_shard(
    root, proxy, recordings, local, monkeypatch, replacing
):
    out, options, copies, killed = f"{root}/out", ["--overwrite"] * replacing, count(), []
    if replacing:
        assert run(recordings, out, "spectrogram.bands=16") == 0
    process = start_build(recordings, out, *CLEAN, options=options)

    def kill_at_the_third_copy(request):
        copying = request.method in ("PUT", "POST") and "/out/hydrobeam-" in request.path
        if copying and next(copies) == 2:
            killed.append(process.kill())

    proxy.fault = kill_at_the_third_copy
    assert finish(process)[0] == -9
    wait_for(lambda: killed)
    assert main(["inspect", out]) == 2
    monkeypatch.setattr(rendering, "Renderer", None)
    assert run(recordings, out, options=options) == 0
    assert portable(download(out)) == portable(contents(local))


def test_loading_training_and_evaluating_read_from_a_bucket(root, local, tmp_path, capsys):
    dataset = upload(local, f"{root}/dataset")
    for here, there in zip(*(hydrobeam.load(d, batch_size=3, metadata=True) for d in (local, dataset)), strict=True):
        assert all(np.array_equal(here[name], there[name]) for name in here)
    train = ["train", dataset, "--out", f"{root}/model", "--config", "small", "--set", "train.epochs=1"]
    assert main(train) == 0
    capsys.readouterr()
    assert main(["evaluate", f"{root}/model", dataset, "--json"]) == 0
    assert len(json.loads(capsys.readouterr().out)["predictions"]) == len(read_info(local).groups["test"])

    shard = read_info(local).shards[0].file
    storage.write_bytes(f"{dataset}/{shard}", (local / shard).read_bytes()[::-1])
    assert main([*train, "--overwrite"]) == 2
    assert shard in capsys.readouterr().err
