"""Settings of training."""

from pydantic import Field

from hydrobeam.config.section import Section


class TrainSettings(Section):
    seed: int = Field(0, ge=0, lt=2**32)
