import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrapers.folder import safe_name
from scrapers.watkins import species
from scrapers.watkins.fields import FIELD_CODES, clean_columns, parse_date, parse_position, split_codes


@pytest.mark.parametrize(
    ("written", "date"),
    [
        ("6-Aug-1961  BD15F | AugBD15F  1961BD15F", "1961-08-06"),
        ("21-OCT-90", "1990-10-21"),
        ("10-June-1997 BE7A", "1997-06-10"),
        ("Mar-1951  AC2A", "1951-03"),
        ("1963  AC2A | 1963AC2A", "1963"),
        ("OctAA3B  1977AA3B", "1977-10"),
        ("31-Feb-1970", "1970-02"),
        ("", ""),
    ],
)
def test_dates(written, date):
    assert parse_date(written) == date


@given(st.dates(datetime.date(1940, 1, 1), datetime.date(2030, 1, 1)), st.sampled_from(["%d-%b-%Y", "%d-%B-%y"]))
def test_dates_come_back(date, form):
    assert parse_date(f"{date.strftime(form)}  CC12G  X") == date.isoformat()


@pytest.mark.parametrize(
    ("written", "position"),
    [
        ("N38BD15F  W073BD15F", (38, -73)),
        ("S77CC5A  E165CC5A | S77X  E165X", (-77, 165)),
        ("N42BE7A  W70BE7A", (42, -70)),
        ("N4439BE7A  W12404BE7A", (44.65, -124.0667)),
        ("N15BE7A", (None, None)),
        ("N95X  W070X", (None, None)),
    ],
)
def test_positions(written, position):
    assert parse_position(written) == position


def test_codes_are_told_from_words():
    assert split_codes("Sable I BE3B  O  X ") == ("Sable I", {"BE3B", "O", "X"})
    assert split_codes("San Diego, CA  BD") == ("San Diego, CA", {"BD"})


def test_signals_are_those_of_the_listed_species():
    fields = {"ST": "FMBE3B  PUBE3B | BSBA2A | BLX | Whistles  BE3B | Clicks  BA2A | Ship noise  X"}
    columns = clean_columns(fields | {"SR": "10,000", "CS": "10:25.540"}, "BE3D")
    assert (columns["signal_types"], columns["signal_names"]) == ("frequency-modulated; pulsed", "Whistles")
    assert (columns["stated_sample_rate"], columns["stated_seconds"]) == (10000, 625.54)


@given(st.text() | st.text("0123456789-NSEWBDX |:.Jan"))
def test_any_text_is_kept_raw(text):
    assert clean_columns(dict.fromkeys(FIELD_CODES, text), "BA2A")["raw_OD"] == text


@given(st.text())
def test_safe_names(text):
    name = safe_name(text)
    assert name.replace("-", "").isalnum()
    assert safe_name(name) == name


def test_each_code_is_a_species_of_the_taxonomy():
    labels = {one.taxon.label for one in species.known().values() if one.taxon.parent.level == "genus"}
    assert (len(labels), len(species.BEST_OF_CODES)) == (55, 32)
