"""What is detected, and when."""

import json

import numpy as np
import pytest
import soundfile

import hydrobeam
from hydrobeam.cli import main
from hydrobeam.errors import InputError
from hydrobeam.model_info import read_model_info
from hydrobeam.prediction.findings import finder_for
from hydrobeam.prediction.grid import BATCH_WINDOWS
from hydrobeam.prediction.scoring import Scored
from hydrobeam.prediction.settings import read_settings
from tests.audio.recordings import harp_chunk
from tests.building import SMALL, build_arguments, write, write_classes
from tests.prediction.making import CALLS, HZ, RATE, SECONDS, altered, assert_finds, run, scene, spans


@pytest.mark.parametrize("overlap", [0.5, 0.8])
def test_calls_are_found_to_the_end_of_the_file(predict, night, overlap):
    found = spans(predict(night, "--overlap", overlap))
    assert_finds(found)
    assert found[-1][1] == SECONDS


@pytest.mark.parametrize(("suffix", "rate"), [("flac", 44_100), ("mp3", 22_050), ("ogg", 16_000)])
def test_other_formats_and_rates(predict, tmp_path, suffix, rate):
    assert_finds(spans(predict(write(tmp_path / f"night.{suffix}", scene(rate=rate), rate))))


def test_a_model_folder_agrees_with_its_exports(predict, detector, night):
    def scores(model):
        return [[float(row[f"score:{label}"]) for label in HZ] for row in predict(night, "--per=window", model=model)]

    np.testing.assert_allclose(scores(detector.keras), scores(detector.litert), atol=1e-4)
    assert_finds(spans(predict(night, model=detector.litert / "model.int8.tflite")))


def assert_unmoved_by_gain_and_bang(classifier, samples, rate, bang_seconds):
    plain = classifier.scores(samples, rate)
    for gain in (1e-3, 7):
        np.testing.assert_allclose(classifier.scores(samples * gain, rate).scores, plain.scores, atol=5e-3)
    banged = samples.copy()
    banged[bang_seconds * rate : bang_seconds * rate + 100] = 1e4 * np.abs(samples).max()
    away = (plain.end < bang_seconds - 0.1) | (plain.start > bang_seconds + 0.1)
    assert away.sum() > 10
    np.testing.assert_allclose(classifier.scores(banged, rate).scores[away], plain.scores[away], atol=5e-3)

    def others(audio):
        return [event[:3] for event in classifier.events(audio, rate) if abs(event.start - bang_seconds) > 4]

    assert others(samples)
    assert others(banged) == others(samples * 1e-3) == others(samples)


def test_neither_gain_nor_a_bang_changes_other_detections(model):
    assert_unmoved_by_gain_and_bang(hydrobeam.Classifier(model), scene(), RATE, 24)


@pytest.mark.reference
def test_the_default_model_exports_and_is_unmoved_by_gain_and_a_bang(reference_data, tmp_path, monkeypatch, capsys):
    from benchmarks.planting import SAMPLE_RATE, backgrounds, cuts, plant

    monkeypatch.undo()  # the pretrained weights may have to be fetched
    rows = ["path,start,end,label"]
    seas = backgrounds(reference_data, held_out=False)
    species = ("Beluga_WhiteWhale", "NorthernRightWhale")
    calls = [[cut for cut in cuts(reference_data, held_out=False) if cut.label == label] for label in species]
    for number, sea in enumerate(seas[:7]):
        own = [cut for of_species in calls for cut in of_species[number::7][:2]]
        planted = plant(tmp_path / f"{number}.wav", np.resize(sea, 80 * SAMPLE_RATE), own, 20)
        rows += [f"{number}.wav,{call.start},{call.end},{call.label}" for call in planted]
    (tmp_path / "manifest.csv").write_text("\n".join(rows))
    dataset, model, export = (str(tmp_path / name) for name in ("dataset", "model", "export"))
    assert main(["build", str(tmp_path), "--out", dataset]) == 0
    assert main(["train", dataset, "--out", model]) == 0
    capsys.readouterr()
    assert main(["export", model, "--out", export, "--json"]) == 0
    full, int8 = json.loads(capsys.readouterr().out)["files"]
    assert full["largest_difference"] < 1e-4
    assert int8["mean_difference"] < 0.01  # with so few test windows, one near a tie is several points of accuracy
    samples, rate = soundfile.read(tmp_path / "0.wav")
    assert_unmoved_by_gain_and_bang(hydrobeam.Classifier(export), samples, rate, 36)


