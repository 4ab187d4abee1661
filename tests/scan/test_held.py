import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrobeam.audio.reader import AudioReader
from hydrobeam.catalog.types import Event, Recording
from hydrobeam.config.loading import load_config
from hydrobeam.scan.held import HeldStart
from hydrobeam.scan.survey import survey
from tests.building import sound, write


class Ramp:
    sample_rate, channels, frames = 100, 2, 400_000

    def read(self, start, stop):
        return np.arange(2 * start, 2 * stop, dtype="f4").reshape(-1, 2)


@given(st.lists(st.tuples(st.integers(0, Ramp.frames - 1), st.integers(1, 200_000)), max_size=6))
def test_any_reads_give_the_sources_samples(spans):
    held = HeldStart(Ramp())
    for start, length in spans:
        stop = min(start + length, Ramp.frames)
        np.testing.assert_array_equal(held.read(start, stop), Ramp().read(start, stop))


@pytest.mark.parametrize(("seconds", "most"), [(20, 1), (300, 1.05)])
def test_a_scan_decodes_a_recording_about_once(tmp_path, monkeypatch, seconds, most):
    path, decoded, read = write(tmp_path / "a.flac", sound(seconds)), [], AudioReader.read
    monkeypatch.setattr(AudioReader, "read", lambda reader, a, b: decoded.append(b - a) or read(reader, a, b))
    found = survey(Recording("a", str(path), 1, (Event("call"),), "a"), load_config(None, []).build)
    assert found.sketch
    assert found.frames <= sum(decoded) <= most * found.frames
