import subprocess
import sys

from hydrobeam.cli import main
from tests.catalog.making import run_catalog, write_raven, write_text, write_wav, write_wavs


def test_json(tmp_path, capsys):
    write_wav(tmp_path / "ship/a.wav", 2.5, channels=2, rate=8000)
    write_wavs(tmp_path, "loose.wav")
    (tmp_path / "ship/empty.wav").write_bytes(b"")
    result = run_catalog(capsys, tmp_path, "--set", "group.folder_level=1")
    loose, good, empty = result.recordings
    assert good == {
        "path": "ship/a.wav",
        "status": "ok",
        "reason": "",
        "seconds": 2.5,
        "sample_rate": 8000,
        "channels": 2,
        "group": "ship",
        "split": None,
        "events": [{"start": 0, "end": 2.5, "label": "ship"}],
        "unknown_spans": [],
    }
    assert (loose["status"], empty["status"]) == ("refused", "refused")
    assert ("no label" in loose["reason"], "empty" in empty["reason"]) == (True, True)
    assert result.labels == {"ship": {"events": 1, "recordings": 1, "groups": 1, "seconds": 2.5}}


def test_unlabelled_audio_is_described(tmp_path, capsys):
    path = write_wav(tmp_path / "a.wav", 2)
    odd = write_wav(tmp_path / "a.recording", 2)
    for source in (path, tmp_path, odd):
        result = run_catalog(capsys, source)
        assert [(entry["status"], entry["seconds"], entry["events"]) for entry in result.recordings] == [("ok", 2, [])]
        assert "no label" in result.problems[0]


def test_text(tmp_path, capsys):
    write_wavs(tmp_path, "a.wav")
    write_raven(tmp_path / "a.txt", (1, 2, "up\x1b[31m"), (3, 5, "up\x1b[31m"), (6, 7, ""))
    assert main(["catalog", str(tmp_path)]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert lines[0] == "Recordings: 1 (1 ok, 0 with warnings, 0 refused)"
    assert {r"up\x1b[31m 2 1 1 3 s", "a.txt, line 4: no label"} < set(lines)


def test_an_unusable_table_is_bad_input(tmp_path, capsys):
    result = run_catalog(capsys, write_text(tmp_path / "m.csv", "path,label"))
    assert (result.status, "lists no recordings" in result.error) == (2, True)


def test_no_heavy_imports(tmp_path):
    write_wavs(tmp_path, "ship/a.wav")
    code = "import sys; from hydrobeam.cli import main; assert not main(sys.argv[1:]); print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", code, "catalog", tmp_path], capture_output=True, text=True, check=True)
    assert not {"apache_beam", "tensorflow", "pandas", "openpyxl", "librosa"} & set(run.stdout.split())
