"""A collection of many pages and panels, as millions of recordings make, is built like a small one."""

import json
import shutil
from collections import Counter
from itertools import product

import pytest
from apache_beam.pipeline import PipelineVisitor

from beam_pipeline import paging, runners, steps
from hydrobeam.cli import main
from hydrobeam.planning import seating
from tests.beam_pipeline.processes import contents
from tests.beam_pipeline.test_deployments import CALLS, deployment
from tests.building import CLEAN, SMALL, build, build_arguments, examples, ledger, sound, write, write_classes

CAPPED = ["select.over_representation=2", "select.keep_at_least=0"]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = write_classes(tmp_path_factory.mktemp("in"), {"common": [1, 2, 3] * 40, "fair": [2] * 30, "rare": [4] * 4})
    shutil.copy(folder / "rare/0.wav", folder / "fair/misfiled.wav")
    shutil.copy(folder / "rare/0.wav", folder / "fair/misfiled again.wav")
    (folder / "fair/broken.wav").write_bytes(b"not audio")
    return folder


def shrink(monkeypatch, page_recordings, panel_groups=seating.PANEL_GROUPS):
    monkeypatch.setattr(paging, "PAGE_RECORDINGS", page_recordings)
    monkeypatch.setattr(seating, "PANEL_GROUPS", panel_groups)


def test_pages_change_nothing_while_each_group_is_on_one(source, tmp_path, monkeypatch):
    build(source, tmp_path / "whole", *CAPPED)
    shrink(monkeypatch, 7)
    build(source, tmp_path / "paged", *CAPPED)
    whole, paged = contents(tmp_path / "whole"), contents(tmp_path / "paged")
    histories = [json.loads(files.pop("history.json")) for files in (whole, paged)]
    assert whole == paged
    assert histories[0] == histories[1] | {"recordings": sorted(histories[1]["recordings"])}


@pytest.mark.parametrize("order", ["split-first", "augment-first"])
def test_panels_keep_the_shares_the_cap_and_the_rare_class(source, tmp_path, monkeypatch, order):
    settings = *CLEAN, f"order={order}", "select.over_representation=10", "select.keep_at_least=0"
    whole = build(source, tmp_path / "whole", *settings)
    shrink(monkeypatch, 20, 40)
    info = build(source, tmp_path / "panelled", *settings)
    for split, counts in whole.examples.items():
        assert info.examples[split] == pytest.approx(counts, abs=4)
        assert info.examples[split]["rare"] == 4
    capped = [info.examples["train"]] if order == "split-first" else info.examples.values()
    assert sum(counts["common"] for counts in capped) == 10 * sum(counts["rare"] for counts in capped)
    made = examples(tmp_path / "panelled")
    assert len({(e.recording, e.start) for e in made}) == len(made)
    assert {(e.split, e.group) for e in made} == {(split, g) for split, own in info.groups.items() for g in own}
    assert len({e.group for e in made}) == sum(map(len, info.groups.values()))
    build(source, tmp_path / "one worker", *settings, options=["--workers=1"])
    assert contents(tmp_path / "one worker") == contents(tmp_path / "panelled")


@pytest.mark.parametrize("by", ["group", "example"])
def test_a_group_on_many_pages_gives_evenly_from_all_its_recordings(source, tmp_path, monkeypatch, by):
    settings = *CLEAN, "group.folder_level=1", f"split.by={by}", "order=augment-first", "select.keep_at_least=0"
    whole = build(source, tmp_path / "whole", *settings, "select.over_representation=12.5")
    shrink(monkeypatch, 7)
    paged = build(source, tmp_path / "paged", *settings, "select.over_representation=12.5")
    assert paged.examples == whole.examples
    given = Counter(row["examples"] for path, row in ledger(tmp_path / "paged").items() if path.startswith("common"))
    assert given == {"1": 90, "2": 30}
    made = examples(tmp_path / "paged")
    assert len({(e.recording, e.start) for e in made}) == len(made)


@pytest.mark.parametrize("groups", [[], ["group.pattern=(w)av"]])
def test_no_batch_comes_near_the_whole_collection(tmp_path, monkeypatch, groups):
    source, sizes, joined = write_classes(tmp_path / "in", {"a": [1] * 400, "b": [1] * 400}), [], steps._joined
    shrink(monkeypatch, 40, 40)
    monkeypatch.setattr(steps, "_joined", lambda sent: (batch := joined(sent), sizes.append(len(batch.items)))[0])
    build(source, tmp_path / "out", *CLEAN, *groups)
    assert 40 <= max(sizes) < 240  # history has four keys for each recording


def test_a_stashed_file_that_was_changed_is_never_unpickled(source, tmp_path, monkeypatch, capsys):
    stash = paging.stash

    def tampered(attempt, value):
        stashed = stash(attempt, value)
        with open(stashed.location, "ab") as file:
            file.write(b"!")
        return stashed

    monkeypatch.setattr(paging, "stash", tampered)
    assert main(build_arguments(source, tmp_path / "out", *SMALL)) == 1
    assert "changed during the build" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_no_side_input_is_also_a_main_input(tmp_path, monkeypatch):
    """If one were, the local engine would now and then pass it on empty."""
    source, main_inputs, side_inputs = deployment(tmp_path / "in", "long", 240, CALLS), set(), set()
    build(source, tmp_path / "out", *CLEAN)

    class Visitor(PipelineVisitor):
        def visit_transform(self, node):
            main_inputs.update(node.inputs)
            side_inputs.update(side.pvalue for side in node.side_inputs)

    monkeypatch.setattr(runners, "run_pipeline", lambda pipeline: pipeline.visit(Visitor()))
    build(source, tmp_path / "out", "augment.colours=background", options=["--overwrite"])
    assert len(side_inputs) > 10
    assert not side_inputs & main_inputs


def test_a_few_sites_that_are_on_every_page_still_fill_every_split(tmp_path, monkeypatch):
    for hour, site in product(range(10), range(6)):
        write(tmp_path / f"in/a/{hour}-site{site}.wav", sound(1, (hour, site)))
    shrink(monkeypatch, 6, 10)
    info = build(tmp_path / "in", tmp_path / "out", *CLEAN, r"group.pattern=site\d")
    assert info.examples == {"train": {"a": 40}, "validation": {"a": 10}, "test": {"a": 10}}
