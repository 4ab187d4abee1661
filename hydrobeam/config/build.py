"""Settings of a build."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from hydrobeam.config.front_end import FrontEndSettings
from hydrobeam.config.section import Section, Several
from hydrobeam.config.sources import GroupSettings, LabelSettings

Colour = Literal["white", "pink", "brown", "blue", "violet", "grey", "background"]


class BackgroundSettings(Section):
    label: str | None = Field("background", min_length=1)
    per_call: float = Field(2.0, ge=0, le=1000)
    per_hour: float = Field(30.0, ge=0)
    per_recording: int = Field(10, ge=0)


class SplitSettings(Section):
    by: Literal["group", "recording", "time", "example"] = "group"
    train: float = Field(0.70, ge=0, le=1)
    validation: float = Field(0.15, ge=0, le=1)
    test: float = Field(0.15, ge=0, le=1)
    link_copies: bool = True
    block_seconds: float | None = Field(None, gt=0)
    gap_seconds: float | None = Field(None, ge=0)

    @model_validator(mode="after")
    def _shares_add_up(self) -> Self:
        total = self.train + self.validation + self.test
        if not math.isclose(total, 1, abs_tol=0.011):
            raise ValueError(f"train, validation and test must add up to 1, not {total:g}")
        return self


class SelectSettings(Section):
    min_splices: int = Field(1, ge=1)
    over_representation: float | None = Field(3.0, ge=1)
    keep_at_least: float = Field(0.75, ge=0, le=1)


class AugmentSettings(Section):
    colours: Several[Colour] = ("white", "pink", "brown")
    factors: Several[Annotated[float, Field(gt=0, le=10)]] = Field((0.1, 0.5), max_length=16)
    relative_to: Literal["window", "recording"] = "window"

    @field_validator("colours", "factors")
    @classmethod
    def _no_repeats(cls, values: tuple[object, ...]) -> tuple[object, ...]:
        if len(set(values)) < len(values):
            raise ValueError("must not name a value twice")
        return values

    @property
    def variants(self) -> list[tuple[str, float]]:
        """The colour and factor of each example made from a splice. The clean one is first."""
        return [("none", 0.0), *((colour, factor) for colour in self.colours for factor in self.factors)]


class BuildSettings(FrontEndSettings):
    seed: int = Field(0, ge=0, lt=2**32)
    order: Literal["split-first", "augment-first"] = "split-first"
    labels: LabelSettings = LabelSettings()
    group: GroupSettings = GroupSettings()
    background: BackgroundSettings = BackgroundSettings()
    split: SplitSettings = SplitSettings()
    select: SelectSettings = SelectSettings()
    augment: AugmentSettings = AugmentSettings()

    @property
    def front_end(self) -> FrontEndSettings:
        return FrontEndSettings(audio=self.audio, splice=self.splice, spectrogram=self.spectrogram)
