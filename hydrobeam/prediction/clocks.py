"""When a recording began, from its name."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from hydrobeam.errors import InputError

_TIME = r"(?P<hour>\d\d)(?P<colon>[-_:.]?)(?P<minute>\d\d)(?P=colon)(?P<second>\d\d)"
_SHORT_DATE = r"(?P<year>\d\d)(?P<month>\d\d)(?P<day>\d\d)"
_MINUTES = r"[:_]?(00|30|45)"
# A dash also comes before a counter or the time of the end. It is a minus only after UTC, or in ISO 8601 with minutes.
_ZONE = (
    rf"_?Z(?![a-z])|[-_ (]{{0,2}}UTC([+-](0?\d|1[0-4])({_MINUTES})?(?!\d))?(?![a-z])"
    rf"|(\+(0\d|1[0-4])({_MINUTES})?|(?(iso)-(0\d|1[0-4]){_MINUTES}|(?!)))(?!\d)"
)
_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        # A fraction may be another counter, unless it follows a full stop or a zone follows it.
        rf"(?<!\d)(?P<year>(19|20)\d\d)(?P<dash>[-_.]?)(?P<month>\d\d)(?P=dash)(?P<day>\d\d)((?P<iso>T)|[_ $-])?"
        rf"{_TIME}(?!\d)"
        rf"((\.|_(?=\d{{3,6}}Z))(?P<fraction>\d{{1,6}})\d{{0,3}}(?!\d))?(?P<zone>{_ZONE})?",
        rf"^\d+\.{_SHORT_DATE}{_TIME}(?!\d)",  # SoundTrap: serial number, then yymmddhhmmss
        rf"(?<!\d){_SHORT_DATE}_{_TIME}(?!\d)(?=.*\.x\.\w+$)",  # HARP. In other names, six digits could be ddmmyy.
    )
]
_CLIP = re.compile(r"_at_[\d.]+s\.wav$")  # a saved clip begins later than the recording whose name it carries
_OFFSET = re.compile(r"(?:_?Z|[-_ (]*UTC)?(?:([+-])(\d\d?)[:_]?([0-5]\d)?)?", re.IGNORECASE)


def zone_named(name: str | None) -> tzinfo:
    try:
        if offset := _OFFSET.fullmatch(name or ""):
            sign, hours, minutes = offset.groups()
            return timezone(timedelta(hours=int(hours or 0), minutes=int(minutes or 0)) * (-1 if sign == "-" else 1))
        return ZoneInfo(name or "")
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(f"{name!r} is not a time zone. Give one like UTC, UTC-08:00 or Europe/Lisbon") from None


def clock_in_name(name: str) -> datetime | None:
    """The first date and time in a file's name. It has a zone only if the name gives one."""
    for match in () if _CLIP.search(name) else (match for pattern in _PATTERNS for match in pattern.finditer(name)):
        found = match.groupdict()
        year, month, day, hour, minute, second = (
            int(found[unit]) for unit in ("year", "month", "day", "hour", "minute", "second")
        )
        microsecond = int((found.get("fraction") or "").ljust(6, "0"))
        with suppress(ValueError, InputError):
            zone = zone_named(found["zone"]) if found.get("zone") else None
            return datetime(year + 2000 * (year < 100), month, day, hour, minute, second, microsecond, zone)
    return None


def in_zone(clock: datetime, zone: str | None) -> datetime:
    return clock if clock.tzinfo else clock.replace(tzinfo=zone_named(zone))


def later(clock: datetime, seconds: float) -> datetime:
    """In UTC, where a change to or from summer time cannot get into the sum."""
    return clock.astimezone(UTC) + timedelta(seconds=seconds)
