import numpy as np
import pytest
import scipy.signal

from hydrobeam.config.loading import load_config
from hydrobeam.features.front_end import FrontEnd
from hydrobeam.features.noise import coloured_noise


def level_db(samples, rate, octaves_hz, segment):
    hz, power = scipy.signal.welch(samples.astype("f8"), rate, nperseg=segment)
    return np.array([10 * np.log10(power[(hz >= low) & (hz < 2 * low)].mean()) for low in octaves_hz])


@pytest.mark.parametrize(("colour", "slope"), [("white", 0), ("pink", -3), ("brown", -6), ("blue", 3), ("violet", 6)])
def test_slopes_hold_from_10_hz_up(colour, slope):
    noise = coloured_noise(colour, 2**22, 44_100, np.random.default_rng(0))
    np.testing.assert_allclose(np.diff(level_db(noise, 44_100, 10 * 2 ** np.arange(11), 2**17)), slope, atol=0.6)


def test_grey_is_flat_in_the_middle_and_falls_at_both_ends():
    noise = coloured_noise("grey", 2**20, 44_100, np.random.default_rng(0))
    low, *middle, high = level_db(noise, 44_100, [40, 500, 1000, 1500, 11_000], 2**14)
    assert np.ptp(middle) < 1
    assert max(low, high) < min(middle) - 10


def test_a_colours_noise_depends_on_the_seed_alone():
    front = FrontEnd(load_config("benchmark"))
    alone, among, reseeded = (
        front.noise_bank(colours, seed).noises[-1].samples
        for colours, seed in ((["pink"], 0), (["white", "pink"], 0), (["pink"], 1))
    )
    np.testing.assert_array_equal(alone, among)
    assert abs(np.corrcoef(np.diff(alone), np.diff(reseeded))[0, 1]) < 0.02