@pytest.mark.parametrize(("rate", "level"), [(RATE, 0), (44_100, 0), (44_100, 0.25)])
def test_digital_silence_is_never_scored(predict, tmp_path, rate, level):
    samples = scene(rate=rate) + level
    silences = [(0, 2.3), (8.1, 12.2), (20.05, 27.7)]
    for start, end in silences:
        samples[round(start * rate) : round(end * rate)] = level
    path = write(tmp_path / "gaps.wav", samples, rate)
    windows = spans(predict(path, "--per=window"))
    assert all(end <= first + 1e-3 or start >= last - 1e-3 for start, end, _ in windows for first, last in silences)
    assert sum(start == pytest.approx(2.3, abs=1e-3) for start, _, _ in windows) == 1
    assert_finds(spans(predict(path)))


def test_a_silent_file_has_no_rows(predict, tmp_path, caplog):
    path = write(tmp_path / "dead.wav", np.full(3 * RATE, 0.1))
    assert predict(path, "--threshold=0") == predict(path, "--per=file") == []
    assert "dead.wav: silent" in caplog.text


def test_a_duty_cycle_splits_events_and_moves_the_clock(predict, tmp_path):
    path = write(tmp_path / "harp_20990101T000000Z.x.wav", scene(8, [(3, 5, "low")]))
    content = path.read_bytes()
    path.write_bytes(content[:36] + harp_chunk([(0, 4 * RATE), (600, 4 * RATE)]) + content[36:])
    before, after = predict(path)
    assert (before["end"], before["end_clock"]) == ("4.0", "2023-06-14T12:00:04.000000Z")
    assert (after["start"], after["start_clock"]) == ("4.0", "2023-06-14T12:10:00.000000Z")


def test_times_are_exact_after_twelve_hours(predict, tmp_path):
    rate, hours = 11_025, 12 * 3600
    path = write(tmp_path / "20240101T220000Z.wav", scene(rate=rate), rate)
    content = path.read_bytes()
    with open(long := tmp_path / "20240101T100000Z.wav", "wb") as file:  # sparse: the first 12 hours take no room
        file.write(content[:40] + (len(content) - 44 + 2 * rate * hours).to_bytes(4, "little"))
        file.seek(44 + 2 * rate * hours)
        file.write(content[44:])
    early, late = predict(path), predict(long, "--skip-seconds", hours - 600)
    assert [
        (start + hours, pytest.approx(end + hours, abs=1e-6), label) for start, end, label in spans(early)
    ] == spans(late)
    assert [row["start_clock"] for row in early] == [row["start_clock"] for row in late]
    assert late[-1]["end_clock"] == "2024-01-01T22:00:40.299955Z"  # 444,307 frames


def test_a_zone_for_names_that_have_none(predict, tmp_path, caplog):
    path = write(tmp_path / "20240701_120000.wav", scene())
    assert predict(path, "--timezone=America/Halifax")[-1]["end_clock"] == "2024-07-01T15:00:40.300000Z"
    assert "taken for UTC" not in caplog.text
    assert predict(path)[-1]["end_clock"] == "2024-07-01T12:00:40.300000Z"
    assert "taken for UTC" in caplog.text


def test_one_label_per_file_is_what_evaluate_gives(predict, detector, tmp_path, capsys):
    clips = write_classes(tmp_path / "clips", {"low": [0.4, 2.2, 3.6], "high": [1.3]})

    (clips / "manifest.csv").write_text(
        "path,label,split\nlow/0.wav,low,test\nlow/1.wav,low,test\nlow/2.wav,low,test\nhigh/0.wav,high,train\n"
    )
    assert (
        main(build_arguments(clips, tmp_path / "dataset", *SMALL, "split.link_copies=false", "select.min_splices=1"))
        == 0
    )
    capsys.readouterr()
    assert main(["evaluate", str(detector.keras), str(tmp_path / "dataset"), "--json"]) == 0
    evaluated = json.loads(capsys.readouterr().out)["predictions"]
    assert len(evaluated) == 3
    for expected in evaluated:
        (row,) = predict(clips / expected["path"], "--per=file")
        assert (row["label"], float(row["score"])) == (
            expected["predicted"],
            pytest.approx(expected["score"], abs=1e-4),
        )


