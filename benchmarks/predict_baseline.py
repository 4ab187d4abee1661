"""The yardstick for prediction: a plain loop of librosa and batched Keras, with a model's own network and windows."""

import argparse
import json
from pathlib import Path

import keras
import librosa
import numpy as np

BATCH = 32
OVERLAP = 0.5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("description", type=Path, help="the export.json of the model's export")
    parser.add_argument("audio", type=Path)
    args = parser.parse_args()
    front_end = json.loads(args.description.read_text())["front_end"]
    if (front_end["spectrogram"]["scales"], front_end["spectrogram"]["compression"]) != (["mel"], "db"):
        parser.error("this loop makes only mel spectrograms in decibels")
    (bands, frames, _), (edges,), length = front_end["shape"], front_end["band_edges_hz"], front_end["splice_samples"]
    network = keras.saving.load_model(args.model / "model.keras")
    samples, rate = librosa.load(args.audio, sr=front_end["audio"]["sample_rate"])
    starts = range(0, len(samples) - length + 1, round(length * (1 - OVERLAP)))
    for first in range(0, len(starts), BATCH):
        batch = []
        for start in starts[first : first + BATCH]:
            window = samples[start : start + length]
            power = librosa.feature.melspectrogram(
                y=librosa.util.normalize(window - window.mean()),
                sr=rate,
                n_fft=front_end["fft_samples"],
                hop_length=front_end["hop_samples"],
                center=False,
                n_mels=bands,
                fmin=edges[0],
                fmax=edges[-1],
                htk=True,
                norm=None,
            )
            batch.append(librosa.power_to_db(power[:, :frames], top_db=front_end["floor_db"]))
        for scores in network.predict_on_batch(np.stack(batch)[..., None]):
            print(json.dumps(scores.tolist()))


if __name__ == "__main__":
    main()
