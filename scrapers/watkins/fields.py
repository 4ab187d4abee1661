"""A record's fields, as report WHOI-92-31 defines them, in clean columns."""

import datetime
import re
from collections.abc import Mapping

from scrapers.folder import Row
from scrapers.watkins.species import COMMON_NAMES

FIELD_CODES = (
    *("RN", "CU", "NC", "SR", "CS", "PL", "SC", "ID", "AG", "IA", "GS", "GA", "OD", "NT", "DA", "IP"),
    *("AP", "BH", "OS", "NA", "GB", "GC", "OT", "SH", "AU", "LO", "HY", "RC", "RG", "SL", "ST"),
)
COLUMNS = (
    *("date", "place", "latitude", "longitude", "signal_types", "signal_names", "other_sources", "behaviour"),
    *("stated_sample_rate", "stated_seconds", "recordist", "note"),
    *(f"raw_{code}" for code in FIELD_CODES),
)

_SIGNAL_TYPES = {
    "BL": "broadband long",
    "BS": "broadband short",
    "NL": "narrowband long",
    "NS": "narrowband short",
    "FM": "frequency-modulated",
    "CH": "chirp",
    "PU": "pulsed",
    "SE": "series",
    "SO": "song",
}
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_ANIMAL = r"[A-D][A-G]\d{1,2}[A-Z]?"
_OTHER_SOURCES = {"X", "O", "I", "L", *COMMON_NAMES}  # noise, snapping shrimp, birds, fish, and the species
# After a single space, O, I, L and two letters could be a word of the text, as in "Sable I" or "San Diego, CA".
_TRAILING_CODE = re.compile(rf"(?:(?:^|\s)({_ANIMAL}|[Xx])|\s\s([OIL]|[A-D][A-G]))$")
_LEADING_CODES = re.compile(rf"^\s*(?:(?:{_ANIMAL}|X)\s+)*")


def split_codes(item: str) -> tuple[str, set[str]]:
    """An item's text, and the source codes around it."""
    text = _LEADING_CODES.sub("", item)
    text, codes = text.strip(), set(item.removesuffix(text).split())
    while match := _TRAILING_CODE.search(text):
        codes.add((match[1] or match[2]).upper())
        text = text[: match.start()].rstrip()
    return " ".join(text.split()), codes


def audible_species(fields: Mapping[str, str]) -> list[str]:
    return sorted({code for code in re.findall(_ANIMAL, fields.get("GS", "")) if code in COMMON_NAMES})


def clean_columns(fields: Mapping[str, str], species_code: str) -> Row:
    """The columns for a record as listed under one species. What cannot be read is left empty."""
    latitude, longitude = parse_position(fields.get("GC", ""))
    signal_types, signal_names = _signals(fields.get("ST", ""), species_code)
    others = [text for text, codes in _items(fields.get("GS", "")) if species_code not in codes]
    rate = fields.get("SR", "").replace(",", "").strip()
    return {
        "date": parse_date(fields.get("OD", "")),
        "place": _join([text for text, _ in _items(fields.get("GB", ""))]),
        "latitude": latitude,
        "longitude": longitude,
        "signal_types": _join(signal_types),
        "signal_names": _join(signal_names),
        "other_sources": _join(others),
        "behaviour": _join([text for text, codes in _items(fields.get("BH", "")) if _is_own(codes, species_code)]),
        "stated_sample_rate": int(rate) if re.fullmatch(r"[0-9]{1,9}", rate) else None,
        "stated_seconds": _seconds(fields.get("CS", "")),
        "recordist": fields.get("AU", "").strip(),
        "note": " ".join(_LEADING_CODES.sub("", fields.get("NT", "")).split()),
        **{f"raw_{code}": fields.get(code, "") for code in FIELD_CODES},
    }


def parse_date(value: str) -> str:
    """The first date, in ISO form and only as exact as it was written: 1961-08-06, 1951-03 or 1963."""
    first = value.split("|")[0].strip().lower()
    month = re.search(rf"(?<![a-z])({'|'.join(_MONTHS)})", first)
    day = re.match(r"(\d{1,2})[- ][a-z]+[- ](\d\d)(?!\d)|(\d{1,2})[- ][a-z]+[- ]\d{4}", first)
    full_year = re.search(r"(?<!\d)(?:19|20)\d\d(?!\d)", first)
    if day and day[2]:
        year = int(day[2]) + (1900 if int(day[2]) >= 40 else 2000)  # the recordings begin in the 1940s
    elif full_year:
        year = int(full_year[0])
    else:
        return ""
    if not month:
        return str(year)
    month_number = _MONTHS.index(month[1]) + 1
    try:
        return datetime.date(year, month_number, int(day[1] or day[3]) if day else 0).isoformat()
    except ValueError:
        return f"{year}-{month_number:02}"


def parse_position(value: str) -> tuple[float | None, float | None]:
    """The first position in decimal degrees, north and east positive."""
    latitude, longitude = _degrees(value, "NS", 90), _degrees(value, "EW", 180)
    return (None, None) if latitude is None or longitude is None else (latitude, longitude)


def _degrees(value: str, letters: str, limit: int) -> float | None:
    match = re.search(rf"(?<![A-Z0-9])([{letters}])(?:(\d{{2,3}})([0-5]\d)|(\d{{1,3}}))(?!\d)", value)
    if not match:
        return None
    degrees = int(match[4]) if match[4] else round(int(match[2]) + int(match[3]) / 60, 4)
    return None if degrees > limit else degrees if match[1] == letters[0] else -degrees


def _seconds(value: str) -> float | None:
    match = re.fullmatch(r"(?:(\d{1,4}):)?(\d+\.?\d*|\.\d+)", value.strip())
    return round(60 * int(match[1] or 0) + float(match[2]), 4) if match else None


def _signals(value: str, species_code: str) -> tuple[list[str], list[str]]:
    coded = rf"({'|'.join(_SIGNAL_TYPES)})([A-DXOIL][A-Z0-9l]*)"  # l: some codes have it for the digit 1
    types, names = [], []
    for item in value.split("|"):
        matches = [re.fullmatch(coded, word) for word in item.split()]
        if all(matches):
            types += [_SIGNAL_TYPES[match[1]] for match in matches if match and _is_own({match[2]}, species_code)]
        else:
            text, codes = split_codes(item)
            if _is_own(codes, species_code) and not text.startswith("CD #"):  # a shelf mark in the wrong field
                names.append(text)
    return types, names


def _is_own(codes: set[str], species_code: str) -> bool:
    """Unless it is plainly another source's: codes are often partial, mistyped or out of date."""
    return species_code in codes or not codes or not codes <= _OTHER_SOURCES


def _items(value: str) -> list[tuple[str, set[str]]]:
    return [split_codes(item) for item in value.split("|")]


def _join(texts: list[str]) -> str:
    return "; ".join(dict.fromkeys(filter(None, texts)))
