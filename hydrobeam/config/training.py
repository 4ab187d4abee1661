"""Settings of training."""

from typing import Literal

from pydantic import Field

from hydrobeam.config.section import Section


class PretrainedSettings(Section):
    weights: str = Field("timm/resnet18.a1_in1k", min_length=1)
    noisy_copies: float = Field(0.5, ge=0)
    low_pass: float = Field(0.5, ge=0, le=1)
    refit: bool = True
    fine_tune: bool = False


class DistortSettings(Section):
    time_mask: float = Field(0.0, ge=0, le=0.9)
    frequency_mask: float = Field(0.0, ge=0, le=0.9)
    equalise_db: float = Field(0.0, ge=0, le=30)
    low_pass: float = Field(0.0, ge=0, le=1)


class TrainSettings(Section):
    network: Literal["pretrained", "small", "paper"] = "pretrained"
    seed: int = Field(0, ge=0, lt=2**32)
    balance: Literal["groups", "classes", "none"] = "groups"
    epochs: int = Field(15, ge=1, le=100_000)
    patience: int | None = Field(6, ge=1)
    batch_size: int = Field(32, ge=1, le=4096)
    learning_rate: float | None = Field(None, gt=0, le=1)
    dropout: float = Field(0.3, ge=0, lt=1)
    pooling: Literal["max", "average"] = "max"
    distort: DistortSettings = DistortSettings()
    pretrained: PretrainedSettings = PretrainedSettings()
