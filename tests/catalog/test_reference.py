"""The command on the reference files: every stated outcome, and every table and recording from the field."""

import csv
import json
import re
from pathlib import PurePosixPath

import pytest

from tests.catalog.making import catalog_of, run_catalog, write_wav

pytestmark = pytest.mark.reference

# Words that a true cause must hold, by the words of the expected note.
CAUSES = {
    "no audio stream": "no audio stream",
    "a web page": "web page",
    "empty file": "empty",
    "no samples": "no samples",
    "no header": "header",
    "non-finite": "non-finite",
    "truncated": "truncated",
    "damaged near": "damaged",
    "3 selections but no label": "3 selections but no label",
    "run on across files": "run on across files",
    "not UTF-8": "not UTF-8",
    "not plain seconds": "not plain seconds",
    "every row starts beyond": "every row starts beyond",
    "lists no recordings": "lists no recordings",
    "no label column": "no label column.*file, start, end",
}
FAULTY_LINES = {
    "raven_blank_label.txt": [3],
    "audacity_point_and_blank.txt": [2, 3],
    "manifest_bad_rows.csv": [3, 4, 5, 6, 7, 8],
}


def cases(reference_data, folder):
    with open(reference_data / "cases/expected.csv", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["file"].startswith(folder)]
    assert rows
    return rows


def assert_cause(case, message):
    if case["note"].startswith("cause:"):
        pattern = next(pattern for words, pattern in CAUSES.items() if words in case["note"])
        assert re.search(pattern, message), message


def test_every_audio_case(reference_data, capsys, subtests):
    in_folder = {entry["path"] for entry in run_catalog(capsys, reference_data / "cases/audio").recordings}
    for case in cases(reference_data, "audio/"):
        with subtests.test(case["file"]):
            if case["outcome"] == "ignore":
                assert PurePosixPath(case["file"]).name not in in_folder
                continue
            result = run_catalog(capsys, reference_data / "cases" / case["file"])
            assert result.status == 0, result.error
            (entry,) = result.recordings
            allowed = {
                "read": ["ok"],
                "read_and_warn": ["warning"],
                "read_and_warn_or_refuse": ["warning", "refused"],
                "refuse": ["refused"],
            }
            assert entry["status"] in allowed[case["outcome"]], entry["reason"]
            assert_cause(case, entry["reason"])
            if entry["status"] != "refused":
                tolerance = float(case["seconds_tolerance"]) + 1e-9
                assert entry["seconds"] == pytest.approx(float(case["seconds"]), abs=tolerance)
                assert (entry["sample_rate"], entry["channels"]) == (int(case["sample_rate"]), int(case["channels"]))


def test_every_table_case(reference_data, capsys, subtests):
    for case in cases(reference_data, "tables/"):
        with subtests.test(case["file"]):
            table = reference_data / "cases" / case["file"]
            owner = re.search(r"belongs to (\S+\.wav)", case["note"])
            audio = ["--audio", reference_data / "cases/audio" / (owner[1] if owner else "")]
            result = run_catalog(capsys, table, *([] if "relative to the table" in case["note"] else audio))
            if result.status:
                assert (result.status, "refuse" in case["outcome"]) == (2, True), result.error
                assert_cause(case, result.error)
                continue
            assert case["outcome"] != "refuse"
            events = [
                [PurePosixPath(entry["path"]).name, event["start"], event["end"], event["label"]]
                + ([event["channel"]] if "channel" in event else [])
                for entry in result.recordings
                for event in entry["events"]
            ]
            assert sorted(events) == sorted(json.loads(case["events"]))
            said = "\n".join(result.problems)
            assert bool(said) == (case["outcome"] != "read" or "either column" in case["note"]), said
            assert_cause(case, said)
            if case["outcome"] == "report_rows":
                assert list(map(int, re.findall(rf"{table.name}, line (\d+):", said))) == FAULTY_LINES[table.name]


def test_every_field_file_is_read_or_refused_for_a_true_reason(reference_data, capsys, subtests):
    files = sorted(path for path in (reference_data / "field").rglob("*") if path.is_file())
    assert files
    for path in files:
        with subtests.test(path.name):
            result = run_catalog(capsys, path)
            if path.suffix in (".txt", ".csv"):  # none lies beside its audio
                assert result.status == 2
                assert re.search("names no (audio file|file that could be found).*--audio", result.error)
            else:
                (entry,) = result.recordings
                assert entry["status"] != "refused" or (path.stat().st_size < 200 and "no samples" in entry["reason"])


@pytest.mark.parametrize(
    ("pattern", "labels"),
    [
        ("Recording_1_*.txt", set()),
        ("EmptyExample*.txt", set()),
        ("spinetail.txt", {"SP", "CRER"}),
        ("cold_forest*.txt", {"1", "2"}),
        ("raven_with_Annotation_col.txt", {"CSWA"}),
        ("67674121.*.txt", {"fish", "fish?"}),
        ("test_multiclass.csv", {"1", "2"}),
    ],
)
def test_field_tables_with_stand_in_audio(reference_data, tmp_path, pattern, labels):
    (table,) = (reference_data / "field").rglob(pattern)
    (recording,) = catalog_of(table, audio=write_wav(tmp_path / "long.wav", 7200, rate=200)).recordings
    rows = [line for line in table.read_text().splitlines() if line[:1].isdigit()]
    assert len(recording.events) + len(recording.unknown_spans) == len(rows)
    assert labels <= {event.label for event in recording.events}


def test_soundbay_table_finds_its_audio_without_a_suffix(reference_data):
    folder = reference_data / "field/soundbay"
    (recording,) = catalog_of(folder / "annotations/sample_annotations.csv", audio=folder / "data").recordings
    assert (recording.name, [event.label for event in recording.events]) == ("sample.wav", ["1", "0", "1"])


def test_watkins_tapes(reference_data):
    recordings = catalog_of(reference_data / "watkins").recordings
    assert (len(recordings), len({recording.group for recording in recordings})) == (639, 78)
