import io
import json
import signal
import subprocess
import sys

import numpy as np
import pytest
import soundfile

from tests.building import write
from tests.prediction.making import CALLS, HYDROBEAM, RATE, altered, assert_finds, run, scene, spans


@pytest.fixture
def feed(monkeypatch):
    return lambda content: monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))


def assert_same_windows(live, stored):
    assert spans(live) == spans(stored)
    np.testing.assert_allclose(*([float(row["score"]) for row in rows] for rows in (live, stored)), atol=2e-3)


@pytest.mark.parametrize(("seconds", "overlap"), [(40.3, 0.5), (40.3, 0), (12, 0.5), (0.4, 0.5)])
def test_live_input_has_the_windows_of_a_file(predict, feed, tmp_path, seconds, overlap):
    rate = 44_100
    samples = scene(rate=rate)[: round(seconds * rate)]
    samples[round(8.1 * rate) : round(10.2 * rate)] = 0
    path = write(tmp_path / "night.wav", np.column_stack([np.zeros_like(samples), samples]), rate)
    feed(path.read_bytes())
    live = predict("-", "--per=window", "--overlap", overlap)
    assert_same_windows(live, predict(path, "--per=window", "--overlap", overlap))
    assert {row["channel"] for row in live} == {"2"}


@pytest.mark.parametrize(
    ("name", "subtype", "endian"),
    [("s16le", "PCM_16", "LITTLE"), ("S24_3BE", "PCM_24", "BIG"), ("FLOAT_LE", "FLOAT", "LITTLE")],
)
def test_raw_pcm(predict, feed, name, subtype, endian):
    soundfile.write(raw := io.BytesIO(), scene(), RATE, subtype, endian, "RAW")
    feed(raw.getvalue() + b"\1")
    rows = predict("-", "--rate", RATE, "--encoding", name, "--clock=2024-05-01T12:00:00+02:00")
    assert_finds(spans(rows))
    assert rows[-1]["end_clock"] == "2024-05-01T10:00:40.300000Z"


@pytest.mark.parametrize("form", ["unknown size", "zero size", "size too small", "tags", "two headers"])
def test_wav_as_programs_write_it_to_a_pipe(predict, feed, night, form):
    header, samples = night.read_bytes()[:40], night.read_bytes()[44:]

    def sized(size):
        return header + size.to_bytes(4, "little")

    forms = {
        "unknown size": sized(2**32 - 1) + samples,
        "zero size": sized(0) + samples,
        "size too small": sized(1000) + samples,
        "tags": sized(len(samples)) + samples + b"LIST\x40\0\0\0" + b"text" * 16,
        "two headers": sized(90_000) + samples[:90_000] + sized(2**31) + samples[90_000:],
    }
    feed(forms[form])
    assert_same_windows(predict("-", "--per=window"), predict(night, "--per=window"))


@pytest.mark.parametrize("margin", [0, 3])
def test_live_clips_equal_those_of_a_file(predict, feed, tmp_path, margin):
    path = write(tmp_path / "long.wav", scene(calls=[CALLS[0], (12, 30, "high"), CALLS[-1]]))
    feed(path.read_bytes())
    live, stored = (
        predict(audio, "--save-clips", tmp_path / "clips", "--clip-margin-seconds", margin) for audio in ("-", path)
    )
    assert len(list(tmp_path.glob("clips/*/*"))) == 6
    for one, other in zip(live, stored, strict=True):
        np.testing.assert_array_equal(soundfile.read(one["clip_path"])[0], soundfile.read(other["clip_path"])[0])


def test_events_are_printed_as_they_close_and_a_stop_writes_the_open_one(model, tmp_path):
    samples = scene(30, [CALLS[0], (6.8, 30, "high")])
    command = [HYDROBEAM, "predict", model, "-", f"--rate={RATE}", "--format=jsonl", "--save-clips", tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write((samples * 2**15).astype("<i2").tobytes())
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["label"] == "low"  # while the pipe is still open
        process.send_signal(signal.SIGTERM)
        last = json.loads(process.stdout.readline())
        assert process.wait() == 130
        assert process.stderr.read().strip() == b"hydrobeam: interrupted"
    assert last["label"] == "high"
    assert soundfile.info(last["clip_path"]).duration >= last["end"] - last["start"] >= 1


def test_a_model_that_needs_the_recordings_peak_refuses(model, feed, night, tmp_path, capsys):
    needy = altered(model, tmp_path / "m", lambda info: info["front_end"]["audio"].update(normalise="recording"))
    feed(night.read_bytes())
    assert run(needy, "-") == 2
    assert "peak of the whole recording" in capsys.readouterr().err
    assert run(needy, night) == 0


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (b"", [], "is empty"),
        (bytes(100), [], "--rate"),
        (b"fLaC" + bytes(100), ["--rate=8000"], "ffmpeg"),
        (b"RIFF\0\0\0\0WAVEfmt", [], "ends inside its header"),
        (bytes(100), ["--rate=8000", "--encoding=s12le"], "not an encoding"),
        (bytes(100), ["--rate=8000", "--channel=2"], "has only 1"),
        (bytes(100), ["--rate=8000", "--clock=noon"], "--clock must be"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused(model, feed, capsys, content, options, cause):
    feed(content)
    assert run(model, "-", *options) == 2
    assert cause in capsys.readouterr().err
