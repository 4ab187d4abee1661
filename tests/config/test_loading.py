import re
from pathlib import Path

import pytest

from hydrobeam.config.build import BuildSettings
from hydrobeam.config.loading import load_config, preset_names, setting_keys
from hydrobeam.errors import InputError
from hydrobeam.features.filter_bank import band_edges_hz, design


def from_text(tmp_path, text, encoding="utf-8"):
    (tmp_path / "mine.yaml").write_text(text, encoding)
    return load_config(str(tmp_path / "mine.yaml"))


@pytest.mark.parametrize("name", preset_names())
def test_every_preset_has_a_workable_front_end(name):
    assert design(load_config(name)).hop_samples > 0


def test_baleen_resolves_a_fin_whale_pulse_and_odontocete_reaches_porpoise_clicks():
    baleen, odontocete = (band_edges_hz(c, c.spectrogram.scales[0]) for c in map(load_config, ["baleen", "odontocete"]))
    assert ((baleen > 17) & (baleen < 23)).sum() >= 5
    assert odontocete[-2] > 150_000


def test_set_beats_the_file_which_beats_what_it_extends(tmp_path):
    from_text(tmp_path, "extends: baleen\nsplice: {seconds: 20, overlap: 0.5}")
    config = load_config(str(tmp_path / "mine.yaml"), ["splice.overlap=0.25"])
    assert (config.audio.sample_rate, config.splice.seconds, config.splice.overlap) == (2000, 20, 0.25)


def test_choices_may_be_typed_in_any_case_but_labels_keep_theirs():
    config = load_config("Baleen", ["augment.colours=Pink,BROWN", "audio.channel=Mix", "labels.default=Fin"])
    assert (config.augment.colours, config.audio.channel, config.labels.default) == (("pink", "brown"), "mix", "Fin")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_stays_text(tmp_path, encoding):
    config = from_text(tmp_path, "labels:\n  default: 007\n  include: [no, béluga]\naudio:\n  trim_db:\n", encoding)
    assert (config.labels.default, config.labels.include, config.audio.trim_db) == ("007", ("no", "béluga"), None)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("augment.colors=red", r"augment.colors: unknown key \(did you mean augment.colours\?\)"),
        ("augment.colours=red", "augment.colours: .*'white', 'pink'"),
        ("splice.overlap=1", "splice.overlap: .*0.95"),
        ("splice.seconds=nan", "splice.seconds: .*finite"),
        ("split.test=0.5", "split: .*add up to 1"),
        ("splice=3", "splice: is a section.*seconds"),
        ("seed", "KEY=VALUE"),
    ],
)
def test_a_bad_setting_is_named_with_what_is_allowed(override, message):
    with pytest.raises(InputError, match=message):
        load_config(None, [override])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 1\nseed: 2", "line 2 repeats the key seed"),
        ("- a", "key: value"),
        ("a: [", "not valid YAML"),
        ("a: &a [1]\nb: *a", "aliases"),
        ("[" * 5000, "not valid YAML"),
        ("extends: mine.yaml", "extends itself"),
        ("extends: balen", "The presets: .*baleen"),
        ("#" * 200_000, "over the limit"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        from_text(tmp_path, text)


def test_the_reference_lists_exactly_the_build_settings():
    page = (Path(__file__).parents[2] / "docs" / "configuration.md").read_text()
    documented = dict(re.findall(r"^\| `([a-z_.]+)` \| `(.*?)` \|", page, re.MULTILINE))
    assert list(documented) == setting_keys(BuildSettings)
    assert load_config(None, [f"{key}={value}" for key, value in documented.items()]) == load_config()
