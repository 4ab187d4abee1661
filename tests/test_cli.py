import json
import re
import subprocess
import sys
import tomllib
from importlib.metadata import entry_points
from pathlib import Path

import pytest

from hydrobeam.cli import main
from tests.building import build, write_classes

ROOT = Path(__file__).parents[1]


def imported_by(*arguments, cwd=None):
    script = "import atexit, sys\natexit.register(lambda: print(*sys.modules))\nfrom hydrobeam.cli import main\nmain()"
    done = subprocess.run([sys.executable, "-P", "-c", script, *arguments], capture_output=True, text=True, cwd=cwd)
    assert "Traceback" not in done.stderr
    return set(done.stdout.splitlines()[-1].split())


def test_help_imports_nothing_heavy():
    assert not imported_by("--help") & {"numpy", "apache_beam", "tensorflow", "pydantic", "requests"}


def test_catalog_and_inspect_import_neither_beam_nor_tensorflow(tmp_path):
    build(write_classes(tmp_path / "in", {"a": [1]}), tmp_path / "out")
    for command in (["catalog", "in"], ["inspect", "out"]):
        assert imported_by(*command, cwd=tmp_path) & {"hydrobeam.storage", "apache_beam", "tensorflow"} == {
            "hydrobeam.storage"
        }


def test_a_users_own_modules_do_not_break_the_import(tmp_path):
    for name in ("model", "configs", "scrapers"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit(1)")
    script = "import hydrobeam.config.loading as c, hydrobeam; hydrobeam.Classifier; c.load_config('baleen')"
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0


def test_a_missing_extra_is_named(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "tensorflow", None)
    assert main(["demo", "--out", str(tmp_path)]) == 2
    assert "pip install '.[train]'" in capsys.readouterr().err


def test_the_wheel_would_hold_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    sources = [
        path for top in ("hydrobeam", "scrapers", "beam_pipeline", "model") for path in (ROOT / top).rglob("*.py")
    ]
    assert set(listed) == {".".join(path.parent.relative_to(ROOT).parts) for path in sources} | {"hydrobeam.presets"}


def test_the_reference_lists_every_command():
    documented = re.findall(r"^\| `([a-z]+) ", (ROOT / "docs/commands.md").read_text(), re.MULTILINE)
    assert set(documented) == entry_points(group="hydrobeam.commands").names


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_the_docs_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_demo_learns_its_sounds(tmp_path, capsys):
    assert main(["demo", "--out", str(tmp_path)]) == 0
    assert "To try next" in capsys.readouterr().out
    assert (tmp_path / "dataset-report.html").exists()
    (scores,) = tmp_path.glob("model/evaluations/*-test/scores.json")
    assert json.loads(scores.read_text())["recording"]["accuracy"] > 0.8
    assert main(["demo", "--out", str(tmp_path)]) == 2
