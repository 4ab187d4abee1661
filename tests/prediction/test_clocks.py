from datetime import datetime

import pytest

from hydrobeam.errors import InputError
from hydrobeam.prediction.clocks import clock_in_name, in_zone, later, zone_named


@pytest.mark.parametrize(
    ("name", "clock"),
    [
        ("Site_CI04_04_20200202T071340Z_36dB.flac", "2020-02-02T07:13:40+00:00"),
        ("20200202_071340.WAV", "2020-02-02T07:13:40"),
        ("S4A0123_20200202$071340.wav", "2020-02-02T07:13:40"),
        ("20200202_071340_001.wav", "2020-02-02T07:13:40"),
        ("20200202071340.wav", "2020-02-02T07:13:40"),
        ("HF1251_20200202T071340.250Z.wav", "2020-02-02T07:13:40.250+00:00"),
        ("AMAR_20200202_071340_250Z.wav", "2020-02-02T07:13:40.250+00:00"),
        ("2020-02-02 07.13.40.wav", "2020-02-02T07:13:40"),
        ("2020-02-02T07-13-40+0530.wav", "2020-02-02T07:13:40+05:30"),
        ("20200202T071340-0800.wav", "2020-02-02T07:13:40-08:00"),
        ("20200202T071340.250-0800.wav", "2020-02-02T07:13:40.250-08:00"),
        ("2020-02-02T07_13_40-08_00.wav", "2020-02-02T07:13:40-08:00"),
        ("20200202T071340+02.wav", "2020-02-02T07:13:40+02:00"),
        ("20200202_071340 (UTC+2).wav", "2020-02-02T07:13:40+02:00"),
        ("20200202T071340Z-20200202T081340Z.wav", "2020-02-02T07:13:40+00:00"),
        ("20200202T071340Z-01.wav", "2020-02-02T07:13:40+00:00"),
        ("20200202_071340_UTC-20200202_081340_UTC.wav", "2020-02-02T07:13:40+00:00"),
        ("20200202T071340-01.wav", "2020-02-02T07:13:40"),
        ("20200202_071340-0100.wav", "2020-02-02T07:13:40"),
        ("20200202_071340_UTC-8.wav", "2020-02-02T07:13:40-08:00"),
        ("20200202_071340_zone3.wav", "2020-02-02T07:13:40"),
        ("67416073.210610033655.flac", "2021-06-10T03:36:55"),
        ("Kona_210610_033655.df20.x.wav", "2021-06-10T03:36:55"),
        ("take_210610_033655.wav", None),
        ("20201302_071340.wav", None),
        ("6202200E.wav", None),
        ("20200202T071340Z_0a1b2c3d_at_000012.000s.wav", None),
    ],
)
def test_clocks_in_names(name, clock):
    found = clock_in_name(name)
    assert (found and found.isoformat()) == (clock and datetime.fromisoformat(clock).isoformat())


def test_time_runs_on_evenly_across_the_start_of_summer_time():
    begun = in_zone(datetime(2024, 3, 31, 0, 30), "Europe/Lisbon")
    assert later(begun, 7200).isoformat() == "2024-03-31T02:30:00+00:00"


@pytest.mark.parametrize("name", ["Atlantis", "../../etc/passwd", "+25:00", "Europe"])
def test_an_unknown_zone_is_refused(name):
    with pytest.raises(InputError, match="not a time zone"):
        zone_named(name)
