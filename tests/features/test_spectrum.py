import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import ShortTimeFFT, get_window

from hydrobeam.features.spectrum import as_complex, stft

WINDOWS = [*(2**power for power in range(4, 14)), 17, 100, 1000]


def scipys(samples, window, hop, frames):
    transform = ShortTimeFFT(get_window("hann", window), hop, fs=1, phase_shift=None)
    return transform.stft(samples.astype("f8"), p0=0, p1=frames, k_offset=window // 2).T


@given(st.sampled_from(WINDOWS), st.floats(0.02, 2), st.integers(1, 50), st.integers(0, 40))
def test_the_stft_equals_scipys(window, hop_share, frames, spare):
    hop = max(round(window * hop_share), 1)
    samples = np.random.default_rng(frames).standard_normal((frames - 1) * hop + window + spare, "f4")
    expected = scipys(np.pad(samples, (0, 2 * window + hop)), window, hop, frames)
    ours = as_complex(stft(samples, window, hop, frames))[:frames]
    np.testing.assert_allclose(ours, expected, atol=1e-6 * np.abs(expected).max())


@pytest.mark.parametrize("window", [1024, 65_536])
def test_rounding_stays_far_under_the_floor_beside_a_loud_tone(window):
    tone = np.sin(0.3 * np.arange(3 * window)).astype("f4")
    expected = scipys(tone, window, window // 2, 3)
    error = np.abs(as_complex(stft(tone, window, window // 2, 3))[:3] - expected).max()
    assert 20 * np.log10(error / np.abs(expected).max()) < -125
