"""What the user may choose about a prediction. The front end is the model's, and is not among it."""

import logging
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError

from hydrobeam import storage
from hydrobeam.config.section import Section
from hydrobeam.errors import InputError
from hydrobeam.model_info import ModelInfo
from hydrobeam.prediction.clocks import zone_named

DEFAULT_OVERLAP = 0.5

log = logging.getLogger(__name__)


class PredictSettings(Section):
    per: Literal["event", "window", "file"] = "event"
    overlap: float = Field(ge=0, le=0.95)
    channel: Annotated[int, Field(ge=1)] | Literal["auto", "mix"]
    skip_seconds: float = Field(ge=0, le=1e9)
    thresholds: dict[str, Annotated[float, Field(ge=0, le=1)]]
    ignore: tuple[str, ...]  # classes that are never events
    max_event_seconds: float | None = Field(None, gt=0, le=1e9)
    timezone: str | None = None
    save_clips: str | None = None
    clip_margin_seconds: float = Field(1.0, ge=0, le=600)


def read_settings(
    info: ModelInfo, thresholds: Mapping[str, object], ignore: Sequence[str], **chosen: Any
) -> PredictSettings:
    """Whatever is None in `chosen` takes its default."""
    audio = info.front_end.audio
    values = {
        "overlap": info.front_end.splice.overlap if chosen.get("per") == "file" else DEFAULT_OVERLAP,
        "channel": audio.channel,
        "skip_seconds": audio.skip_seconds,
        "thresholds": info.thresholds | {_class_named(name, info): value for name, value in thresholds.items()},
        "ignore": [_class_named(name, info) for name in (*ignore, info.background_class) if name is not None],
    } | {name: value for name, value in chosen.items() if value is not None}
    if chosen.get("save_clips"):
        values["save_clips"] = storage.absolute(chosen["save_clips"])
    try:
        settings = PredictSettings.model_validate(values)
    except ValidationError as error:
        faults = error.errors()
        of_first = (fault["msg"].lower() for fault in faults if fault["loc"][0] == faults[0]["loc"][0])
        causes = ", or ".join(dict.fromkeys(of_first))  # a bare threshold fails once for each class
        name = str(faults[0]["loc"][0]).replace("_", "-").replace("thresholds", "threshold")
        raise InputError(f"{name} cannot be {faults[0]['input']!r}: {causes}") from None
    zone_named(settings.timezone)
    return settings


def split_thresholds(texts: Sequence[str], classes: Sequence[str]) -> dict[str, str]:
    """From `0.8` and `LABEL=0.8`. A named class wins over a bare number, in any order."""
    thresholds: dict[str, str] = {}
    for label, _, value in sorted((text.rpartition("=") for text in texts), key=lambda parts: bool(parts[0])):
        thresholds |= dict.fromkeys([label] if label else classes, value)
    return thresholds


def _class_named(name: str, info: ModelInfo) -> str:
    alike = [label for label in info.classes if label.casefold() == name.strip().casefold()]
    if name not in info.classes and len(alike) != 1:
        raise InputError(f"the model has no class {name!r}. It has: {', '.join(info.classes)}")
    return name if name in info.classes else alike[0]


def warn_of_model(info: ModelInfo, settings: PredictSettings) -> None:
    if settings.per == "event" and not settings.ignore:
        log.warning(
            "This model has no background class. It has never heard audio without one of its classes, so plain sea "
            "noise will be reported as whichever it is most like. To detect calls, train on annotated recordings or "
            "add a class named background. --ignore LABEL treats one of its classes as background."
        )
    if settings.skip_seconds and settings.skip_seconds == info.front_end.audio.skip_seconds:
        log.warning("The first %g s are skipped, as in training. --skip-seconds changes that.", settings.skip_seconds)
