"""Choose the runner, and run a pipeline on it."""

import ipaddress
import logging
import threading
import uuid
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import apache_beam as beam
import requests
from apache_beam.options import pipeline_options as views
from apache_beam.options.pipeline_options import PipelineOptions

from beam_pipeline.failures import worker_error
from beam_pipeline.shipping import write_wheel
from hydrobeam import storage
from hydrobeam.errors import HydrobeamError, InputError, require_extra

# Beam's own DirectRunner downloads Prism when it can, so all of these mean its offline engine here.
LOCAL_NAMES = {"", "direct", "switchingdirect", "fnapi"}
SHARED_DISK = "--shared_disk"  # the user's word that every worker sees the driver's paths
REPLY_SECONDS = 30

log = logging.getLogger(__name__)


def _runner_name(options: PipelineOptions) -> str:
    runner: str = options.view_as(views.StandardOptions).runner or ""
    return runner.rpartition(".")[2].lower().removesuffix("runner")


def runs_here(options: PipelineOptions) -> bool:
    return _runner_name(options) in LOCAL_NAMES


def _cluster(options: PipelineOptions) -> str:
    """Its address. Empty if Beam starts the runner itself, on this machine."""
    master: str = options.view_as(views.FlinkRunnerOptions).flink_master
    return options.view_as(views.PortableOptions).job_endpoint or ("" if master.startswith("[") else master)


def _workers_in_containers(options: PipelineOptions) -> bool:
    environment = options.view_as(views.PortableOptions).environment_type or ("DOCKER" if _cluster(options) else "")
    return _runner_name(options) == "dataflow" or (environment == "DOCKER" and not runs_here(options))


def _workers_elsewhere(options: PipelineOptions) -> bool:
    if _workers_in_containers(options):
        return True
    if runs_here(options) or options.view_as(views.PortableOptions).environment_type == "LOOPBACK":
        return False
    host = urlsplit("//" + _cluster(options).rpartition("//")[2]).hostname or "localhost"
    with suppress(ValueError):
        return not ipaddress.ip_address(host).is_loopback
    return host != "localhost"


def check_reachable(beam_options: Sequence[str], locations: Iterable[str]) -> None:
    """A worker that lacks the driver's disk would report each recording as missing, or write where nobody looks."""
    local = next(filter(storage.is_local, locations), None)
    if local and SHARED_DISK not in beam_options and _workers_elsewhere(PipelineOptions(list(beam_options))):
        raise InputError(
            f"{local} is a local path, which this runner's workers cannot reach. Use gs:// or s3://, "
            f"or add {SHARED_DISK} to Beam's options if every worker has the same disk at the same path"
        )


def make_pipeline(beam_options: Sequence[str], workers: int, needs: Sequence[str] = ()) -> beam.Pipeline:
    """`needs` names the installed packages that workers must have beside hydrobeam's own requirements."""
    # Type annotations are for mypy. Beam would derive coders from them, and check every element.
    beam.typehints.disable_type_annotations()
    given = [option for option in beam_options if option != SHARED_DISK]
    defaults = ["--no_pipeline_type_check", "--no_save_main_session", f"--direct_num_workers={workers}"]
    options = PipelineOptions([*defaults, f"--job_name=hydrobeam-{uuid.uuid4().hex[:8]}", *given])
    if _runner_name(options) == "dataflow":
        require_extra("gcp", "gcsfs", "apitools")
    if given and (runs_here(options) or _runner_name(options) == "dataflow"):  # other runners add options of their own
        _refuse_unknown(options)
    if runs_here(options):
        options.view_as(views.StandardOptions).runner = "FnApiRunner"
        if options.view_as(views.DirectOptions).direct_running_mode != "in_memory":
            raise InputError(
                "local builds run in Beam's in_memory mode, which is the fastest and opens no port. "
                "Leave out --direct_running_mode; --workers sets the number of cores"
            )
    try:
        pipeline = beam.Pipeline(options=options)
    except ValueError as error:
        raise InputError(f"bad Beam options: {' '.join(str(error).split())}") from None
    if _workers_in_containers(options):
        _ship_package(pipeline, needs)
    return pipeline


def _refuse_unknown(options: PipelineOptions) -> None:
    if unknown := options.get_all_options(retain_unknown_options=True).keys() - options.get_all_options().keys():
        raise InputError(f"Beam has no option --{min(unknown)}")


def _ship_package(pipeline: beam.Pipeline, needs: Sequence[str]) -> None:
    """Unless the user brings hydrobeam, in an image or a package."""
    setup = pipeline.options.view_as(views.SetupOptions)
    portable = pipeline.options.view_as(views.PortableOptions)
    image = (
        pipeline.options.view_as(views.WorkerOptions).sdk_container_image
        or portable.environment_config
        or portable.lookup_environment_option("docker_container_image")
    )
    packages = setup.extra_packages or []
    if not (image or setup.setup_file or any("hydrobeam-" in package for package in packages)):
        setup.extra_packages = [*packages, write_wheel(pipeline.local_tempdir, needs)]


def run_pipeline(pipeline: beam.Pipeline) -> bool:
    """Wait for the job, which fails unless it ends as DONE. False if the options only ask to check or store it."""
    options = pipeline.options
    runner = _runner_name(options)  # running the pipeline erases it
    is_dataflow = runner == "dataflow"
    unsubmitted = (
        options.view_as(views.TestOptions).dry_run or options.view_as(views.GoogleCloudOptions).template_location
    )
    if not runs_here(options):
        _quieten_beam()
    result = None
    try:
        result = pipeline.run()
        if is_dataflow and unsubmitted:
            return False
        if is_dataflow:
            log.info("Dataflow job %s is running.", result.job_id())
        state = result.wait_until_finish()
    except KeyboardInterrupt:
        if is_dataflow or _cluster(options):
            _cancel(runner, options, result)
        raise
    except Exception as error:
        if str(error).startswith(KeyboardInterrupt.__name__):  # one worker runs in this thread, and Beam wraps it
            raise KeyboardInterrupt from None
        raise worker_error(error) from error
    if state != "DONE":
        raise HydrobeamError(f"the job ended in state {state}")
    return True


def _quieten_beam() -> None:
    """Its threads die aloud when a job server stops, and it raises the level of Prism's logger itself."""
    root = logging.getLogger()
    logging.getLogger("PrismJobServer").propagate = root.isEnabledFor(logging.INFO)
    threading.excepthook = lambda failure: root.info("a thread of the driver failed", exc_info=failure.exc_value)


def _cancel(runner: str, options: PipelineOptions, result: Any) -> None:
    try:
        if runner == "flink":
            _cancel_on_flink(_cluster(options), options.view_as(views.GoogleCloudOptions).job_name)
        else:
            result.cancel()
    except Exception:
        log.warning("The job may still be running. Cancel it in the runner's console.")


def _cancel_on_flink(master: str, name: str) -> None:
    """Beam would ask its job server, which the same Ctrl-C has stopped."""
    jobs_url = f"{master if '://' in master else f'http://{master}'}/jobs"
    jobs = requests.get(f"{jobs_url}/overview", timeout=REPLY_SECONDS).json()["jobs"]
    (ours,) = (job["jid"] for job in jobs if job["name"] == name and job["end-time"] < 0)
    requests.patch(f"{jobs_url}/{ours}", timeout=REPLY_SECONDS).raise_for_status()
