from collections import Counter

import pytest

from hydrobeam.cli import main
from hydrobeam.dataset.info import read_info
from tests.building import build_arguments, write_classes


def counts_under(preset, seconds_by_class, folder):
    source = write_classes(folder / "audio", seconds_by_class)
    assert main(build_arguments(source, folder / "dataset", options=["--config", preset])) == 0
    return sum(map(Counter, read_info(folder / "dataset").examples.values()), Counter())


@pytest.mark.parametrize(
    ("preset", "expected"), [("paper-whales", [0, 35, 42, 49, 63, 70]), ("paper-all-long", [0, 35, 42, 49, 52, 52])]
)
def test_counts_follow_the_papers_tables(preset, expected, tmp_path):
    classes = {f"with {splices}": [3 * splices + 2, 2] for splices in (4, 5, 6, 7, 9, 30)}
    counts = counts_under(preset, classes, tmp_path)
    assert [counts[label] for label in classes] == expected


def test_the_watkins_preset_makes_one_example_of_each_cut(tmp_path):
    assert counts_under("paper-watkins", {"a": [0.2, 10], "b": [3]}, tmp_path) == {"a": 2, "b": 1}
