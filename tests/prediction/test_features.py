"""Prediction gives the network the very numbers that a build stores."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hydrobeam
from hydrobeam.audio import Segment, open_audio
from hydrobeam.config.front_end import FrontEndSettings
from hydrobeam.prediction.grid import Grid
from hydrobeam.prediction.layout import Layout, lay_out
from hydrobeam.prediction.scoring import Scorer
from hydrobeam.prediction.settings import PredictSettings
from tests.building import ALL_TRAIN, CLEAN, build, sound, write


def settings_for(channel="auto", skip_seconds=0, **chosen):
    return PredictSettings(thresholds={}, ignore=(), channel=channel, skip_seconds=skip_seconds, **chosen)


def features(path, front_end, per):
    audio = front_end.audio
    settings = settings_for(audio.channel, audio.skip_seconds, per=per, overlap=0)
    scorer = Scorer(front_end, settings, network=None)
    with open_audio(str(path)) as reader:
        layout = lay_out(reader, reader.segments, audio, settings)
        windows = [window for batch in scorer.grid.batches(layout) for window in scorer.features(reader, layout, batch)]
    return {round(span[0] / audio.sample_rate * 1e6): spectrogram for span, _, spectrogram in windows}


@pytest.mark.parametrize(
    "settings",
    [
        ["spectrogram.scales=mel,slaney,linear,log"],
        ["spectrogram.compression=pcen", "splice.short=zeros"],
        ["audio.normalise=recording", "audio.channel=mix", "audio.skip_seconds=0.1"],
        ["audio.normalise=none", "audio.remove_dc=false", "audio.channel=2"],
    ],
    ids=str,
)
def test_a_window_equals_the_one_in_the_shard(tmp_path, settings):
    audio, fade = tmp_path / "audio", np.linspace(0.1, 1, 19 * 11_025 + 5000)
    # The first channel is nearly dead, so "auto" must take the second.
    long = np.column_stack([1e-3 * sound(19.45352, 1, rate=11_025), fade * sound(19.45352, 2, rate=11_025) + 0.05])
    write(audio / "a" / "long.flac", long, 11_025)
    write(audio / "a" / "short.wav", np.column_stack([sound(0.4, 3), sound(0.4, 4, 900)]))
    write(audio / "b" / "padded.wav", np.pad(np.column_stack([sound(2.1, 5), sound(2.1, 6)]), ((3000, 900), (0, 0))))
    front_end = build(audio, tmp_path / "dataset", *CLEAN, *ALL_TRAIN, *settings).config.front_end
    (shards,) = hydrobeam.read_arrays(tmp_path / "dataset", batch_size=1000)

    for name, per in [(f"a/{n}", per) for n in ("long.flac", "short.wav") for per in ("event", "file")] + [
        ("b/padded.wav", "file")
    ]:
        own = shards["recording"] == name
        stored = dict(zip(shards["offset_microseconds"][own].tolist(), shards["spectrogram"][own], strict=True))
        predicted = features(audio / name, front_end, per)
        assert predicted.keys() == stored.keys()
        for offset, spectrogram in stored.items():
            if name == "a/long.flac":  # resampled in other pieces, which can move a value to the next float16
                np.testing.assert_allclose(predicted[offset], spectrogram, rtol=2**-10, atol=2e-3)
                assert np.mean(predicted[offset] == spectrogram) > 0.97
            else:
                np.testing.assert_array_equal(predicted[offset], spectrogram)


@given(st.lists(st.integers(1, 9000), min_size=1, max_size=3), st.floats(0, 0.95))
def test_windows_cover_each_segment_once_and_never_cross_a_gap(lengths, overlap):
    front_end = FrontEndSettings.model_validate({"audio": {"sample_rate": 100}, "splice": {"seconds": 1}})
    edges = np.cumsum([0, *lengths]).tolist()
    segments = tuple(map(Segment, edges, edges[1:]))
    grid = Grid(front_end, settings_for(overlap=overlap))
    parts = grid.parts(Layout(100, 1, edges[-1], segments, (0, edges[-1]), 1, None))
    windows = [(batch.segment, span) for part in parts for batch in part for span in grid.windows(batch)]
    expected = [
        (number, (first, min(first + 100, stop)))
        for number, (start, stop, _) in enumerate(segments)
        for first in sorted({*range(start, stop - 100, grid.hop), max(stop - 100, start)})
    ]
    assert windows == expected
