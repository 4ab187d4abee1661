"""Whatever ends a build, no earlier dataset is harmed, and the next run keeps what was finished."""

import os
import random
import shutil
import signal
import sys
import threading
import time
from itertools import count

import pytest

from beam_pipeline import local_workers
from beam_pipeline.output import claimed
from beam_pipeline.tasks import rendering, scanning
from hydrobeam import storage
from hydrobeam.cli import main
from hydrobeam.dataset.info import read_info
from tests.beam_pipeline.processes import contents, finish, receipts, start_build, succeed, wait_for, work_folder
from tests.building import CLEAN, SMALL, build, build_arguments, write_classes

# Holds a build in its sixth shard and every later one.
STALL = """
import itertools, time, beam_pipeline.tasks.rendering as rendering
calls, write_shard = itertools.count(), rendering.write_shard
rendering.write_shard = lambda *arguments: write_shard(*arguments) if next(calls) < 5 else time.sleep(3600)
"""
OTHER = [*CLEAN, "spectrogram.bands=16", "splice.max_per_recording=1"]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's process controls")


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return write_classes(tmp_path_factory.mktemp("in"), {"a": [2] * 4, "b": [2] * 4})


@pytest.fixture(scope="module")
def undisturbed(source, tmp_path_factory):
    """A first dataset, and the one that replaces it."""
    out = tmp_path_factory.mktemp("undisturbed")
    build(source, out / "old", *OTHER)
    build(source, shutil.copytree(out / "old", out / "new"), options=["--overwrite"])
    build(source, out / "fresh")
    return out


@pytest.fixture
def out(undisturbed, tmp_path):
    return shutil.copytree(undisturbed / "old", tmp_path / "out")


def run(source, out, *options):
    return main(build_arguments(source, out, *SMALL, options=options))


def spy(monkeypatch, module, name):
    calls, function = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *arguments: calls.append(arguments) or function(*arguments))
    return calls


def stalled(source, out, *options):
    process = start_build(source, out, options=options, before=STALL)
    try:
        wait_for(lambda: len(receipts(out)) == 5, process)
    except BaseException:
        process.kill()
        raise
    return process


def test_a_second_build_is_refused_and_after_a_kill_the_next_keeps_the_finished_work(
    source, undisturbed, tmp_path, monkeypatch, capsys
):
    process = stalled(source, out := tmp_path / "out")
    status = run(source, out)
    process.kill()
    finish(process)
    assert status == 2
    assert "another build is writing" in capsys.readouterr().err
    assert not out.exists()

    (receipts(out)[0].parent.with_suffix("") / receipts(out)[0].stem).write_bytes(b"damaged")
    written, scanned = spy(monkeypatch, rendering, "write_shard"), spy(monkeypatch, scanning, "survey")
    assert len(build(source, out).shards) == len(written) + 4
    assert not scanned
    assert contents(out) == contents(undisturbed / "fresh")
    assert list(tmp_path.iterdir()) == [out]


@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_ends_the_build_and_spares_the_earlier_dataset(source, undisturbed, out, workers):
    process = stalled(source, out, "--overwrite", f"--workers={workers}")
    process.send_signal(signal.SIGINT)
    status, errors = finish(process)
    assert status == 130
    assert "Finished shards (5) are kept" in errors
    assert "Traceback" not in errors
    assert contents(out) == contents(undisturbed / "old")
    build(source, out, options=["--overwrite"])
    assert contents(out) == contents(undisturbed / "new")


def test_kills_at_random_moments_harm_nothing(source, undisturbed, out):
    moments = random.Random(0)
    for _ in range(3):
        before = len(receipts(out))
        process = start_build(source, out, options=["--overwrite"])
        wanted = before + moments.randrange(len(read_info(undisturbed / "new").shards))
        wait_for(lambda: len(receipts(out)) >= wanted or process.poll() is not None)  # noqa: B023
        time.sleep(moments.uniform(0, 0.02))
        process.kill()
        finish(process)
        assert not out.exists() or contents(out) in (contents(undisturbed / "old"), contents(undisturbed / "new"))
    build(source, out, options=["--overwrite"])
    assert contents(out) == contents(undisturbed / "new")
    assert not work_folder(out).exists()


@pytest.mark.parametrize("start", ["nothing", "an empty folder", "a dataset", "a dataset and notes"])
def test_a_crash_at_any_step_of_publishing_is_made_good(undisturbed, tmp_path, monkeypatch, start):
    """The disk is copied before each change to it, and each copy is what a kill at that moment would leave."""
    (live := tmp_path / "live").mkdir()
    out, numbers, notes = live / "out", count(), {"notes.txt": b"mine"} if "notes" in start else {}
    if "dataset" in start:
        shutil.copytree(undisturbed / "old", out)
    elif "empty" in start:
        out.mkdir()
    for name, content in notes.items():
        (out / name).write_bytes(content)
    old, new = contents(out) if out.exists() else {}, contents(undisturbed / "new") | notes

    def after_a_copy(change):
        def changed(*arguments, **options):
            shutil.copytree(live, tmp_path / f"crash{next(numbers)}", copy_function=os.link)
            return change(*arguments, **options)

        return changed

    with claimed(str(out), overwrite=True) as output, monkeypatch.context() as patch:
        shutil.copytree(undisturbed / "new", output.folder, dirs_exist_ok=True)
        patch.setattr(storage, "REQUESTS_AT_ONCE", 1)
        patch.setattr(os, "replace", after_a_copy(os.replace))
        patch.setattr(storage, "remove", after_a_copy(storage.remove))
        output.publish()
    assert contents(out) == new
    assert next(numbers) > 3
    for crashed in tmp_path.glob("crash*"):
        if (crashed / "out/build.json").exists():
            assert contents(crashed / "out") in (old, new)
        with claimed(str(crashed / "out"), overwrite=True):
            assert (contents(crashed / "out") if (crashed / "out").exists() else {}) in (old, new)


