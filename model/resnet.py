"""Features from the middle of an ImageNet ResNet, built from timm's weights without PyTorch."""

import re
from itertools import count, takewhile
from typing import Any

import numpy as np
import safetensors.numpy
from huggingface_hub import hf_hub_download

from hydrobeam import storage
from hydrobeam.errors import HydrobeamError, InputError
from hydrobeam.tensorflow_setup import keras
from model.networks import Shape, layers, over_time, spectrogram_input, standardised
from model.windows import Floats

WEIGHTS_FILE = "model.safetensors"
HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
BATCH_NORM_EPSILON = 1e-5
# The first stage is too local, and the last too much about photographs, to carry over to other tapes.
STAGES = (2, 3)

Weights = dict[str, Floats]


def feature_extractor(shape: Shape, source: str) -> Any:
    """`source` is a name on the Hugging Face Hub, a folder that holds model.safetensors, or that file."""
    content = storage.read_bytes(_locate(source))
    try:
        return _build(shape, safetensors.numpy.load(content))
    except (KeyError, ValueError, safetensors.SafetensorError) as error:
        raise InputError(f"{source} does not hold the weights of a timm ResNet-18 or ResNet-34 ({error})") from None


def _locate(source: str) -> str:
    location = storage.absolute(source)
    if storage.is_folder(location):
        location = storage.join(location, WEIGHTS_FILE)
    if storage.exists(location):
        return location
    if storage.exists(storage.absolute(source)) or not HUB_NAME.fullmatch(source):
        raise InputError(f"train.pretrained.weights: there is no {location}")
    try:
        return str(hf_hub_download(source, WEIGHTS_FILE))
    except Exception as error:  # the hub's client raises those of its HTTP library too
        raise HydrobeamError(
            f"could not get the pretrained weights {source} from Hugging Face ({type(error).__name__}). Either\n"
            f"  - save https://huggingface.co/{source}/resolve/main/{WEIGHTS_FILE} in a folder,\n"
            "    and pass --set train.pretrained.weights=FOLDER, or\n"
            "  - pass --config small, for a model that needs no download"
        ) from None


def _build(shape: Shape, weights: Weights) -> Any:
    bands, frames, channels = shape
    spectrograms = spectrogram_input(shape)
    maps = standardised(spectrograms)
    if channels > 1:  # one above the other, as a single grey picture
        maps = layers.Reshape((channels * bands, frames, 1))(layers.Permute((3, 1, 2))(maps))
    grey = weights | {"conv1.weight": weights["conv1.weight"].sum(axis=1, keepdims=True)}
    maps = _convolve(maps, grey, "conv1", "bn1", stride=2, activation="relu")
    maps = layers.MaxPooling2D(3, strides=2)(layers.ZeroPadding2D(1)(maps))
    pooled = []
    for stage in range(1, max(STAGES) + 1):
        later = takewhile(lambda name: f"{name}.conv1.weight" in weights, (f"layer{stage}.{n}" for n in count(1)))
        for block in (f"layer{stage}.0", *later):
            maps = _residual_block(maps, weights, block)
        if stage in STAGES:
            pooled.append(over_time(layers.AveragePooling2D, maps))
    return keras.Model(spectrograms, layers.Concatenate()(pooled))


def _residual_block(maps: Any, weights: Weights, name: str) -> Any:
    if f"{name}.conv3.weight" in weights:
        raise ValueError("it has bottleneck blocks")
    stride = 2 if f"{name}.downsample.0.weight" in weights else 1
    branch = _convolve(maps, weights, f"{name}.conv1", f"{name}.bn1", stride, activation="relu")
    branch = _convolve(branch, weights, f"{name}.conv2", f"{name}.bn2")
    if stride > 1:
        maps = _convolve(maps, weights, f"{name}.downsample.0", f"{name}.downsample.1", stride)
    return layers.ReLU()(layers.Add()([maps, branch]))


def _convolve(maps: Any, weights: Weights, name: str, norm: str, stride: int = 1, activation: str | None = None) -> Any:
    """A convolution with its batch normalisation folded in."""
    gain = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + BATCH_NORM_EPSILON)
    kernel = weights[f"{name}.weight"].transpose(2, 3, 1, 0) * gain
    size, filters = kernel.shape[0], kernel.shape[-1]
    if stride > 1 and size > 1:  # PyTorch pads both sides, where a strided "same" pads only the end
        maps = layers.ZeroPadding2D(size // 2)(maps)
    padding = "valid" if stride > 1 else "same"
    layer = layers.Conv2D(filters, size, stride, padding, activation=activation, kernel_initializer="zeros")
    maps = layer(maps)
    layer.set_weights([kernel, weights[f"{norm}.bias"] - gain * weights[f"{norm}.running_mean"]])
    return maps
