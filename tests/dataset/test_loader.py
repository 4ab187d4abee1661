import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

import hydrobeam
from hydrobeam.dataset.info import read_info
from hydrobeam.dataset.record import FIELDS
from hydrobeam.errors import InputError
from tests.building import build, examples, write_classes


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("loader")
    source = write_classes(folder / "audio", {"high": [2] * 5, "low": [2] * 5})
    build(source, folder / "data [1]", "spectrogram.scales=mel,linear", "spectrogram.frames=40")
    return folder / "data [1]"


def order(batches):
    return [hash(one.tobytes()) for spectrograms, _ in batches.as_numpy_iterator() for one in spectrograms]


def test_every_field_of_every_example_is_as_stored(dataset):
    def identity(recording, offset, colour, factor):
        return recording, offset, colour, round(float(factor), 3)

    stored = {
        identity(one.recording, one.offset_microseconds, one.noise_colour, one.noise_factor): one
        for one in examples(dataset)
        if one.split == "train"
    }
    for row in hydrobeam.load(dataset, batch_size=5, metadata=True).unbatch().as_numpy_iterator():
        assert set(row) == set(FIELDS)
        key = row["recording"].decode(), row["offset_microseconds"], row["noise_colour"].decode(), row["noise_factor"]
        one = stored.pop(identity(*key))
        np.testing.assert_array_equal(row["spectrogram"], one.spectrogram)
        assert (row["label"], row["group"].decode(), row["native_sample_rate"]) == (one.label, one.group, 8000)
        assert np.flatnonzero(row["labels"]).tolist() == [one.label]
    assert not stored


def test_batches_are_pairs_of_known_shape_and_number(dataset):
    batches = hydrobeam.load(dataset, batch_size=8)
    spectrograms, labels = batches.element_spec
    assert (spectrograms.shape, spectrograms.dtype, labels.shape) == ([None, 32, 40, 2], "float32", [None])
    assert len(batches) == len(list(batches)) == -(-sum(read_info(dataset).examples["train"].values()) // 8)


def test_only_train_is_shuffled_and_its_seed_fixes_the_order(dataset):
    train, test = hydrobeam.load(dataset), hydrobeam.load(dataset, "test")
    first, second = order(train), order(train)
    assert first != second
    assert sorted(first) == sorted(second)
    assert first == order(hydrobeam.load(dataset)) != order(hydrobeam.load(dataset, seed=1))
    assert order(test) == order(test)


def test_an_unknown_split_is_refused(dataset):
    with pytest.raises(InputError, match="It has: train, validation, test"):
        hydrobeam.load(dataset, "dev")


@pytest.mark.parametrize("harm", [os.remove, lambda path: os.truncate(path, 100)])
def test_a_missing_or_short_shard_is_named_at_once(dataset, tmp_path, harm):
    copy, name = shutil.copytree(dataset, tmp_path / "copy"), read_info(dataset).shards_of("train")[-1].file
    harm(copy / name)
    with pytest.raises(InputError, match=name):
        hydrobeam.load(copy)


def test_loading_prints_nothing_and_turns_onednn_on(dataset):
    script = "import hydrobeam, os, sys; list(hydrobeam.load(sys.argv[1])); print(os.environ['TF_ENABLE_ONEDNN_OPTS'])"
    environment = {name: value for name, value in os.environ.items() if not name.startswith("TF_")}
    done = subprocess.run([sys.executable, "-c", script, dataset], capture_output=True, text=True, env=environment)
    assert (done.stdout, done.stderr) == ("1\n", "")
