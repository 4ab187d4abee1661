import librosa
import numpy as np
import pytest
import scipy.signal
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from hydrobeam.config.loading import load_config
from hydrobeam.errors import InputError
from hydrobeam.features.compression import to_float16
from hydrobeam.features.filter_bank import band_edges_hz, design
from hydrobeam.features.front_end import CLEAN, FrontEnd, Mix, repeat_to

COLOURS = ["white", "pink", "brown", "blue", "violet", "grey"]
RATE = 44_100


def front_end(*settings):
    return FrontEnd(load_config("benchmark", ["audio.normalise=window", *settings]))


def sweep_and_clicks():
    time = np.arange(3 * RATE) / RATE
    samples = scipy.signal.chirp(time, 30, 3, 15_000, method="logarithmic")
    samples[::9973] += 1
    return samples.astype("f4")


def dense_bank(layout, rows):
    (bands,), (weights,) = layout.bank
    bank = np.zeros((rows, len(bands)))
    for step in (0, 1):
        bank[bands + step, np.arange(len(bands))] = weights[:, step]
    return bank


def librosa_power(samples, layout, **options):
    return librosa.feature.melspectrogram(
        y=samples.astype("f8"),
        sr=RATE,
        n_fft=layout.window_samples,
        hop_length=layout.hop_samples,
        n_mels=128,
        norm=None,
        center=False,
        **options,
    )[:, :128]


@pytest.mark.parametrize(
    ("settings", "options"),
    [
        ([], {"htk": True}),
        (["spectrogram.scales=slaney"], {"htk": False}),
        (["spectrogram.min_hz=1200", "spectrogram.max_hz=9000"], {"htk": True, "fmin": 1200, "fmax": 9000}),
    ],
)
def test_equals_mixing_in_the_time_domain_and_running_librosa(settings, options):
    front = front_end(*settings)
    window, noise = front.window(sweep_and_clicks()), front.noise_bank(COLOURS, seed=3)
    offsets = [noise.offset(colour, 977 * colour) for colour in range(len(COLOURS))]
    mixes = [CLEAN, *(Mix(colour, offset, gain) for colour, offset in enumerate(offsets) for gain in (0.1, 0.5))]
    for mix, ours in zip(mixes, front.spectrograms(window, mixes, noise), strict=True):
        mixed = window.samples + mix.gain * noise.stretch(mix.colour, mix.offset).astype("f8")
        expected = librosa.power_to_db(librosa_power(mixed, front.layout, **options), amin=1e-30, top_db=80)
        assert np.abs(ours[..., 0] - expected).max() < 0.01


def test_pcen_equals_librosas_started_from_the_windows_mean():
    front = front_end("spectrogram.compression=pcen")
    window = front.window(sweep_and_clicks())
    power = librosa_power(window.samples, front.layout, htk=True)
    power = np.maximum(power, power.max() * 1e-8)
    frames = 0.4 * RATE / front.layout.hop_samples
    weight = (np.sqrt(1 + 4 * frames**2) - 1) / (2 * frames**2)
    start = scipy.signal.lfilter_zi([weight], [1, weight - 1]) * power.mean(axis=1, keepdims=True)
    expected = librosa.pcen(power, sr=RATE, hop_length=front.layout.hop_samples, zi=start)
    np.testing.assert_allclose(front.spectrograms(window)[0, ..., 0], expected, atol=1e-3)


def test_mel_scaling_equals_tensorflow_ios():
    tfio = pytest.importorskip("tensorflow_io")
    front = front_end()
    window = front.window(sweep_and_clicks())
    magnitude = tfio.audio.spectrogram(window.samples, nfft=2048, window=2048, stride=front.layout.hop_samples)
    power = tfio.audio.melscale(magnitude[:128] ** 2, rate=RATE, mels=128, fmin=0, fmax=RATE / 2).numpy().T
    expected = librosa.power_to_db(power, amin=1e-30, top_db=80)
    # TensorFlow's triangles are straight in mels, and librosa's and ours in hertz.
    assert np.percentile(np.abs(front.spectrograms(window)[0, ..., 0] - expected), 99.9) < 0.1