@on_linux
def test_a_full_disk_is_named_and_spares_the_earlier_dataset(source, undisturbed, out):
    limit = max(shard.size_bytes for shard in read_info(undisturbed / "new").shards) - 1
    no_room = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({limit}, {limit}))"
    status, errors = finish(start_build(source, out, options=["--overwrite"], before=no_room))
    assert status == 1
    assert errors.splitlines()[-1].startswith(f"hydrobeam: [Errno 27] File too large: '{work_folder(out)}")
    assert contents(out) == contents(undisturbed / "old")
    assert not list(work_folder(out).rglob("*.tmp"))


@on_linux
@pytest.mark.parametrize("name", ["out", "out/new"])
def test_a_read_only_output_is_refused(source, undisturbed, out, name):
    without_roots_powers = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    out.chmod(0o555)
    status, errors = finish(
        start_build(source, out.parent / name, options=["--overwrite"], prefix=without_roots_powers)
    )
    out.chmod(0o755)
    assert (status, len(errors.splitlines())) == (2, 1)
    assert f"cannot write to {out.parent / name}" in errors
    assert contents(out) == contents(undisturbed / "old")


def test_a_failure_in_one_thread_stops_the_others(source, tmp_path, monkeypatch, capsys):
    calls, failed, write_shard = [], threading.Event(), rendering.write_shard

    def fail_in_the_second_thread(*arguments):
        calls.append(threading.get_ident())
        if threading.get_ident() != calls[0]:
            failed.set()
            raise MemoryError("no more")
        failed.wait(60)
        time.sleep(0.1)
        return write_shard(*arguments)

    monkeypatch.setattr(rendering, "write_shard", fail_in_the_second_thread)
    assert run(source, tmp_path / "out", "--workers=2") == 1
    assert capsys.readouterr().err.endswith("hydrobeam: MemoryError: no more\n")
    assert len(calls) < 5


def test_running_every_task_twice_at_once_changes_nothing(source, undisturbed, tmp_path, monkeypatch):
    submit = local_workers.Pool.submit

    def twice(pool, *call):
        first, second = submit(pool, *call), submit(pool, *call)
        first.result()
        return second

    monkeypatch.setattr(local_workers.Pool, "submit", twice)
    build(source, tmp_path / "out", options=["--workers=2"])
    assert contents(tmp_path / "out") == contents(undisturbed / "fresh")


def test_what_appears_at_the_output_during_a_build_is_left_alone(source, tmp_path, monkeypatch):
    out, renderer = tmp_path / "out", rendering.Renderer
    monkeypatch.setattr(rendering, "Renderer", lambda *given: write_classes(out, {"a": [1]}) and renderer(*given))
    assert run(source, out, "--overwrite") == 2
    assert [path.name for path in out.iterdir()] == ["a"]


def test_overwriting_keeps_a_link_and_the_users_own_files(source, undisturbed, out, tmp_path):
    (tmp_path / "link").symlink_to(out)
    shutil.copytree(source, out / "recordings")
    build(out / "recordings", tmp_path / "link", options=["--overwrite"])
    assert (tmp_path / "link").is_symlink()
    assert {path.name for path in out.iterdir()} == {*contents(undisturbed / "new"), "recordings"}
    assert read_info(out).shards == read_info(undisturbed / "new").shards


def test_a_dataset_given_with_from_shares_no_bytes_on_disk(source, undisturbed, tmp_path):
    info = build(source, tmp_path / "out", options=["--from", undisturbed / "new"])
    assert {(tmp_path / "out" / shard.file).stat().st_nlink for shard in info.shards} == {1}


def test_spaces_and_accents_in_every_path(source, undisturbed, tmp_path):
    (folder := tmp_path / "señal de l'été [1]").mkdir()
    (folder / "entorno é").symlink_to(sys.prefix)
    python = folder / "entorno é" / os.path.relpath(sys.executable, sys.prefix)
    shutil.copytree(source, folder / "grabación 1")
    environment = os.environ | {"TMPDIR": str(folder)}
    succeed(start_build("grabación 1", "salida ü/x y", python=python, cwd=folder, env=environment))
    assert read_info(folder / "salida ü/x y").shards == read_info(undisturbed / "fresh").shards


def test_verify_names_each_bad_shard(out, capsys):
    assert main(["inspect", str(out), "--verify"]) == 0
    damaged, missing, sound = (out / shard.file for shard in read_info(out).shards[:3])
    damaged.write_bytes(damaged.read_bytes()[::-1])
    missing.unlink()
    capsys.readouterr()
    assert main(["inspect", str(out), "--verify"]) == 2
    errors = capsys.readouterr().err
    assert f"{damaged.name} is damaged" in errors
    assert f"{missing.name} is missing" in errors
    assert sound.name not in errors
