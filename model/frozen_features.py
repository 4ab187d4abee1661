"""The pretrained network's features of a dataset: computed once, and kept on the local disk in chunks."""

from collections.abc import Iterator
from itertools import compress, islice

import numpy as np
from tqdm import tqdm

from hydrobeam import draws, storage
from hydrobeam.config.training import DistortSettings, TrainSettings
from hydrobeam.tensorflow_setup import keras
from model.distortion import distort
from model.examples import Examples
from model.fitted import INFERENCE_BATCH, compiled
from model.resnet import feature_extractor
from model.windows import Flags, Floats, first_rows, numbered

CHUNK_EXAMPLES = 256


def _sample(examples: Examples, train: Examples, settings: TrainSettings) -> Flags:
    windows, copies = examples.windows, len(examples.info.config.augment.variants) - 1
    turns = draws.generator(settings.seed, "noisy copies").random(len(windows))
    wanted = windows.clean | (turns * copies < settings.pretrained.noisy_copies)
    # Where noise is added before the split or the cap, a group or a whole class may have only noisy copies.
    rows = np.flatnonzero(train.holds(windows))
    kinds = numbered(windows.group[rows], *np.packbits(windows.labels[rows], axis=1).T)
    wanted[rows[first_rows(kinds)]] |= np.bincount(kinds, wanted[rows]) == 0
    return wanted


class FrozenFeatures:
    """Of every clean example, and of a random sample of the noisy ones, some of which are low-passed."""

    def __init__(self, examples: Examples, train: Examples, settings: TrainSettings, folder: str) -> None:
        """`train` is the part that must be learnt. Chunks that an interrupted run left in `folder` are used again."""
        config = examples.info.config
        self.extractor = feature_extractor(config.shape, settings.pretrained.weights)
        wanted = _sample(examples, train, settings)
        self.windows = examples.windows[wanted]
        starts = range(0, len(self.windows), CHUNK_EXAMPLES)
        self._chunks = {start: storage.join(folder, f"features-{start}.npy") for start in starts}

        run = compiled(keras.Model(self.extractor.input, keras.layers.Concatenate()(self.extractor.outputs)))
        low_pass = DistortSettings(low_pass=settings.pretrained.low_pass * (config.spectrogram.compression == "db"))
        stream = compress((one for batch, _ in examples.batches(INFERENCE_BATCH) for one in batch), wanted)
        with tqdm(total=len(self.windows), desc="features", unit=" examples", disable=None) as progress:
            for start, location in self._chunks.items():
                chunk = np.stack(list(islice(stream, CHUNK_EXAMPLES)))
                if not storage.exists(location):
                    noisy = ~self.windows[start : start + len(chunk)].clean
                    chunk[noisy] = distort(chunk[noisy], low_pass, draws.generator(settings.seed, "low pass", start))
                    batches = np.split(chunk, range(INFERENCE_BATCH, len(chunk), INFERENCE_BATCH))
                    features = np.concatenate([run(batch) for batch in batches])
                    with storage.open_write(location) as file:
                        np.save(file, features)
                progress.update(len(chunk))

    def chunks(self, view: int) -> Iterator[tuple[slice, Floats]]:
        """Rows of `windows`, and their features in one of the extractor's outputs."""
        edges = np.cumsum([0, *(output.shape[1] for output in self.extractor.outputs)])
        for start, location in self._chunks.items():
            features = np.asarray(np.load(location, mmap_mode="r"))
            yield slice(start, start + len(features)), features[:, edges[view] : edges[view + 1]]
