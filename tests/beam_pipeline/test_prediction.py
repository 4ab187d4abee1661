import numpy as np
import pytest

from hydrobeam.prediction.job import Job
from tests.building import write
from tests.prediction.making import rows_of, run, scene, trained

ON_BEAM = ["--workers=2", "--", "--runner=DirectRunner"]


@pytest.fixture
def archive(tmp_path):
    folder, long = tmp_path / "audio", np.tile(scene(rate=11_025), 4)
    write(folder / "20240101T000000Z.flac", np.column_stack([np.zeros_like(long), long]), 11_025)
    write(folder / "short.wav", scene(0.5, [(0, 0.5, "low")]))
    (folder / "empty.wav").write_bytes(b"")
    return folder


@pytest.mark.parametrize(("kind", "per", "count"), [("litert", "event", 17), ("keras", "window", 323)])
def test_beam_writes_the_same_table(tmp_path_factory, archive, tmp_path, caplog, kind, per, count):
    arguments = getattr(trained(tmp_path_factory), kind), archive, "--per", per, "--out"
    assert run(*arguments, tmp_path / "beam.csv", *ON_BEAM) == 0
    assert "empty.wav: skipped: empty file" in caplog.text
    assert run(*arguments, tmp_path / "local.csv") == 0
    assert (tmp_path / "beam.csv").read_bytes() == (tmp_path / "local.csv").read_bytes()
    assert len(rows_of((tmp_path / "beam.csv").read_text())) == count


def test_the_driver_does_not_make_up_for_workers_that_wrote_elsewhere(
    tmp_path_factory, archive, tmp_path, monkeypatch, capsys
):
    place_of = Job.place_of
    monkeypatch.setattr(Job, "place_of", lambda job, key: place_of(job, key) if job.collecting else None)
    assert run(trained(tmp_path_factory).litert, archive, "--out", tmp_path / "beam.csv", *ON_BEAM) == 1
    assert "left no result" in capsys.readouterr().err
    assert not (tmp_path / "beam.csv").exists()
