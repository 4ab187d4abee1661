"""A robot's environment: the project and its `edge` extra, freshly installed."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from uv import find_uv_bin

from tests.prediction.making import assert_finds, rows_of, spans

ROOT = Path(__file__).parents[2]
SCRIPT = """
import importlib.util, sys
import hydrobeam
from hydrobeam.cli import main

assert sys.prefix in hydrobeam.__file__
assert not importlib.util.find_spec("tensorflow") and not importlib.util.find_spec("keras")
export, audio = sys.argv[1:]
assert len(hydrobeam.Classifier(export).events(audio)) == 4
assert main(["predict", export + "/model.int8.tflite", audio]) == 0
assert "apache_beam" not in sys.modules
"""


def test_an_export_runs_without_tensorflow_or_beam(detector, night, tmp_path):
    # Installed from a copy, as a build leaves files in the tree that it builds.
    source, environment, uv = tmp_path / "source", tmp_path / "environment", find_uv_bin()
    packages = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    for name in {"configs", *(package.partition(".")[0] for package in packages)}:
        shutil.copytree(ROOT / name, source / name)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    subprocess.run([uv, "venv", "--quiet", "--python", sys.executable, environment], check=True)
    subprocess.run([uv, "pip", "install", "--quiet", "--python", environment, f"{source}[edge]"], check=True)

    def run(program, *arguments):
        variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        command = [environment / "bin" / program, *arguments]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, env=variables)

    done = run("python", "-c", SCRIPT, detector.litert, night)
    assert done.returncode == 0, done.stderr
    assert_finds(spans(rows_of(done.stdout)))
    assert done.stderr == "Events: 4. Recordings: 1 read (0.01 h).\n"

    refused = run("hydrobeam", "predict", detector.keras, night)
    assert refused.returncode == 2
    assert "hydrobeam export" in refused.stderr
