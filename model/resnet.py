"""Features from the early stages of an ImageNet ResNet, built from timm's weights without PyTorch."""

import re
from itertools import count, takewhile
from typing import Any

import numpy as np
import safetensors.numpy
from huggingface_hub import hf_hub_download

from hydrobeam import storage
from hydrobeam.errors import HydrobeamError, InputError
from model.networks import Shape, layers
from model.views import with_views
from model.windows import Floats

WEIGHTS_FILE = "model.safetensors"
HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
BATCH_NORM_EPSILON = 1e-5
STAGES = ("layer1", "layer2")  # later ones are too much about photographs to add anything

Weights = dict[str, Floats]


def feature_extractor(shape: Shape, source: str) -> Any:
    """`source` is a name on the Hugging Face Hub, a folder that holds model.safetensors, or that file."""
    content = storage.read_bytes(_locate(source))
    try:
        return with_views(shape, _Trunk(safetensors.numpy.load(content)))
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


class _Trunk:
    """The first stages of the ResNet. Every picture goes through the same layers."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights | {"conv1.weight": weights["conv1.weight"].sum(axis=1, keepdims=True)}
        self.convolutions: dict[str, Any] = {}

    def __call__(self, picture: Any) -> list[Any]:
        """The output of each residual block."""
        maps = self._convolve(picture, "conv1", "bn1", stride=2, activation="relu")
        outputs = [layers.MaxPooling2D(3, strides=2)(layers.ZeroPadding2D(1)(maps))]
        for stage in STAGES:
            later = takewhile(lambda name: f"{name}.conv1.weight" in self.weights, (f"{stage}.{n}" for n in count(1)))
            for block in (f"{stage}.0", *later):
                outputs.append(self._residual_block(outputs[-1], block))
        return outputs[1:]

    def _residual_block(self, maps: Any, name: str) -> Any:
        if f"{name}.conv3.weight" in self.weights:
            raise ValueError("it has bottleneck blocks")
        stride = 2 if f"{name}.downsample.0.weight" in self.weights else 1
        branch = self._convolve(maps, f"{name}.conv1", f"{name}.bn1", stride, activation="relu")
        branch = self._convolve(branch, f"{name}.conv2", f"{name}.bn2")
        if stride > 1:
            maps = self._convolve(maps, f"{name}.downsample.0", f"{name}.downsample.1", stride)
        return layers.ReLU()(layers.Add()([maps, branch]))

    def _convolve(self, maps: Any, name: str, norm: str, stride: int = 1, activation: str | None = None) -> Any:
        """A convolution with its batch normalisation folded in."""
        weights = self.weights
        filters, _, size, _ = weights[f"{name}.weight"].shape
        if stride > 1 and size > 1:  # PyTorch pads both sides, where a strided "same" pads only the end
            maps = layers.ZeroPadding2D(size // 2)(maps)
        if name not in self.convolutions:
            gain = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + BATCH_NORM_EPSILON)
            kernel = weights[f"{name}.weight"].transpose(2, 3, 1, 0) * gain
            padding = "valid" if stride > 1 else "same"
            layer = layers.Conv2D(filters, size, stride, padding, activation=activation, kernel_initializer="zeros")
            layer.build(maps.shape)
            layer.set_weights([kernel, weights[f"{norm}.bias"] - gain * weights[f"{norm}.running_mean"]])
            self.convolutions[name] = layer
        return self.convolutions[name](maps)
