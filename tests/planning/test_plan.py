import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrobeam.catalog.types import Recording
from hydrobeam.config.loading import load_config
from hydrobeam.planning.balance import share_out, spread
from hydrobeam.planning.census import count_labels, take_census
from hydrobeam.planning.panel import Panel
from hydrobeam.planning.plan import share_caps
from hydrobeam.planning.seating import PANEL_GROUPS, GroupCounts, plan_seating
from hydrobeam.planning.sharding import plan_shards
from hydrobeam.planning.stratify import stratify
from hydrobeam.planning.tally import tally
from hydrobeam.scan.survey import Survey
from hydrobeam.splicing.placement import Splice
from hydrobeam.splicing.stretches import Unit

SHARES = {"train": 0.7, "validation": 0.15, "test": 0.15}
NOISE = ["augment.colours=white,pink,brown", "augment.factors=0.1,0.5"]
PAPER = [*NOISE, "order=augment-first", "split.by=example", "select.min_splices=5", "select.keep_at_least=0"]


def surveyed(label, group, size, split):
    splices = tuple(Splice((n, n + 1), 1, (label,), Unit(group, split)) for n in range(size))
    return Survey(Recording(group, "", 0, (), group), splices=splices)


def planned(sizes_by_class, *overrides, splits=None):
    """Picks by (split, class, group), given the size of each group of each class."""
    settings = load_config(None, overrides).build
    surveys = [
        surveyed(label, f"{label}{number}", size, (splits or {}).get(number))
        for label, sizes in sizes_by_class.items()
        for number, size in enumerate(sizes)
    ]
    census = take_census([count_labels(surveys)], settings)

    def capped(panel):
        return panel.capped(share_caps({0: panel.training_sizes()}, settings)[0])

    panel = Panel.of(0, tally(0, surveys, census), settings)
    if settings.order == "split-first":
        panel = capped(panel.split(census, settings))
    else:
        panel = capped(panel).split(census, settings)
    return {
        (split, label, allotment.unit.group): count
        for _, allotment in panel.allot(dict.fromkeys(SHARES, 0), settings)
        for label, quotas in allotment.quotas.items()
        for split, count in quotas.items()
    }


def total(picks, split=None, label=None):
    return sum(n for (s, c, _), n in picks.items() if split in (None, s) and label in (None, c))


@given(st.lists(st.lists(st.integers(1, 500), min_size=1, max_size=8), min_size=1, max_size=4), st.integers(0, 9))
def test_a_class_fills_train_then_test_then_validation(sizes_by_class, seed):
    groups = {f"{c}/{g}": Counter({str(c): n}) for c, sizes in enumerate(sizes_by_class) for g, n in enumerate(sizes)}
    dealt = stratify(groups, SHARES, seed, {})
    for label, sizes in enumerate(sizes_by_class):
        reached = {dealt[f"{label}/{group}"] for group in range(len(sizes))}
        assert reached == set(["train", "test", "validation"][: len(sizes)])


def test_groups_that_hold_several_classes_still_fill_every_split():
    groups = {f"tape{n}": Counter({"a": 5 + n, "b" if n % 2 else "c": 9}) for n in range(6)}
    dealt = stratify(groups, SHARES, 0, {})
    assert len({(label, dealt[group]) for group in groups for label in groups[group]}) == 9


def test_shares_are_met_and_the_seed_matters():
    picks = planned({"a": [3] * 100, "b": [1, 2, 3, 4] * 30})
    for label in "ab":
        assert [total(picks, split, label) for split in SHARES] == pytest.approx([210, 45, 45], abs=2)
    assert picks.keys() != planned({"a": [3] * 100, "b": [1, 2, 3, 4] * 30}, "seed=1").keys()


@pytest.mark.parametrize(("factor", "expected"), [(2, [0, 35, 42, 49, 63, 70]), (1.5, [0, 35, 42, 49, 52, 52])])
def test_the_papers_arithmetic(factor, expected):
    sizes = {str(n): [n - 1, 1] for n in (4, 5, 6, 7, 9, 30)}
    picks = planned(sizes, *PAPER, f"select.over_representation={factor}")
    assert [total(picks, label=label) for label in sizes] == expected
    assert [total(picks, split, "5") for split in SHARES] == [25, 5, 5]


