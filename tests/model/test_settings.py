import re
from pathlib import Path

from hydrobeam.config.loading import load_config, setting_keys
from hydrobeam.config.training import TrainSettings


def test_the_manual_lists_exactly_the_training_settings():
    page = (Path(__file__).parents[2] / "docs" / "training.md").read_text()
    documented = dict(re.findall(r"^\| `(train\.[a-z_.]+)` \| `(.*?)` \|", page, re.MULTILINE))
    assert list(documented) == setting_keys(TrainSettings, "train.")
    assert load_config(None, [f"{key}={value}" for key, value in documented.items()]) == load_config()
