"""Settings for reading sources: which labels and which groups."""

import re
from typing import Self

from pydantic import Field, field_validator, model_validator

from hydrobeam.config.section import Section, Several


class LabelSettings(Section):
    column: str | None = None
    default: str | None = None
    multi: bool = False
    level: str | None = None
    include: Several[str] = ()
    exclude: Several[str] = ()
    mapping: str | None = None


class GroupSettings(Section):
    column: str | None = None
    folder_level: int | None = Field(None, ge=1)
    pattern: str | None = None

    @field_validator("pattern")
    @classmethod
    def _compiles(cls, pattern: str | None) -> str | None:
        try:
            re.compile(pattern or "")
        except re.error as error:
            raise ValueError(f"must be a regular expression ({error})") from None
        return pattern

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if sum(way is not None for way in (self.column, self.folder_level, self.pattern)) > 1:
            raise ValueError("set only one of column, folder_level and pattern")
        return self
