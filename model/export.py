"""Write an export folder, and check each file in it against the original."""

import logging
import shlex
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from hydrobeam import storage
from hydrobeam.dataset.arrays import read_arrays
from hydrobeam.dataset.info import INFO_FILE as DATASET_FILE
from hydrobeam.errors import HydrobeamError, InputError, require_extra
from hydrobeam.model_info import GRAPH_FILE, INFO_FILE, ModelInfo, read_model_info
from hydrobeam.prediction.model import GRAPH_FILES, INT8_FILE, LITERT_FILE, ONNX_FILE, Network, exported_network
from model.export_description import DESCRIPTION_FILE, Comparison, Description, describe_front_end
from model.windows import Flags, Floats

CALIBRATION_WINDOWS = 256
COMPARED_WINDOWS = 2048
BATCH = 16
FLOAT_TOLERANCE = 1e-3
MAX_POINTS_LOST = 1.0

log = logging.getLogger(__name__)


class Sample(NamedTuple):
    """Windows of one split, with the original's scores for them."""

    split: str
    spectrograms: Floats  # as float16
    truth: Flags  # by the model's classes
    scores: Floats


def export(model: str, format_name: str, out: str, dataset: str | None, overwrite: bool) -> Description:
    info, out = read_model_info(model), storage.absolute(out)
    dataset = storage.absolute(dataset or info.dataset)
    if not storage.exists(storage.join(storage.absolute(model), GRAPH_FILE)):
        raise InputError(f"{model} has no {GRAPH_FILE}. Export from the folder that `hydrobeam train` made")
    if not storage.exists(storage.join(dataset, DATASET_FILE)):
        raise InputError(
            f"an export is checked on the model's dataset, which is not at {dataset}. Name it with --dataset"
        )
    _check_replaceable(out, overwrite)
    require_extra(*(("edge", "ai_edge_litert") if format_name == "litert" else ("onnx", "tf2onnx", "onnxruntime")))

    # TensorFlow takes seconds to load, so whatever can be refused has been.
    from hydrobeam.model_graph import load_graph
    from model.evaluation import check_compatible
    from model.examples import Examples
    from model.export_graphs import onnx

    examples = Examples.open(dataset, ["train"])
    check_compatible(info, examples)
    graph = load_graph(model)
    splits = [split for split in ("test", "validation", "train") if any(s.split == split for s in examples.info.shards)]
    judge = _Judge(graph, info, dataset, examples.info.classes)
    files = _litert_files(graph, judge, splits) if format_name == "litert" else {ONNX_FILE: ("float32", onnx(graph))}

    sample = judge.sample(splits[0], COMPARED_WINDOWS)
    comparisons = [judge.compare(name, numbers, content, sample) for name, (numbers, content) in files.items()]
    for comparison in comparisons:
        if comparison.numbers == "float32" and not comparison.largest_difference <= FLOAT_TOLERANCE:
            difference = f"{comparison.largest_difference:.2g}"
            raise HydrobeamError(f"{comparison.file} differs from the original by {difference}, and was not written")
        if comparison.points_lost > MAX_POINTS_LOST:
            message = "%s loses %.1f points of accuracy on %d windows. Prefer %s."
            log.warning(message, comparison.file, comparison.points_lost, len(sample.truth), LITERT_FILE)
    description = Description(
        classes=info.classes,
        thresholds=info.thresholds,
        front_end=describe_front_end(info.front_end),
        split=sample.split,
        windows=len(sample.truth),
        files=comparisons,
    )
    _write(out, info, description, {name: content for name, (_, content) in files.items()})
    return description


def _check_replaceable(out: str, overwrite: bool) -> None:
    if not storage.exists(out) or (storage.is_folder(out) and not storage.names_in(out)):
        return
    if not storage.exists(storage.join(out, DESCRIPTION_FILE)) or storage.exists(storage.join(out, GRAPH_FILE)):
        raise InputError(f"{out} exists and is not an export. Choose another --out")
    if not overwrite:
        raise InputError(f"{out} holds an export. Choose another --out, or pass --overwrite to replace it")


