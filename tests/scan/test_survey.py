from dataclasses import replace

import numpy as np
import pytest

from hydrobeam.audio import open_audio
from hydrobeam.catalog.types import Event, Recording
from hydrobeam.config.loading import load_config
from hydrobeam.scan.survey import read_share, survey
from tests.building import SMALL, sound, write


@pytest.fixture
def scanned(tmp_path):
    def scan(samples, *settings, events=None, name="a.wav", subtype="FLOAT", shares=0):
        path = write(tmp_path / name, samples, subtype=subtype)
        recording = Recording(name, str(path), path.stat().st_size, (Event("call"),) if events is None else events, "g")
        config = load_config(None, [*SMALL, *settings]).build
        return survey(recording, config, None, [read_share(recording, config, None, i, shares) for i in range(shares)])

    return scan


def padded(lead, tail, floor=1e-5):
    quiet = floor * np.random.default_rng(1).standard_normal(lead + tail)
    return np.concatenate([quiet[:lead], sound(2.3) * np.hanning(18_400), quiet[lead:]])


@pytest.mark.parametrize(("lead", "tail"), [(4000, 3000), (70_000, 140_000)])
def test_trimming_equals_tensorflow_ios(scanned, lead, tail):
    tfio = pytest.importorskip("tensorflow_io")
    samples = padded(lead, tail).astype("f4")
    splices = scanned(samples, "audio.remove_dc=false", "audio.trim_db=40", "splice.min_tail=0").splices
    expected = tfio.audio.trim(np.abs(samples), axis=0, epsilon=np.abs(samples).max() / 100)
    assert [splices[0].span[0], splices[-1].span[1]] == expected.numpy().tolist()


@pytest.mark.parametrize("offset_in_silence", [0, 0.3])
def test_silence_is_trimmed_despite_a_dc_offset(scanned, offset_in_silence):
    samples = np.concatenate([np.full(800, offset_in_silence), sound(60) + 0.3])
    assert scanned(samples).splices[0].span[0] == 800


def test_a_zero_crossing_is_not_silence(scanned):
    found = scanned(np.sin(np.arange(16_000) / 5), "splice.min_tail=null")
    assert [splice.span for splice in found.splices] == [(0, 8000), (8000, 16_000)]


def test_skipped_seconds_set_neither_the_peak_nor_the_trim(scanned):
    found = scanned(np.concatenate([3 * sound(2), sound(2) / 3000]), "audio.skip_seconds=2")
    assert [splice.span for splice in found.splices] == [(16_000, 24_000), (24_000, 32_000)]
    assert found.peaks[1] < 1e-3


@pytest.mark.parametrize("level", [0, 0.25])
def test_a_dropout_gives_no_splice_and_shifts_nothing(scanned, level):
    found = scanned(np.concatenate([sound(1), np.full(8000, level), sound(1)]))
    assert ([splice.span[0] for splice in found.splices], found.silent_splices) == ([0, 16_000], 1)


def test_a_click_in_digital_silence_is_kept(scanned):
    samples = np.zeros(24_000)
    samples[12_000] = 0.5
    assert [splice.span[0] for splice in scanned(samples, "audio.trim_db=null").splices] == [8000]


def test_the_default_channel_survives_anti_phase_and_a_dead_hydrophone(scanned):
    tone, hiss = sound(1), sound(1, hz=0) / 1000
    assert scanned(np.stack([tone, -tone], axis=1)).channel == 1
    assert scanned(np.stack([hiss, tone], axis=1)).channel == 2
    assert scanned(np.stack([0 * tone, tone], axis=1)).warnings == ("channel 1 is silent",)
    assert not scanned(np.stack([tone, -tone], axis=1), "audio.channel=mix").splices
    assert "only 1" in scanned(tone, "audio.channel=2").refusal


def test_clipping_is_told_from_calibrated_units(scanned):
    assert "clipped" in scanned((10 * sound(1)).clip(-1, 1)).warnings[0]
    assert not scanned(300 * sound(1)).warnings


def test_the_hash_is_of_the_samples_and_not_the_container(scanned):
    samples = np.round(sound(20) * 2**15) / 2**15
    wav, flac = scanned(samples), scanned((samples * 2**15).astype("i2"), name="a.flac", subtype="PCM_16")
    assert wav.content_hash == flac.content_hash
    samples[70_000] += 2**-15
    assert scanned(samples).content_hash != wav.content_hash


@pytest.mark.parametrize("shares", [2, 9])
def test_a_file_scanned_in_shares_gives_the_same_survey(scanned, shares):
    samples = np.concatenate([padded(70_000, 90_000, floor=0), sound(20)])
    assert replace(scanned(samples, shares=shares), stamp="") == replace(scanned(samples), stamp="")


def test_sparse_annotations_are_read_sparsely_unless_the_peak_is_needed(scanned, tmp_path, monkeypatch):
    samples, events, frames = sound(1200), (Event("call", 600, 601),), []
    with open_audio(str(write(tmp_path / "probe.wav", sound(1)))) as reader:
        kind = type(reader)
    read = kind.read
    monkeypatch.setattr(kind, "read", lambda self, start, stop: frames.append(stop - start) or read(self, start, stop))
    assert len(scanned(samples, events=events).splices) == 11
    assert sum(frames) < len(samples) / 8
    assert scanned(samples, "audio.normalise=recording", events=events).content_hash
