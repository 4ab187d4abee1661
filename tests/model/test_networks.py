import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from hydrobeam.config.loading import load_config
from hydrobeam.config.training import DistortSettings, TrainSettings
from hydrobeam.errors import InputError
from model import networks
from model.distortion import distort
from model.resnet import feature_extractor
from tests.model.making import resnet_weights


def test_the_paper_network_has_the_papers_size():
    config = load_config("paper")
    assert networks.paper(config.shape, 30, config.train).count_params() == pytest.approx(1_633_278, rel=0.05)


def test_the_small_network_is_far_under_a_megabyte_of_int8_weights():
    assert networks.small(load_config().shape, 100, TrainSettings()).count_params() < 500_000


@pytest.mark.parametrize("network", [networks.small, networks.paper])
@pytest.mark.parametrize("shape", [(8, 8, 1), (50, 333, 2)])
def test_any_shape_works_and_the_level_makes_no_difference(network, shape):
    graph, random = network(shape, 3, TrainSettings()), np.random.default_rng(0)
    graph.layers[-1].kernel.assign(random.normal(size=graph.layers[-1].kernel.shape))
    spectrogram = random.normal(0, 10, (1, *shape)).astype("f4")
    np.testing.assert_allclose(graph(spectrogram), graph(spectrogram + 30), atol=1e-3)


def test_resnet_features_equal_a_plain_reading_of_the_weights(tmp_path):
    weights = resnet_weights(tmp_path)

    def patches(maps, size, stride):
        padded = np.pad(maps, [(0, 0), (size // 2,) * 2, (size // 2,) * 2])
        return sliding_window_view(padded, (size, size), axis=(1, 2))[:, ::stride, ::stride]

    def convolve(maps, name, norm, stride=1):
        kernel = weights[f"{name}.weight"]
        maps = np.einsum("chwij,ocij->hwo", patches(maps, kernel.shape[-1], stride), kernel)
        maps = (maps - weights[f"{norm}.running_mean"]) / np.sqrt(weights[f"{norm}.running_var"] + 1e-5)
        return (maps * weights[f"{norm}.weight"] + weights[f"{norm}.bias"]).transpose(2, 0, 1)

    def blocks(picture):
        maps = np.stack([(picture - picture.mean()) / picture.std()] * 3)
        maps = patches(convolve(maps, "conv1", "bn1", 2).clip(0), 3, 2).max(axis=(3, 4))
        for name, stride in {"layer1.0": 1, "layer1.1": 1, "layer2.0": 2, "layer2.1": 1}.items():
            branch = convolve(maps, f"{name}.conv1", f"{name}.bn1", stride).clip(0)
            shortcut = convolve(maps, f"{name}.downsample.0", f"{name}.downsample.1", 2) if stride > 1 else maps
            maps = (convolve(branch, f"{name}.conv2", f"{name}.bn2") + shortcut).clip(0)
            yield maps

    spectrogram = np.random.default_rng(0).normal(20, 10, (40, 36, 2))
    picture = np.vstack([spectrogram[..., 0], spectrogram[..., 1]])
    _, *whole = blocks(picture)
    above = (picture - picture.mean(axis=1, keepdims=True)).clip(0)
    *_, foreground = blocks(above.reshape(80, 18, 2).mean(axis=2))

    def coarse(step):
        """36 frames do not fill cells of 8, so the cells overhang by two frames at each end."""
        padded = np.pad(above, [(0, 0), (-36 % step // 2,) * 2], constant_values=np.nan)
        return np.nanmean(padded.reshape(80 // step, step, -1, step), axis=(1, 3))

    texture = np.concatenate([maps.mean(axis=(1, 2)) for maps in whole])
    calls = np.concatenate([(maps * coarse(80 // maps.shape[1])).mean(axis=(1, 2)) for maps in whole])
    sound = (whole[-1] * coarse(8).mean(axis=0)).mean(axis=2).T.ravel()
    units = [view / np.linalg.norm(view) for view in (calls, sound)]
    expected = [texture, *units, foreground.mean(axis=2).T.ravel()]
    found = feature_extractor(spectrogram.shape, str(tmp_path))(spectrogram[None])
    for view, values in zip(found, expected, strict=True):
        np.testing.assert_allclose(view[0], values, rtol=1e-3, atol=1e-3 * values.mean())


@pytest.mark.parametrize("shape", [(8, 8, 1), (1000, 9, 4)])
def test_views_stay_narrow_and_a_steady_filter_leaves_the_foreground_alone(shape, tmp_path):
    resnet_weights(tmp_path)
    extractor, random = feature_extractor(shape, str(tmp_path)), np.random.default_rng(0)
    spectrogram = random.normal(0, 10, (1, *shape))
    plain, filtered = extractor(spectrogram), extractor(spectrogram + random.normal(0, 10, (shape[0], 1, 1)))
    assert max(view.shape[1] for view in plain) <= 32 * 16
    np.testing.assert_allclose(plain[-1], filtered[-1], atol=1e-3)
    assert not np.allclose(plain[0], filtered[0], atol=1e-3)


def test_a_steady_sound_has_finite_views(tmp_path):
    resnet_weights(tmp_path)
    steady = np.broadcast_to(np.arange(16.0)[:, None, None], (1, 16, 16, 1))
    assert all(np.isfinite(view).all() for view in feature_extractor((16, 16, 1), str(tmp_path))(steady))


def test_absent_or_wrong_weights_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"there is no .*model\.safetensors"):
        feature_extractor((32, 32, 1), str(tmp_path))
    (tmp_path / "model.safetensors").write_text("<html>")
    with pytest.raises(InputError, match="does not hold the weights"):
        feature_extractor((32, 32, 1), str(tmp_path))


@pytest.mark.parametrize(("setting", "across"), [("time_mask", 1), ("frequency_mask", 2)])
def test_a_mask_is_one_stretch_no_longer_than_its_share(setting, across):
    random = np.random.default_rng(0)
    spectrograms = random.normal(size=(100, 20, 20, 1))
    changed = distort(spectrograms, DistortSettings(**{setting: 0.25}), random)[..., 0] != spectrograms[..., 0]
    masked = changed.all(axis=across)
    np.testing.assert_array_equal(masked, changed.any(axis=across))
    assert set(masked.sum(axis=1)) == set(range(6))
    assert np.diff(masked, prepend=False, append=False).sum(axis=1).max() == 2


def test_filters_are_steady_in_time_and_leave_the_floor_empty():
    random = np.random.default_rng(0)
    spectrograms = random.uniform(0, 10, (20, 30, 10, 1)).astype("f4")
    spectrograms[:, 25:] = spectrograms.max(axis=(1, 2, 3), keepdims=True) - 80
    filtered = distort(spectrograms, DistortSettings(equalise_db=3, low_pass=1), random)
    change = (filtered - spectrograms)[:, :13]
    assert np.ptp(change, axis=2).max() < 1e-4 < np.ptp(change, axis=1).min()
    np.testing.assert_allclose(filtered.max(axis=(1, 2, 3)) - filtered[:, 25:].max(axis=(1, 2, 3)), 80, atol=1e-3)
