from types import SimpleNamespace

import numpy as np
import pytest
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

from hydrobeam.config.front_end import AudioSettings
from hydrobeam.features.track import Track


def track(samples, rate, **audio):
    frames = samples.astype("f4").reshape(len(samples), -1)
    source = SimpleNamespace(sample_rate=rate, channels=1, frames=len(frames), read=lambda a, b: frames[a:b].copy())
    return Track(source, 1, AudioSettings(**audio))


@settings(max_examples=60)
@given(
    st.sampled_from([200, 600, 8000, 14_900, 44_100, 44_101, 81_920, 768_000]),
    st.sampled_from([2000, 44_100]),
    st.floats(0, 1),
    st.floats(0, 1),
)
def test_any_span_equals_that_span_of_the_whole_file_resampled(native, target, one, other):
    samples = np.random.default_rng(native).uniform(-1, 1, 3 * native).astype("f4")
    whole = soxr.resample(samples, native, target)
    start = int(min(one, other) * (len(whole) - 1))
    stop = max(int(max(one, other) * len(whole)), start + 1)
    span = track(samples, native, sample_rate=target, remove_dc=False).read(start, stop)
    np.testing.assert_allclose(span, whole[start:stop], atol=5e-5)


def test_a_tone_above_the_new_nyquist_frequency_vanishes():
    tone = np.sin(2 * np.pi * 130_000 * np.arange(576_000) / 576_000)
    assert np.abs(track(tone, 576_000).read(2000, 40_000)).max() < 1e-5


@pytest.mark.parametrize("span", [(0, 4000), (84_200, 88_200)])
def test_a_dc_offset_does_not_ring_at_the_ends(span):
    assert np.ptp(track(np.full(16_000, 0.3), 8000).read(*span)) < 1e-5
