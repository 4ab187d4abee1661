"""All of a Dataflow job that needs no cloud: its options, its graph, what it stages, and that the staged code runs."""

import subprocess
import threading
import uuid
import venv
from importlib.metadata import version

import pytest

from hydrobeam import storage
from hydrobeam.cli import main
from tests.beam_pipeline.dataflow_stand_in import RUN_STAGED_GRAPH, Dataflow
from tests.beam_pipeline.emulators import BUCKET, download, emulated, needs_emulators, portable, serving, upload
from tests.beam_pipeline.processes import contents
from tests.building import SMALL, build, build_arguments, write_classes

pytestmark = needs_emulators


@pytest.fixture(scope="module", autouse=True)
def _buckets():
    with emulated():
        yield


@pytest.fixture
def root(tmp_path):
    root = f"gs://{BUCKET}/{uuid.uuid4().hex[:6]}"
    upload(write_classes(tmp_path / "in", {"a": [1] * 3, "b": [1] * 3}), f"{root}/in")
    return root


def run(root, *more):
    options = ["--runner=DataflowRunner", "--project=reef-lab", "--region=europe-west1", f"--temp_location={root}/tmp"]
    return main(build_arguments(f"{root}/in", f"{root}/out", *SMALL, options=["--", *options, *more]))


def submit(root, work, *more):
    with serving(Dataflow, work=work, outcome=None, lock=threading.Lock()) as service:
        staging = f"--staging_location={root}/staging"
        return run(root, "--no_auth", f"--dataflow_endpoint={service.url}", staging, "--job_name=build", *more)


def staged(root):
    return {location.rpartition("/")[2]: content for location, content in download(f"{root}/staging").items()}


def test_a_dry_run_checks_the_job_and_leaves_nothing(root, capsys):
    assert run(root, "--dry_run=True") == 0
    assert "nothing was built" in capsys.readouterr().out
    assert storage.names_in(root) == ["in"]
    assert run(root, "--dry_run=True", "--job_name=Not_Allowed") == 2
    assert run(root, "--dry_run=True", "--max_num_worker=9") == 2
    assert "no option --max_num_worker" in capsys.readouterr().err


def test_the_staged_job_gives_the_local_bytes_in_a_clean_environment(root, tmp_path):
    def work(job):
        files = staged(root)
        (wheel := tmp_path / files["extra_packages.txt"].decode().strip()).write_bytes(files[wheel.name])
        venv.create(tmp_path / "worker", with_pip=True)
        python = tmp_path / "worker/bin/python"
        for command, given in (
            ([python, "-m", "pip", "install", "--no-compile", wheel, f"apache-beam=={version('apache-beam')}"], b""),
            ([python, "-c", RUN_STAGED_GRAPH], files["pipeline.pb"]),
        ):
            ended = subprocess.run(command, input=given, capture_output=True, cwd=tmp_path)
            if ended.returncode:
                return "FAILED", ended.stderr.decode()
        return "DONE", ""

    assert submit(root, work) == 0
    build(tmp_path / "in", tmp_path / "out")
    assert portable(download(f"{root}/out")) == portable(contents(tmp_path / "out"))


def test_an_image_of_the_users_needs_no_wheel_and_a_cancelled_job_is_a_failure(root, capsys):
    assert submit(root, lambda job: ("CANCELLED", ""), "--sdk_container_image=lab/hydrobeam:1") == 1
    assert "CANCELLED" in capsys.readouterr().err
    assert b"lab/hydrobeam:1" in staged(root)["pipeline.pb"]
    assert not [name for name in staged(root) if name.endswith(".whl")]
    assert not storage.exists(f"{root}/out")


def test_a_workers_error_keeps_its_message_and_status(root, capsys):
    error = "Traceback (most recent call last):\n  ...\nhydrobeam.errors.InputError: no good [while running 'Read']"
    assert submit(root, lambda job: ("FAILED", error)) == 2
    assert capsys.readouterr().err.endswith("hydrobeam: no good\n")
