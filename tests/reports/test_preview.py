import numpy as np
import pytest
from PIL import Image

from hydrobeam.cli import main
from hydrobeam.config.loading import load_config
from hydrobeam.features.front_end import FrontEnd, Window
from hydrobeam.reports.preview import preview
from tests.building import SMALL, examples, ledger, sound, write
from tests.reports.pages import AWKWARD, heard_hz, page_of, seen_hz

OPTIONS = [f"--set={setting}" for setting in SMALL]
SETTINGS = load_config(None, SMALL).build


def test_the_steps_are_those_of_a_build(dataset):
    name = f"{AWKWARD[0]}/padded.wav"
    steps = preview(ledger(dataset)[name]["location"], SETTINGS, None)
    stored = [example for example in examples(dataset) if example.recording == name and not example.noise_factor]
    stored.sort(key=lambda example: example.start)
    assert steps.sounding == pytest.approx((1, 3), abs=0.01)
    assert [start for start, _ in steps.spans] == pytest.approx([example.start for example in stored])
    for shown, example in zip(steps.splices, stored, strict=True):
        np.testing.assert_allclose(shown.spectrogram, example.spectrogram, atol=0.05)
    for noisy in steps.noisy:  # what is heard is what is seen
        heard = FrontEnd(SETTINGS).spectrograms(Window(noisy.samples, 1, 1))[0]
        np.testing.assert_allclose(heard, noisy.spectrogram, atol=0.05)


def test_at_moves_the_view_in_a_long_recording(tmp_path):
    audio = write(tmp_path / "long.wav", np.concatenate([sound(100, hz=500), sound(20, hz=2000)]))
    page = page_of("preview", audio, tmp_path / "page.html", *OPTIONS, "--at", 110.5)
    assert "Splice 111 under each noise" in page.text
    assert [heard_hz(tile) for tile in page.select(".row .tile")] == pytest.approx([2000] * 7, abs=3)


@pytest.mark.parametrize(
    ("rate", "hz", "scale", "speed"),
    [(250, 40, "linear", 16), (192_000, 60_000, "log", 0.25), (8000, 900, "slaney", 1)],
)
def test_any_band_has_a_true_axis_and_is_moved_into_hearing(tmp_path, rate, hz, scale, speed):
    seconds = 16_000 / rate
    audio = write(tmp_path / "tone.wav", sound(seconds, hz=hz, rate=rate), rate)
    settings = [f"audio.sample_rate={rate}", f"splice.seconds={seconds}", f"spectrogram.scales={scale},mel"]
    page = page_of("preview", audio, tmp_path / "page.html", *(f"--set={setting}" for setting in settings))
    assert heard_hz(page.select_one(".tile")) == pytest.approx(hz * speed, rel=0.01)
    assert [seen_hz(tile) for tile in page.select(".tile")[:3]] == pytest.approx([hz] * 3, rel=0.1)


@pytest.mark.parametrize("samples", [sound(2), sound(0.01), np.zeros(8000)], ids=["plain", "tiny", "silent"])
def test_a_page_or_a_picture_of_any_recording(tmp_path, monkeypatch, capsys, samples):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "$\\a$.wav", samples)
    for out in ([], ["--out", "steps.png"]):
        assert main(["preview", "$\\a$.wav", *OPTIONS, "--set=augment.colours=background,pink", *out]) == 0
    assert ("gives no splice" in capsys.readouterr().out) == (not samples.any())
    assert (tmp_path / "$\\a$-preview.html").exists()
    assert Image.open(tmp_path / "steps.png").width == 1800


def test_bad_input_is_refused(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "a.wav", sound(1))
    (tmp_path / "empty.wav").touch()
    for words, cause in [
        (["missing.wav"], "not there"),
        (["."], "a folder"),
        (["empty.wav"], "empty file"),
        (["a.wav", "--at", "9"], "from 0 to 1 s"),
        (["a.wav", "--out", "a.wav"], "ends in .html"),
    ]:
        assert main(["preview", *words]) == 2
        assert cause in capsys.readouterr().err
    assert sorted(file.name for file in tmp_path.iterdir()) == ["a.wav", "empty.wav"]
