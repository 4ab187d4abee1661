"""The base of every group of settings."""

from typing import Annotated, Any, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
)

T = TypeVar("T")


def _as_list(value: Any) -> Any:
    if value is None:
        return ()
    if isinstance(value, str):
        return [item.strip() for item in value.split(",")]
    return value if isinstance(value, list | tuple) else [value]


# A list, which may also be typed as one value or as "a,b".
Several = Annotated[tuple[T, ...], BeforeValidator(_as_list)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @field_validator("*", mode="wrap")
    @classmethod
    def _choices_in_any_case(cls, value: Any, check: ValidatorFunctionWrapHandler) -> Any:
        try:
            return check(value)
        except ValidationError as error:
            if error.errors()[0]["type"] != "literal_error" or not isinstance(value, str | list):
                raise
            return check(value.lower() if isinstance(value, str) else [str(item).lower() for item in value])
