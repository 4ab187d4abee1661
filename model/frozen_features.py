"""The pretrained network's features of a dataset: computed once, and kept on the local disk in chunks."""

from collections.abc import Iterator
from itertools import compress, islice

import numpy as np
from tqdm import tqdm

from hydrobeam import draws, storage
from hydrobeam.config.training import TrainSettings
from model.examples import Examples
from model.fitted import INFERENCE_BATCH, compiled
from model.resnet import feature_extractor
from model.windows import Floats

CHUNK_EXAMPLES = 256


class FrozenFeatures:
    """Of every clean example, and of a random sample of the noisy ones."""

    def __init__(self, examples: Examples, settings: TrainSettings, folder: str) -> None:
        """Chunks that an interrupted run left in `folder` are used again."""
        config = examples.info.config
        self.extractor = feature_extractor(config.shape, settings.pretrained.weights)
        turns = draws.generator(settings.seed, "noisy copies").random(len(examples.windows))
        wanted = examples.windows.clean | (
            turns * (len(config.augment.variants) - 1) < settings.pretrained.noisy_copies
        )
        self.windows = examples.windows[wanted]
        starts = range(0, len(self.windows), CHUNK_EXAMPLES)
        self._chunks = {start: storage.join(folder, f"features-{start}.npy") for start in starts}

        run = compiled(self.extractor)
        stream = compress((one for batch, _ in examples.batches(INFERENCE_BATCH) for one in batch), wanted)
        with tqdm(total=len(self.windows), desc="features", unit=" examples", disable=None) as progress:
            for location in self._chunks.values():
                chunk = list(islice(stream, CHUNK_EXAMPLES))
                if not storage.exists(location):
                    batches = (
                        chunk[start : start + INFERENCE_BATCH] for start in range(0, len(chunk), INFERENCE_BATCH)
                    )
                    features = np.concatenate([run(np.stack(batch)) for batch in batches])
                    with storage.open_write(location) as file:
                        np.save(file, features)
                progress.update(len(chunk))

    def chunks(self) -> Iterator[tuple[slice, Floats]]:
        """Rows of `windows`, and their features."""
        for start, location in self._chunks.items():
            features = np.asarray(np.load(location, mmap_mode="r"))
            yield slice(start, start + len(features)), features
