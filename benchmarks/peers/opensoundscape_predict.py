"""CNN.predict with an untrained network that has the layers of a hydrobeam `small` model, on the same windows."""

import json
import sys
from pathlib import Path

import torch
from opensoundscape import CNN, MelSpectrogram
from opensoundscape.preprocess.actions import Action


def network(classes: int, bands: int, frames: int) -> torch.nn.Module:
    stride = max(2, frames // 64)
    layers = [torch.nn.Conv2d(1, 16, (3, stride + 1), (2, stride), 1), torch.nn.BatchNorm2d(16), torch.nn.ReLU()]
    for before, after in ((16, 32), (32, 64), (64, 96)):
        layers += [torch.nn.MaxPool2d(2), torch.nn.Conv2d(before, after, 3, padding=1)]
        layers += [torch.nn.BatchNorm2d(after), torch.nn.ReLU()]
    head = [torch.nn.AdaptiveAvgPool2d((bands // 16, 2)), torch.nn.Flatten(), torch.nn.Linear(12 * bands, classes)]
    return torch.nn.Sequential(*layers, *head)


def main(model_folder: str, audio: str, window: str, hop: str, workers: str) -> None:
    stored = json.loads(Path(model_folder, "model.json").read_text())
    front_end, classes = stored["front_end"], stored["classes"]
    bands, frames = front_end["spectrogram"]["bands"], front_end["spectrogram"]["frames"]
    layers = network(len(classes), bands, frames)
    if abs(sum(weights.numel() for weights in layers.parameters()) / stored["parameters"] - 1) > 0.05:
        sys.exit("this network no longer has the size of hydrobeam's")
    model = CNN(layers, classes, front_end["splice"]["seconds"], front_end["audio"]["sample_rate"], channels=1)
    to_mel = Action(MelSpectrogram.from_audio, window_samples=int(window), hop_samples=int(hop), n_mels=bands)
    model.preprocessor.pipeline["to_spec"] = to_mel
    model.preprocessor.remove_action("bandpass")
    print(len(model.predict([audio], batch_size=64, num_workers=int(workers), progress_bar=False)))


if __name__ == "__main__":
    main(*sys.argv[1:])
