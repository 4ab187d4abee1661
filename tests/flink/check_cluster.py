"""Builds and predictions on a real Flink cluster. run.sh runs these, with the wheel's own interpreter."""

import shutil
import signal
import sys
from pathlib import Path

import psutil
import pytest

from tests.beam_pipeline.processes import contents, finish, receipts, start, start_build, succeed, wait_for, work_folder
from tests.building import sound, write, write_classes
from tests.flink.cluster import Cluster
from tests.prediction.making import rows_of, scene, trained


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    assert [name for name, state in psutil.net_if_stats().items() if state.isup] == ["lo"], "use run.sh"
    cluster = Cluster(Path(sys.prefix).parent, tmp_path_factory.mktemp("flink"))
    try:
        cluster.start()
        yield cluster
    finally:
        cluster.stop()


@pytest.fixture
def cluster(running):
    running.replace_task_managers()
    running.start_pool("threads")
    running.make_whole()
    return running


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = write_classes(tmp_path_factory.mktemp("señales de mar"), {"a": [60] * 7, "b é": [60] * 7})
    write(folder / "a/quieter.flac", sound(60, (0, 0), 300) / 4)
    return folder


@pytest.fixture(scope="module")
def expected(source, tmp_path_factory):
    succeed(start_build(source, out := tmp_path_factory.mktemp("local") / "out"))
    return contents(out)


def wait_until_rendering(out, build, expected):
    finished = wait_for(lambda: receipts(out), build)
    assert len(finished) < sum("tfrecord" in name for name in expected) / 2


def test_flink_gives_the_bytes_of_a_local_build(cluster, source, expected, tmp_path):
    cluster.start_pool("processes")
    build = start_build(source, out := tmp_path / "out", options=cluster.options())
    wait_until_rendering(out, build, expected)
    assert cluster.workers()
    assert succeed(build) == ""
    assert contents(out) == expected
    assert not work_folder(out).exists()


def test_flink_recovers_from_a_killed_task_manager(cluster, source, expected, tmp_path):
    build = start_build(source, out := tmp_path / "out", options=cluster.options())
    wait_until_rendering(out, build, expected)
    cluster.task_managers[0].kill()
    cluster.task_managers[0].wait()
    cluster.replace_task_managers()
    succeed(build)
    assert cluster.ask(f"jobs/{cluster.last_job()['jid']}/exceptions")["exceptionHistory"]["entries"]
    assert contents(out) == expected


def test_a_killed_worker_fails_the_job_and_the_next_run_keeps_its_shards(cluster, source, expected, tmp_path):
    build = start_build(source, out := tmp_path / "out", options=cluster.options())
    wait_until_rendering(out, build, expected)
    cluster.pool.kill()
    status, errors = finish(build)
    assert (status, len(errors.splitlines())) == (1, 2), errors
    assert "hydrobeam: the job failed" in errors
    assert not out.exists()

    kept = {path.name: path.stat().st_ino for path in work_folder(out).glob("*/*tfrecord*[0-9]")}
    noted = [path.stem for path in receipts(out)]
    cluster.start_pool("threads")
    cluster.make_whole()
    succeed(start_build(source, out, options=cluster.options()))
    assert contents(out) == expected
    assert all((out / name).stat().st_ino == kept[name] for name in noted)


def test_a_workers_error_arrives_as_one_line(cluster, source, expected, tmp_path):
    copy = shutil.copytree(source, tmp_path / "in")
    build = start_build(copy, out := tmp_path / "out", options=cluster.options())
    wait_until_rendering(out, build, expected)
    shutil.rmtree(copy)
    status, errors = finish(build)
    assert (status, len(errors.splitlines())) == (1, 2), errors
    assert errors.endswith(" changed or vanished during the build. Run the build again\n")


def test_ctrl_c_cancels_the_job(cluster, source, tmp_path):
    build = start_build(source, out := tmp_path / "out", options=cluster.options())
    wait_for(lambda: any(job["status"] == "RUNNING" for job in cluster.ask("jobs")["jobs"]), build, every_seconds=0.2)
    build.send_signal(signal.SIGINT)
    assert finish(build) == (130, "\nhydrobeam: interrupted\n")
    wait_for(lambda: cluster.last_job()["end-time"] > 0, every_seconds=0.5)
    assert cluster.last_job()["state"] == "CANCELED"
    assert not out.exists()


def test_flink_predicts_the_table_of_a_local_run(cluster, tmp_path_factory, tmp_path):
    for seed in range(4):
        write(tmp_path / f"audio/{seed}.flac", scene(seed=seed))
    predict = ["predict", str(trained(tmp_path_factory).litert), str(tmp_path / "audio"), "--out"]
    succeed(start([*predict, str(tmp_path / "local.csv")]))
    succeed(start([*predict, str(tmp_path / "flink.csv"), *cluster.options()]))
    assert (tmp_path / "flink.csv").read_bytes() == (tmp_path / "local.csv").read_bytes()
    assert len(rows_of((tmp_path / "flink.csv").read_text())) == 16