def _litert_files(graph: Any, judge: "_Judge", splits: list[str]) -> dict[str, tuple[str, bytes]]:
    from model.export_graphs import litert
    from model.export_rounding import rounded

    calibration = np.concatenate([batch for batch, _ in judge.windows("train", CALIBRATION_WINDOWS)])
    # The test split takes no part in this choice.
    trial = judge.sample(next(split for split in splits if split != "test"), COMPARED_WINDOWS)
    with litert(rounded(graph, calibration)) as converter:
        int8 = "int8", converter.in_int8(calibration)
        tried = judge.compare(INT8_FILE, *int8, trial)
        # On few windows, or ones that the model has learnt, accuracy can hide a drift in the probabilities.
        if max(tried.points_lost, 100 * tried.mean_difference) > MAX_POINTS_LOST:
            int8 = "int8 weights", converter.with_int8_weights()
    with litert(graph) as converter:
        return {LITERT_FILE: ("float32", converter.in_float()), INT8_FILE: int8}


class _Judge:
    def __init__(self, graph: Any, info: ModelInfo, dataset: str, labels: list[str]) -> None:
        from model.fitted import compiled

        self._original, self._info, self._dataset = compiled(graph), info, dataset
        self._label_to_class = np.equal.outer(labels, info.classes)

    def windows(self, split: str, count: int) -> Iterator[tuple[Floats, Flags]]:
        for batch in islice(read_arrays(self._dataset, split, batch_size=BATCH, seed=0), count // BATCH):
            yield batch["spectrogram"], batch["labels"].astype(bool) @ self._label_to_class

    def sample(self, split: str, count: int) -> Sample:
        batches = [(x.astype(np.float16), truth, self._original(x)) for x, truth in _shown(self.windows(split, count))]
        return Sample(split, *map(np.concatenate, zip(*batches, strict=True)))

    def compare(self, name: str, numbers: str, content: bytes, sample: Sample) -> Comparison:
        from model.metrics import decide, headline

        network: Network = exported_network(name, content)
        scores = np.concatenate([network(one[None].astype(np.float32)) for one in _shown(sample.spectrograms)])
        info = self._info
        thresholds = np.array([info.thresholds[label] for label in info.classes]) if info.multi_label else None
        labels, original = decide(scores, thresholds), decide(sample.scores, thresholds)
        differences = np.abs(scores - sample.scores).max(axis=1)
        return Comparison(
            file=name,
            numbers=numbers,
            size_bytes=len(content),
            largest_difference=differences.max(),
            mean_difference=differences.mean(),
            same_labels=(labels == original).all(axis=1).mean(),
            accuracy=headline(sample.truth, labels)["accuracy"],
            original_accuracy=headline(sample.truth, original)["accuracy"],
        )


def _shown(items: Iterable[Any]) -> Iterable[Any]:
    return tqdm(items, "check", leave=False, disable=None, delay=1)


def _write(out: str, info: ModelInfo, description: Description, files: dict[str, bytes]) -> None:
    """model.json marks a folder as complete, so it goes first and comes last."""
    storage.make_folder(out)
    for name in (INFO_FILE, *GRAPH_FILES):
        storage.remove(storage.join(out, name))
    storage.write_bytes(storage.join(out, DESCRIPTION_FILE), description.model_dump_json(indent=1).encode())
    for name, content in files.items():
        storage.write_bytes(storage.join(out, name), content)
    storage.write_bytes(storage.join(out, INFO_FILE), info.model_dump_json(indent=1).encode())


def summarise(description: Description, out: str) -> str:
    lines = [
        f"Compared with the original on {description.windows:,} {description.split} windows, "
        f"where its accuracy is {description.files[0].original_accuracy:.3f}:\n",
        f"{'file':19}{'numbers':14}{'MB':>6}{'largest difference':>20}{'same label':>12}{'accuracy':>10}",
        *(
            f"{file.file:19}{file.numbers:14}{file.size_bytes / 1e6:6.2f}{file.largest_difference:20.2g}"
            f"{file.same_labels:12.1%}{file.accuracy:10.3f}"
            for file in description.files
        ),
        f"\nNext: hydrobeam predict {shlex.quote(out)} AUDIO",
    ]
    return "\n".join(lines)
