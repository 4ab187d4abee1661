"""A standalone Flink cluster on loopback, with Python workers outside the driver's process."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import requests
import yaml

from tests.beam_pipeline.processes import free_port, wait_for

WORKER_POOL = Path(__file__).with_name("worker_pool.py")
SETTINGS = {
    "heartbeat.interval": 2000,
    "restart-strategy.type": "fixed-delay",
    # Each branch of the graph uses up an attempt a second, until heartbeats show that a task manager is dead.
    "restart-strategy.fixed-delay.attempts": 15,
}
TASK_MANAGERS = 2


class Cluster:
    def __init__(self, tools, folder):
        self.home, self.jar, self.folder = tools / "flink/pyflink", tools / "job-server/target/job-server.jar", folder
        self.rest_port = free_port()
        # Flink's own settings bind everything to localhost.
        with open(shutil.copytree(self.home / "conf", folder / "conf") / "config.yaml", "r+") as file:
            settings = yaml.safe_load(file) | SETTINGS | {"io.tmp.dirs": str(folder)}
            settings["jobmanager"]["rpc"]["port"], settings["rest"]["port"] = free_port(), self.rest_port
            file.seek(0)
            file.truncate()
            yaml.safe_dump(settings, file, width=float("inf"))
        self.processes, self.task_managers = [], []

    def _start(self, name, *command):
        environment = os.environ | {
            "PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"],  # the pool starts `python`
            "FLINK_CONF_DIR": str(self.folder / "conf"),
            "FLINK_LOG_DIR": str(self.folder),
            "FLINK_PID_DIR": str(self.folder),
            "JVM_ARGS": "-XX:TieredStopAtLevel=1",
        }
        with open(self.folder / f"{name}-{len(self.processes)}.out", "w") as log:
            process = subprocess.Popen(command, cwd=self.folder, env=environment, stdout=log, stderr=log)
        self.processes.append(process)
        return process

    def _start_flink(self, role):
        return self._start(role, self.home / f"bin/{role}.sh", "start-foreground")

    def start(self):
        self.job_manager = self._start_flink("jobmanager")

    def start_pool(self, kind):
        """Flink asks for new workers at each stage, so "threads" of one process are much quicker than "processes"."""
        self.pool_port = free_port()
        self.pool = self._start("pool", sys.executable, WORKER_POOL, kind, str(self.pool_port))
        wait_for(psutil.Process(self.pool.pid).net_connections, self.pool, every_seconds=0.2)

    def replace_task_managers(self):
        self.task_managers = [process for process in self.task_managers if process.poll() is None]
        while len(self.task_managers) < TASK_MANAGERS:
            self.task_managers.append(self._start_flink("taskmanager"))

    def make_whole(self):
        self.replace_task_managers()
        wait_for(self._has_every_slot, self.job_manager, *self.task_managers, every_seconds=0.5)

    def _has_every_slot(self):
        with suppress(requests.ConnectionError):
            return self.ask("overview").get("slots-available") == TASK_MANAGERS

    def ask(self, path):
        return requests.get(f"http://localhost:{self.rest_port}/{path}", timeout=60).json()

    def last_job(self):
        return max(self.ask("jobs/overview")["jobs"], key=lambda job: job["start-time"])

    def workers(self):
        return [child for child in psutil.Process(self.pool.pid).children() if child.status() != psutil.STATUS_ZOMBIE]

    def options(self):
        return [
            "--",
            "--runner=FlinkRunner",
            f"--flink_master=localhost:{self.rest_port}",
            f"--flink_job_server_jar={self.jar}",
            "--environment_type=EXTERNAL",
            f"--environment_config=localhost:{self.pool_port}",
            f"--parallelism={TASK_MANAGERS}",
        ]

    def stop(self):
        running = [psutil.Process(process.pid) for process in self.processes if process.poll() is None]
        family = [*running, *(child for process in running for child in process.children(recursive=True))]
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        for process in self.processes:
            process.wait()
