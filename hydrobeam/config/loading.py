"""Combine the defaults, a preset or file, and --set into checked settings."""

import difflib
import posixpath
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from hydrobeam import storage
from hydrobeam.config.build import BuildSettings
from hydrobeam.config.strict_yaml import parse_yaml
from hydrobeam.config.training import TrainSettings
from hydrobeam.errors import InputError

MAX_CONFIG_BYTES = 100_000

Tree = dict[str, Any]


class Config(BuildSettings):
    """One file can describe a whole experiment: `build` reads all but `train`, and `train` only that."""

    train: TrainSettings = TrainSettings()

    @property
    def build(self) -> BuildSettings:
        return BuildSettings(**{name: getattr(self, name) for name in BuildSettings.model_fields})


def preset_names() -> list[str]:
    entries = files("hydrobeam.presets").iterdir()
    return sorted(entry.name.removesuffix(".yaml") for entry in entries if entry.name.endswith(".yaml"))


def load_config(name_or_file: str | None = None, overrides: Sequence[str] = ()) -> Config:
    tree = _read(name_or_file, folder="", chain=()) if name_or_file else {}
    for override in overrides:
        tree = _merge(tree, _parse_override(override))
    try:
        return Config.model_validate(tree)
    except ValidationError as error:
        raise InputError("bad settings:\n  " + "\n  ".join(map(_explain, error.errors()))) from None


def _read(name_or_file: str, folder: str, chain: tuple[str, ...]) -> Tree:
    location = storage.absolute(storage.join(folder, name_or_file))
    if name_or_file.lower() in preset_names():
        location = name_or_file.lower()
        content = files("hydrobeam.presets").joinpath(f"{location}.yaml").read_bytes()
    elif not storage.exists(location) or storage.is_folder(location):
        raise InputError(f"{name_or_file} is neither a file nor a preset. The presets: {', '.join(preset_names())}")
    elif storage.size_bytes(location) > MAX_CONFIG_BYTES:
        raise InputError(f"{name_or_file} is over the limit of {MAX_CONFIG_BYTES:,} bytes for a config file")
    else:
        content = storage.read_bytes(location)
    if location in chain:
        raise InputError(f"{name_or_file} extends itself")

    tree = _parse(content, name_or_file) or {}
    if not isinstance(tree, dict):
        raise InputError(f"{name_or_file} must hold settings as lines of `key: value`")
    here = posixpath.dirname(location)
    if isinstance(labels := tree.get("labels"), dict) and isinstance(labels.get("mapping"), str):
        labels["mapping"] = storage.join(here, labels["mapping"])
    base = tree.pop("extends", None)
    return _merge(_read(str(base), here, (*chain, location)) if base else {}, tree)


def _parse(content: bytes | str, origin: str) -> Any:
    try:
        return parse_yaml(content)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{origin} is not valid YAML: {error}") from None


def _parse_override(override: str) -> Tree:
    key, equals, text = override.partition("=")
    if not equals:
        raise InputError(f"--set takes KEY=VALUE, as in splice.seconds=2, not {override!r}")
    text = text.strip()
    # Anything but a list or null is left as typed, so that a pattern or a label needs no YAML quoting.
    is_yaml = text in ("", "null", "~") or (text.startswith("[") and not key.endswith("pattern"))
    tree: Any = _parse(text, f"--set {key}") if is_yaml else text
    for name in reversed(key.strip().split(".")):
        tree = {name: tree}
    return dict(tree)


def _merge(base: Tree, changes: Tree) -> Tree:
    merged = dict(base)
    for key, value in changes.items():
        old = merged.get(key)
        merged[key] = _merge(old, value) if isinstance(old, dict) and isinstance(value, dict) else value
    return merged


def setting_keys(section: type[BaseModel] = Config, prefix: str = "") -> list[str]:
    """Every setting's dotted key."""
    keys = []
    for name, field in section.model_fields.items():
        is_section = isinstance(field.default, BaseModel)
        keys += setting_keys(type(field.default), f"{prefix}{name}.") if is_section else [prefix + name]
    return keys


def _explain(error: ErrorDetails) -> str:
    keys = setting_keys()
    key = ".".join(map(str, error["loc"]))
    if error["type"] in ("extra_forbidden", "model_type"):
        unknown = error["type"] == "extra_forbidden"
        section = key[: key.rfind(".") + 1] if unknown else f"{key}."
        allowed = dict.fromkeys(k.removeprefix(section).split(".")[0] for k in keys if k.startswith(section))
        close = [k for k in keys if k.endswith(f".{key}")] or difflib.get_close_matches(key, keys, 1, cutoff=0.75)
        hint = f" (did you mean {close[0]}?)" if unknown and close else ""
        return f"{key}: {'unknown key' if unknown else 'is a section'}{hint}. Allowed here: {', '.join(allowed)}"
    # pydantic appends list positions and union members to the key.
    key = next((k for k in keys if f"{key}.".startswith(f"{k}.")), key)
    given = "" if isinstance(error["input"], dict) else f" (got {error['input']!r})"
    return f"{key}: {error['msg'].removeprefix('Value error, ')}{given}"