@pytest.mark.parametrize(("scale", "spacing"), [("linear", lambda hz: hz), ("log", np.log)])
def test_linear_and_log_bands_are_even_triangles(scale, spacing):
    front = front_end(f"spectrogram.scales={scale}", "spectrogram.min_hz=400", "spectrogram.max_hz=20000")
    edges = band_edges_hz(front.settings, scale)
    np.testing.assert_allclose(spacing(edges), np.linspace(spacing(400), spacing(20_000), 130))
    hz = np.fft.rfftfreq(2048, 1 / RATE)
    triangles = [np.interp(hz, edges[band : band + 3], [0, 1, 0]) for band in range(128)]
    np.testing.assert_allclose(dense_bank(front.layout, 128), triangles, atol=1e-6)


def test_two_scales_are_two_channels():
    samples = np.random.default_rng(0).standard_normal(3 * RATE).astype("f4")
    both, linear, mel = (
        (front := front_end(f"spectrogram.scales={scales}")).spectrograms(front.window(samples))[0]
        for scales in ("linear,mel", "linear", "mel")
    )
    np.testing.assert_allclose(both, np.concatenate([linear, mel], axis=-1), atol=1e-4)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("spectrogram.window_samples=1024", "1 of 128 bands empty"),
        ("spectrogram.max_hz=30000", "spectrogram.max_hz"),
        ("spectrogram.min_hz=30000", "spectrogram.min_hz"),
        ("splice.seconds=0.01", "too long"),
        ("splice.seconds=3000", "splice.seconds may be at most"),
    ],
)
def test_impossible_settings_are_refused(setting, message):
    with pytest.raises(InputError, match=message):
        front_end(setting)


@pytest.mark.parametrize("seconds", [0.5, 1, 3, 10, 60])
def test_the_automatic_window_fills_every_band_and_leaves_no_gaps(seconds):
    layout = design(load_config("benchmark", [f"splice.seconds={seconds}", "spectrogram.window_samples=null"]))
    assert dense_bank(layout, 128).sum(axis=1).min() > 0
    assert layout.hop_samples < layout.window_samples


@pytest.mark.parametrize(("mode", "peak"), [("window", 1), ("recording", 0.25), ("none", 0.1)])
def test_normalisation(mode, peak):
    samples = np.float32(0.1) * np.sin(np.arange(3 * RATE, dtype="f4"))
    window = front_end(f"audio.normalise={mode}").window(samples, recording_peak=0.4)
    assert np.abs(window.samples).max() == pytest.approx(peak, rel=1e-4)
    assert window.peak == pytest.approx(peak, rel=1e-4)


def test_a_looped_sound_keeps_its_level_and_has_no_clicks():
    tone = np.sin(2 * np.pi * 100.7 * np.arange(3000) / 8000).astype("f4")
    looped = repeat_to(tone, 24_000)
    np.testing.assert_array_equal(looped[:2800], tone[:2800])
    assert np.abs(np.diff(looped)).max() < 1.6 * np.abs(np.diff(tone)).max()
    noise = repeat_to(np.random.default_rng(0).standard_normal(4000).astype("f4"), 24_000)
    assert np.ptp(noise.reshape(-1, 200).std(axis=1)) < 0.35


@given(arrays("f4", 70, elements=st.floats(-65504, 65504, width=32) | st.floats(-(2**-13), 2**-13, width=32)))
def test_float16_conversion_equals_numpys(values):
    assert to_float16(values).tobytes() == values.astype("f2").tobytes()


def test_float16_conversion_rounds_ties_to_even_and_saturates():
    halves = np.arange(0x7BFF + 1, dtype="u2").view("f2").astype("f4")
    ties = (halves[1:] + halves[:-1]) / 2
    assert to_float16(ties).tobytes() == ties.astype("f2").tobytes()
    assert to_float16(np.array([1e9, -1e9], "f4")).tolist() == [65504, -65504]
