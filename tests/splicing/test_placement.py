from itertools import combinations, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrobeam.catalog.types import Event, Recording
from hydrobeam.config.loading import load_config
from hydrobeam.splicing.placement import place
from hydrobeam.splicing.spans import covered, overlap, subtract, tile

RATE = 100  # so a splice is 300 samples


def configured(*settings):
    return load_config(None, [f"audio.sample_rate={RATE}", "splice.seconds=3", *settings]).build


def placed(events, seconds, *settings, continuous=None, by_time=False, unknown=()):
    recording = Recording("a.wav", "", 0, tuple(events), "g", unknown_spans=unknown)
    length = round(seconds * RATE)
    return place(recording, continuous or [(0, length)], length, configured(*settings), () if by_time else None)


def calls(placement):
    return [splice for splice in placement.splices if splice.labels != ("background",)]


spans = st.tuples(st.integers(0, 200), st.integers(0, 200))
events = st.lists(
    st.builds(
        lambda label, start, length: Event(label, start, min(start + length, 120)),
        st.sampled_from("ab"),
        st.floats(0, 119.9),
        st.floats(0, 2.5) | st.floats(3, 20),
    ),
    max_size=12,
)


@given(spans.map(sorted).map(tuple), st.lists(spans, max_size=6))
def test_subtraction_equals_that_of_sets(whole, holes):
    left = [sample for span in subtract(whole, holes) for sample in range(*span)]
    assert left == sorted(set(range(*whole)).difference(*(range(*hole) for hole in holes)))


@given(st.integers(0, 99), st.integers(300, 5000), st.sampled_from([0, 0.5, 0.9]))
def test_tiles_are_whole_and_lose_less_than_a_useful_tail(start, length, share):
    tiles = tile((start, start + length), configured(f"splice.overlap={share}", "splice.min_tail=0.25"))
    assert all(stop - first == 300 and start <= first and stop <= start + length for first, stop in tiles)
    assert length - covered(tiles) < 75
    assert all(0 < after[0] - before[0] <= round(300 * (1 - share)) for before, after in pairwise(tiles))


@given(st.integers(1, 5000))
def test_the_paper_drops_tails_and_short_recordings(length):
    assert len(tile((0, length), configured("splice.short=drop", "splice.min_tail=null"))) == length // 300


@given(events, st.booleans())
def test_labels_are_true_to_the_annotations(events, by_time):
    for splice in placed(events, 120, by_time=by_time).splices:
        start, stop = splice.span
        heard = {e.label for e in events if overlap(splice.span, marked(e))}
        assert 0 <= start < stop <= 12_000
        assert set(splice.labels) == (heard or {"background"})
        assert len(splice.labels) == 1


def marked(event):
    start = round(event.start_seconds * RATE)
    return start, max(round(event.end_seconds * RATE), start + 1)


@given(events)
def test_every_short_call_is_whole_in_a_multi_label_splice_of_real_audio(events):
    splices = placed(events, 120, "labels.multi=true").splices
    for event in events:
        start, stop = marked(event)
        if stop - start < 300:
            assert any(event.label in s.labels and s.span[0] <= start and stop <= s.span[1] for s in splices)
    assert all(splice.span[1] - splice.span[0] == 300 for splice in splices)


@given(events)
def test_time_blocks_are_a_splice_apart(events):
    for one, other in combinations(placed(events, 120, by_time=True).splices, 2):
        assert one.unit == other.unit or other.span[0] - one.span[1] >= 300


def test_a_gap_between_blocks_steps_around_a_call():
    assert len(calls(placed([Event("a", 12.5, 13.5)], 120, by_time=True))) == 1


def test_a_call_is_widened_away_from_another_class():
    found = placed([Event("a", 10, 11), Event("b", 11.1, 12)], 60)
    assert ([splice.labels for splice in calls(found)], found.ambiguous) == ([("a",), ("b",)], 0)


def test_overlaps_are_counted_or_multi_labelled():
    overlapping = [Event("ship", 0, 9), Event("whistle", 4, 5)]
    single, multi = placed(overlapping, 9), placed(overlapping, 9, "labels.multi=true")
    assert ([splice.span for splice in single.splices], single.ambiguous) == ([(0, 300), (600, 900)], 2)
    assert {splice.labels for splice in multi.splices} == {("ship",), ("ship", "whistle")}


def test_calls_on_different_channels_do_not_clash():
    found = calls(placed([Event("a", 4, 5, channel=1), Event("b", 4, 5, channel=2)], 10))
    assert {(splice.channel, splice.labels) for splice in found} == {(1, ("a",)), (2, ("b",))}


def test_no_splice_spans_a_duty_cycles_gap():
    found = placed([Event("a")], 14, continuous=[(0, 700), (700, 1400)])
    assert [splice.span for splice in found.splices] == [
        *[(0, 300), (300, 600), (400, 700)],
        *[(700, 1000), (1000, 1300), (1100, 1400)],
    ]


@pytest.mark.parametrize(("seconds", "count"), [(1, 1), (10, 3), (600, 10), (7200, 60)])
def test_a_reviewed_recording_without_calls_is_background(seconds, count):
    assert [splice.labels for splice in placed([], seconds).splices] == [("background",)] * count


def test_unknown_sounds_are_not_background():
    assert [splice.span for splice in placed([], 10, unknown=((3.5, 9),)).splices] == [(0, 300)]


def test_rows_of_one_recording_in_different_splits_share_no_audio():
    train, test = calls(placed([Event("a", 10, 11, split="train"), Event("a", 12, 13, split="test")], 30))
    assert (train.unit.split, test.unit.split) == ("train", "test")
    assert train.span[1] <= 1150 <= test.span[0]
