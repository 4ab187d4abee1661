import pytest

from tests.model.making import QUICK_SMALL, resnet_weights, run, tones_dataset


@pytest.fixture(scope="session")
def tones(tmp_path_factory):
    return tones_dataset(tmp_path_factory.mktemp("tones"))


@pytest.fixture(scope="session")
def small_model(tones):
    run("train", tones, "--out", tones.parent / "small", *QUICK_SMALL)
    return tones.parent / "small"


@pytest.fixture(scope="session")
def local_weights(tmp_path_factory):
    """The option that gives the pretrained network weights with no download."""
    folder = tmp_path_factory.mktemp("weights")
    resnet_weights(folder)
    return f"--set=train.pretrained.weights={folder}"
