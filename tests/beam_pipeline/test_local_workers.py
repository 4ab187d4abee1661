"""A local build whose workers are processes, as a large input gets."""

import os
import signal
import sys

import psutil
import pytest

from beam_pipeline import local_workers
from hydrobeam.dataset.info import read_info
from hydrobeam.errors import HydrobeamError, InputError
from tests.beam_pipeline.processes import contents, finish, receipts, start_build, succeed, wait_for, work_folder
from tests.building import build, write_classes

# The driver's own worker is a process too, so that every task is seen to cross a pipe.
ONLY_PROCESSES = """
from beam_pipeline import local_workers
started = local_workers.started
local_workers.started = lambda workers, processes: started(2, 2)
"""
# After four shards, the build slows to a crawl.
STALL = f"""{ONLY_PROCESSES}
import itertools, time
shards, submit = itertools.count(), local_workers.Pool.submit
local_workers.Pool.submit = lambda pool, task, *rest: (
    submit(pool, time.sleep, 1) and submit(pool, task, *rest)
    if task.__name__ == "fulfil" and next(shards) >= 4
    else submit(pool, task, *rest)
)
"""
on_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals")


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return write_classes(tmp_path_factory.mktemp("in"), {"a": [4] * 7, "b": [4] * 7})


@pytest.fixture(scope="module")
def undisturbed(source, tmp_path_factory):
    build(source, out := tmp_path_factory.mktemp("undisturbed") / "out", options=["--workers=1"])
    return contents(out)


def test_processes_give_the_same_bytes_from_any_folder(source, undisturbed, tmp_path):
    (folder := tmp_path / "señal de l'été").mkdir()
    (folder / "numpy.py").write_text("raise SystemExit('shadowed')")
    succeed(start_build(source, "out", before=ONLY_PROCESSES, cwd=folder))
    assert contents(folder / "out") == undisturbed


@on_posix
@pytest.mark.parametrize(
    ("victim", "blow", "status", "message"),
    [
        ("worker", signal.SIGKILL, 1, "a worker process died (status -9)"),
        ("driver", signal.SIGKILL, -signal.SIGKILL, ""),
        ("driver", signal.SIGINT, 130, "interrupted"),
    ],
)
def test_whatever_dies_no_worker_is_left_and_the_next_run_finishes(
    source, undisturbed, tmp_path, victim, blow, status, message
):
    process = start_build(source, out := tmp_path / "out", before=STALL)
    wait_for(lambda: len(receipts(out)) >= 4, process)
    workers = psutil.Process(process.pid).children()
    (workers[0] if victim == "worker" else process).send_signal(blow)
    ended, errors = finish(process)  # the workers share its standard error, so this waits for them too
    assert (ended, len(workers)) == (status, 2)
    assert message in errors
    assert "Traceback" not in errors
    assert not out.exists()
    build(source, out)
    assert contents(out) == undisturbed
    assert not work_folder(out).exists()


def test_a_worker_may_print_and_its_error_keeps_its_type(tmp_path):
    with local_workers.started(1, 1):
        pool = local_workers.current
        assert pool.submit(print, "noise").result() is None
        assert pool.submit(os.getpid).result() != os.getpid()
        with pytest.raises(InputError, match="is not a dataset"):
            pool.submit(read_info, tmp_path).result()


def test_a_worker_that_prints_as_it_starts_reports_an_error_that_cannot_be_pickled(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("print('welcome', end='', flush=True)")
    monkeypatch.syspath_prepend(tmp_path)
    with local_workers.started(1, 1), pytest.raises(HydrobeamError, match=r"^ValueError: <function"):
        local_workers.current.submit(exec, "raise ValueError(lambda: 0)").result()
