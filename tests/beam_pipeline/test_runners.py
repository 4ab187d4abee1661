"""Options, errors and shipping for other runners. Flink itself is in tests/flink."""

import os
import subprocess
import sys
from types import SimpleNamespace

import pytest
from apache_beam.options.pipeline_options import PipelineOptions

from beam_pipeline.failures import worker_error
from beam_pipeline.runners import check_reachable, run_pipeline
from beam_pipeline.shipping import write_wheel
from beam_pipeline.tasks import rendering
from hydrobeam.cli import main
from hydrobeam.errors import HydrobeamError, InputError
from tests.beam_pipeline.processes import contents, start_build, succeed
from tests.building import build, build_arguments, write_classes

FLINK = "--runner=FlinkRunner"
POOL = "--environment_type=EXTERNAL"


@pytest.fixture
def source(tmp_path):
    return write_classes(tmp_path / "in", {"a": [2] * 3, "b": [2] * 3})


@pytest.mark.parametrize(
    "options",
    [
        ["--runner=DataflowRunner"],
        ["--runner", "dataflow"],
        [FLINK, "--flink_master=localhost:8081"],  # Docker, by default
        [FLINK, "--flink_master=http://flink.example:8081", POOL],
        ["--runner=PortableRunner", "--job_endpoint=192.0.2.1:8099", POOL],
    ],
)
def test_local_paths_are_refused_for_workers_elsewhere(options):
    check_reachable(options, ["gs://reef/a.wav"])
    check_reachable([*options, "--shared_disk"], ["/mnt/a.wav"])
    with pytest.raises(InputError, match=r"/mnt/a\.wav is a local path"):
        check_reachable(options, ["gs://reef/a.wav", "/mnt/a.wav"])


@pytest.mark.parametrize(
    "options",
    [
        ["--runner=DirectRunner"],
        ["--runner=PrismRunner"],
        [FLINK],
        [FLINK, "--flink_master=127.0.0.1:8081", POOL],
        [FLINK, "--flink_master=flink.example:8081", "--environment_type=LOOPBACK"],
    ],
)
def test_local_paths_suit_workers_on_this_machine(options):
    check_reachable(options, ["/mnt/a.wav"])


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--runer=FlinkRunner", "no option --runer"),
        ("--runner=FlonkRunner", "FlonkRunner"),
        ("--direct_running_mode=multi_processing", "in_memory"),
        ("--runner=DataflowRunner", "is a local path"),
    ],
)
def test_bad_beam_options_are_refused_and_leave_nothing(source, tmp_path, capsys, option, cause):
    assert main(build_arguments(source, tmp_path / "out", options=["--", option])) == 2
    assert cause in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [source]


@pytest.mark.parametrize(
    ("error", "status", "line"),
    [
        (InputError("no good: at all"), 2, "no good: at all"),
        (OSError(28, "No space left on device"), 1, "[Errno 28] No space left on device"),
        (ValueError("x"), 1, "ValueError: x"),
    ],
)
def test_a_workers_error_keeps_its_message_and_status(source, tmp_path, monkeypatch, capsys, error, status, line):
    def fail(*arguments):
        raise error

    monkeypatch.setattr(rendering, "write_shard", fail)
    assert main(build_arguments(source, tmp_path / "out")) == status
    assert capsys.readouterr().err.endswith(f"\nhydrobeam: {line}\n")


def test_an_error_is_found_inside_a_runners_report():
    report = (
        "Pipeline job failed in state FAILED: java.lang.RuntimeException: Error received from SDK harness: "
        "Traceback (most recent call last):\n  File 'a'\nValueError: first\n\nDuring handling...\n\n"
        "Traceback (most recent call last):\n  File 'b'\n"
        "hydrobeam.audio.reader.UnreadableAudio: two\n  lines [while running 'Scan/Read']\n\tat org.apache"
    )
    error = worker_error(RuntimeError(report))
    assert (str(error), error.exit_status) == ("two\n  lines", 2)


@pytest.mark.parametrize("state", ["CANCELLED", "DRAINED", "UPDATED", "UNKNOWN", None])
def test_a_job_that_does_not_end_as_done_is_a_failure(state):
    result = SimpleNamespace(wait_until_finish=lambda: state)
    with pytest.raises(HydrobeamError, match=f"ended in state {state}"):
        run_pipeline(SimpleNamespace(options=PipelineOptions([FLINK]), run=lambda: result))


def test_the_shipped_wheel_installs_with_its_data_and_pins(tmp_path):
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-index", "--no-compile", "--target"]
    subprocess.run([*pip, tmp_path / "site", write_wheel(str(tmp_path), ["pytest"])], check=True)
    for name in ("beam_pipeline/graph.py", "hydrobeam/taxonomy/tree.yaml", "hydrobeam/presets/default.yaml"):
        assert (tmp_path / "site" / name).exists()
    (metadata,) = tmp_path.glob("site/*.dist-info/METADATA")
    assert f"Requires-Dist: pytest=={pytest.__version__}\n" in metadata.read_text()
    assert "Requires-Dist: numba==" in metadata.read_text()


@pytest.mark.skipif(not os.environ.get("HYDROBEAM_PRISM"), reason="HYDROBEAM_PRISM names no Prism binary")
def test_prism_gives_the_bytes_of_a_local_build(source, tmp_path):
    # Prism listens on every interface, so it gets a network of its own, which has only loopback.
    isolated = ["unshare", "--net", "--map-root-user", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    options = ["--", "--runner=PrismRunner", f"--prism_location={os.environ['HYDROBEAM_PRISM']}"]
    assert succeed(start_build(source, tmp_path / "prism", options=options, prefix=isolated)) == ""
    build(source, tmp_path / "out")
    assert contents(tmp_path / "prism") == contents(tmp_path / "out")