def test_thresholds_and_ignored_classes(predict, night):
    assert_finds(spans(predict(night, "--ignore=HIGH")), CALLS[::2])
    assert spans(predict(night, "--threshold=low=0", "--threshold=1", "--ignore=high")) == [(0, SECONDS, "low")]
    pieces = spans(predict(night, "--threshold=low=0", "--ignore=high", "--max-event-seconds=15"))
    assert pieces == [(0, 15, "low"), (15, 30, "low"), (30, SECONDS, "low")]


def test_a_model_without_background_says_so(predict, model, night, tmp_path, caplog):
    predict(night)
    assert "no background class" not in caplog.text
    predict(night, model=altered(model, tmp_path / "m", lambda info: info.update(background_class=None)))
    assert "no background class" in caplog.text


@pytest.mark.parametrize(
    ("multi_label", "expected"),
    [(False, [("a", (0, 3), 0.9), ("b", (2, 4), 0.8)]), (True, [("a", (0, 4), 0.9), ("b", (1, 4), 0.8)])],
)
def test_only_a_multi_label_model_finds_two_classes_in_a_window(model, multi_label, expected):
    changes = {"classes": ["a", "b"], "thresholds": {"a": 0.3, "b": 0.3}, "background_class": None}
    info = read_model_info(model).model_copy(update=changes | {"multi_label": multi_label})
    finder = finder_for(info, read_settings(info, {}, ()))
    scores = [(0.9, 0.1), (0.6, 0.4), (0.3, 0.8), (0.1, 0.1), (0.1, 0.1)]
    found = [event for i, row in enumerate(scores) for event in finder.add(Scored(0, (i, i + 2), (i, i + 2), row))]
    assert [(event.label, event.span, event.score) for event in found] == expected


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--overlap=50", "overlap cannot be '50'"),
        ("--overlap=nan", "overlap cannot be"),
        ("--threshold=80", "threshold cannot be '80'"),
        ("--threshold=orca=0.5", "no class 'orca'"),
        ("--channel=0", "channel cannot be '0'"),
        ("--timezone=Mars", "not a time zone"),
        ("--rate=8000", "only for standard input"),
    ],
)
def test_bad_options_are_refused(model, night, capsys, option, cause):
    assert run(model, night, option) == 2
    assert cause in capsys.readouterr().err


def test_the_classifier_takes_arrays_and_files(model, night, predict):
    classifier = hydrobeam.Classifier(model)
    events = classifier.events(night)
    assert [event[:3] for event in events] == spans(predict(night))
    whole, _ = soundfile.read(night, dtype="int16")
    assert classifier.events(whole, RATE) == events
    second = classifier.events(np.column_stack([np.zeros_like(whole), whole]), 8000.0)
    assert second == [event._replace(channel=2) for event in events]
    assert classifier.scores(night).scores.shape == (80, 3)
    assert next(iter(classifier.classify(scene(0.5, [(0, 0.5, "high")]), RATE))) == "high"
    for audio, rate, cause in [
        (whole, None, "sample_rate"),
        (whole[None], RATE, "Transpose"),
        ([], RATE, "no samples"),
    ]:
        with pytest.raises(InputError, match=cause):
            classifier.events(audio, rate)


@pytest.mark.parametrize("suffix", ["wav", "flac", "mp3", "ogg"])
def test_the_classifiers_scores_do_not_depend_on_its_workers(model, tmp_path, suffix):
    audio = write(tmp_path / f"long.{suffix}", np.tile(scene(), 4))
    alone, together = (hydrobeam.Classifier(model, workers=workers).scores(audio) for workers in (1, 3))
    assert len(alone.start) > 6 * BATCH_WINDOWS
    np.testing.assert_equal(tuple(together), tuple(alone))


@pytest.mark.parametrize("workers", [0, -1, 1.5, "2"])
def test_the_classifier_refuses_a_bad_number_of_workers(model, workers):
    with pytest.raises(InputError, match="workers must be"):
        hydrobeam.Classifier(model, workers=workers)