def test_only_train_is_capped_and_the_cap_spreads_over_groups():
    sizes, splits = (
        {"rare": [5, 5, 9, 9], "common": [100, 4, 50, 60]},
        dict(enumerate(["train", "train", "test", "validation"])),
    )
    picks = planned(sizes, "select.over_representation=2", "select.keep_at_least=0", splits=splits)
    assert [picks["train", "common", group] for group in ("common0", "common1")] == [16, 4]
    assert (total(picks, "test", "common"), total(picks, "validation", "common")) == (50, 60)


def test_one_tiny_class_does_not_cost_most_of_the_data():
    sizes = {"tiny": [1], "a": [10] * 20, "b": [10] * 20, "huge": [50] * 20}
    picks, uncapped = planned(sizes), planned(sizes, "select.over_representation=null")
    assert total(picks, "train", "huge") < total(uncapped, "train", "huge")
    assert total(picks, "train") >= 0.75 * total(uncapped, "train")


def test_validation_is_drawn_from_training_groups_if_the_column_names_none():
    picks = planned({"a": [1] * 22}, splits={n: "test" if n < 5 else "train" for n in range(22)})
    assert {group for split, _, group in picks if split == "test"} == {f"a{n}" for n in range(5)}
    assert (total(picks, "train"), total(picks, "validation")) == (14, 3)


@given(st.lists(st.integers(1, 50), min_size=1, max_size=8), st.integers(1, 300))
def test_spreading_is_exact_and_even(sizes, wanted):
    taken = spread(sizes, wanted)
    assert sum(taken) == min(wanted, sum(sizes))
    assert all(n == size or max(taken) - 1 <= n < size for n, size in zip(taken, sizes, strict=True))


@given(st.integers(1, 10**9), st.sampled_from([1, 7, 113]), st.sampled_from([(8, 8), (128, 128), (1024, 2048)]))
def test_no_shard_is_empty_or_over_100_mb(examples, variants, size):
    config = load_config(None, [f"spectrogram.bands={size[0]}", f"spectrogram.frames={size[1]}"])
    sharding = plan_shards("train", examples, variants, config)
    runs = math.ceil(examples / sharding.run_examples)
    assert math.ceil(runs / sharding.shards) * sharding.run_examples * (2 * math.prod(config.shape) + 4096) <= 100e6
    assert min(16, examples // variants) <= sharding.shards <= runs


def test_a_group_that_dominates_its_class_trains():
    groups = {"long": Counter(a=60), **{f"clip{n}": Counter(a=1) for n in range(30)}}
    assert {stratify(groups, SHARES, seed, {})["long"] for seed in range(100)} == {"train"}


@given(st.lists(st.lists(st.integers(1, 50), max_size=6), min_size=1, max_size=5), st.integers(0, 600))
def test_spreading_within_parts_is_as_even_as_spreading_over_them_all(parts, wanted):
    shares = share_out([Counter(part) for part in parts], wanted)
    taken = [n for part, share in zip(parts, shares, strict=True) for n in spread(part, share)]
    assert sorted(taken) == sorted(spread([size for part in parts for size in part], wanted))


def test_a_small_quota_is_not_all_taken_from_the_first_part():
    assert share_out([{3: 100}] * 4, 20) == [5, 5, 5, 5]


@given(st.lists(st.integers(1, 45_000), min_size=1, max_size=30))
def test_panels_are_bounded_and_a_rare_class_has_only_one(sizes):
    groups = Counter({f"class {number}": size for number, size in enumerate(sizes)})
    panels = plan_seating([GroupCounts(groups.total(), groups)])
    load = Counter()
    for label, size in groups.items():
        assert len(panels[label]) == math.ceil(size / PANEL_GROUPS)
        load.update(dict.fromkeys(panels[label], size / len(panels[label])))
    assert max(load.values()) <= PANEL_GROUPS
