import pytest

from tests.building import write
from tests.prediction.making import rows_of, run, scene, trained


@pytest.fixture(scope="session")
def detector(tmp_path_factory):
    return trained(tmp_path_factory)


@pytest.fixture(scope="session")
def model(detector):
    return detector.litert


@pytest.fixture
def night(tmp_path):
    return write(tmp_path / "audio" / "night.wav", scene())


@pytest.fixture
def predict(model, capsys):
    """The rows that the command prints."""

    def rows(*arguments, model=model):
        capsys.readouterr()
        assert run(model, *arguments) == 0
        return rows_of(capsys.readouterr().out)

    return rows
