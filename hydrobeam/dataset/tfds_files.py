"""The shard names and metadata files with which TensorFlow Datasets opens a folder."""

import json
from typing import Any

from hydrobeam.dataset.info import FORMAT_VERSION, DatasetInfo
from hydrobeam.dataset.record import FIELDS, Kind

NAME = "hydrobeam"


def shard_name(split: str, number: int, of: int) -> str:
    return f"{NAME}-{split}.tfrecord-{number:05d}-of-{of:05d}"


def _connector(class_name: str, **content: Any) -> dict[str, Any]:
    return {"pythonClassName": f"tensorflow_datasets.core.features.{class_name}", **content}


def _tensor(dtype: str, shape: tuple[int, ...] = ()) -> dict[str, Any]:
    tensor = {"dtype": dtype, "encoding": "bytes" if shape else "none", "shape": {"dimensions": shape}}
    return _connector("tensor_feature.Tensor", tensor=tensor)


def tfds_files(info: DatasetInfo) -> dict[str, str]:
    """Each file's text, by name."""
    label = _connector("class_label_feature.ClassLabel", classLabel={"numClasses": len(info.classes)})
    by_kind: dict[Kind, dict[str, Any]] = {
        "spectrogram": _tensor("float16", info.config.shape),
        "class": label,
        "classes": _connector("sequence_feature.Sequence", sequence={"feature": label, "length": -1}),
        "text": _connector("text_feature.Text", text={}),
        "integer": _tensor("int64"),
        "float": _tensor("float32"),
    }
    fields = {name: by_kind[kind] for name, kind in FIELDS.items()}
    splits = [
        {
            "name": split,
            "filepathTemplate": "{DATASET}-{SPLIT}.{FILEFORMAT}-{SHARD_X_OF_Y}",
            "numBytes": sum(shard.size_bytes for shard in info.shards_of(split)),
            "shardLengths": [shard.examples for shard in info.shards_of(split)],
        }
        for split in info.examples
    ]
    dataset = {
        "name": NAME,
        "version": f"{FORMAT_VERSION}.0.0",
        "description": "Spectrograms of underwater sound, built by hydrobeam.",
        "fileFormat": "tfrecord",
        "supervisedKeys": {"input": "spectrogram", "output": "label"},
        "splits": splits,
    }
    features = _connector("features_dict.FeaturesDict", featuresDict={"features": fields})
    return {
        "dataset_info.json": json.dumps(dataset, indent=2),
        "features.json": json.dumps(features, indent=2),
        **{
            f"{name}.labels.txt": "".join(f"{label}\n" for label in info.classes)
            for name, kind in FIELDS.items()
            if kind in ("class", "classes")
        },
    }
