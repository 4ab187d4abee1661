import io
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrobeam import read_arrays
from hydrobeam.dataset.info import read_info
from hydrobeam.dataset.record import Record, parse, parse_metadata, serialise
from hydrobeam.dataset.tfrecord import frame, read_payload, skim
from hydrobeam.errors import InputError
from tests.building import build, examples, write_classes

MANUAL = (Path(__file__).parents[2] / "docs/sharing.md").read_text(encoding="utf-8")
SNIPPETS = dict(re.findall(r"### (.+)\n(?:(?!###).*\n)*?```python\n([^`]+)```", MANUAL))


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("arrays")
    build(write_classes(folder / "in", {"a": [2] * 5, "é": [3] * 5}), folder / "dataset", options=["--workers", 1])
    return folder / "dataset"


@pytest.fixture(scope="module")
def train(dataset):
    return [example for example in examples(dataset) if example.split == "train"]


def fingerprints(batches):
    return [spectrogram.tobytes() for batch in batches for spectrogram in batch["spectrogram"]]


def test_arrays_are_what_tensorflow_reads(dataset, train):
    batches = list(read_arrays(dataset, batch_size=50))
    assert [len(batch["label"]) for batch in batches[:-1]] == [50] * (len(train) // 50)
    for name in set(Record._fields) - {"labels"}:
        values = np.concatenate([batch[name] for batch in batches])
        np.testing.assert_array_equal(values, [getattr(example, name) for example in train])
    np.testing.assert_array_equal(batches[0]["labels"], np.eye(2)[batches[0]["label"]])


def test_a_seed_shuffles_and_parts_cover_the_split_once(dataset):
    plain, first, again, other = (fingerprints(read_arrays(dataset, seed=seed)) for seed in (None, 0, 0, 1))
    assert plain != first == again != other
    parts = [each for index in range(3) for each in fingerprints(read_arrays(dataset, seed=0, part=(index, 3)))]
    assert sorted(parts) == sorted(first) == sorted(plain)


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: content[:100] + bytes([content[100] ^ 1]) + content[101:],
        lambda content: content[:7] + b"\x7f" + content[8:],
        lambda content: content[:-3],
        lambda content: content[: 16 + int.from_bytes(content[:8], "little")],
        lambda content: frame(b"other"),
        None,
    ],
    ids=["bit", "length", "cut", "cut between records", "foreign", "missing"],
)
def test_a_bad_shard_is_named(dataset, tmp_path, damage):
    shard = shutil.copytree(dataset, tmp_path / "copy") / read_info(dataset).shards[0].file
    shard.write_bytes(damage(shard.read_bytes())) if damage else shard.unlink()
    with pytest.raises(InputError, match=shard.name):
        list(read_arrays(shard.parent))


@pytest.mark.parametrize("options", [{"split": "dev"}, {"batch_size": 0}, {"part": (2, 2)}])
def test_bad_arguments_are_refused_at_the_call(dataset, options):
    with pytest.raises(InputError):
        read_arrays(dataset, **options)


@given(st.binary(max_size=300), st.lists(st.tuples(st.text(max_size=200), st.integers(0, 2**62)), max_size=4))
def test_records_survive_reading_and_skimming(spectrogram, values):
    records = [Record(spectrogram, n, (n, 0), text, text, n, n, 1, "pink", 0.5, n) for text, n in values]
    content = b"".join(frame(serialise(record)) for record in records)
    skimmed = list(skim(io.BytesIO(content), len(spectrogram)))
    assert [parse_metadata(tail) for _, tail in skimmed] == [record._replace(spectrogram=b"") for record in records]
    assert [parse(read_payload(io.BytesIO(content[position:]))) for position, _ in skimmed] == records


@pytest.mark.parametrize("title", ["Plain tf.data", "TensorFlow Datasets"])
def test_the_documented_tensorflow_readers(dataset, train, monkeypatch, title):
    monkeypatch.chdir(dataset.parent)
    exec(SNIPPETS[title], names := {})
    read = [
        (x.astype("f4").tobytes(), y)
        for batch in names["train"].as_numpy_iterator()
        for x, y in zip(*batch, strict=True)
    ]
    assert sorted(read) == sorted((example.spectrogram.tobytes(), example.label) for example in train)


def test_the_documented_numpy_reader_needs_no_tensorflow(dataset):
    script = (
        f"{SNIPPETS['NumPy, for PyTorch and JAX']}import sys; print(x.shape[1:], x.dtype, 'tensorflow' in sys.modules)"
    )
    run = subprocess.run([sys.executable, "-c", script], cwd=dataset.parent, capture_output=True, text=True, check=True)
    assert run.stdout == "(32, 32, 1) float32 False\n"
