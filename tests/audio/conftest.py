import itertools

import pytest


@pytest.fixture
def saved(tmp_path):
    """Saves bytes under a name that says nothing of their format."""
    numbers = itertools.count()

    def save(content, suffix=".bin"):
        path = tmp_path / f"{next(numbers)}{suffix}"
        path.write_bytes(content)
        return str(path)

    return save


@pytest.fixture(autouse=True)
def no_library_chatter(capfd):
    yield
    assert capfd.readouterr().err == ""
