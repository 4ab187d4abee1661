"""Fill in a page's template, and write the page."""

import base64
import hashlib
import posixpath
from collections.abc import Collection
from typing import Any

import jinja2
from markupsafe import Markup

from hydrobeam import storage
from hydrobeam.dataset.card import without_folders
from hydrobeam.durations import duration
from hydrobeam.errors import InputError

PAGE_SUFFIXES = (".html", ".htm")
# With the limit on pictures and sounds, these keep a page under 20 MB.
MAX_ROWS = 300
MAX_NAME_CHARACTERS = 120
MAX_TEXT_CHARACTERS = 1000


def data_uri(media_type: str, content: bytes) -> Markup:
    return Markup(f"data:{media_type};base64,{base64.b64encode(content).decode()}")


def short(name: str, limit: int = MAX_NAME_CHARACTERS) -> str:
    """The ends of a long name are what tell it from its neighbours."""
    return name if len(name) <= limit else f"{name[: limit // 2]}…{name[len(name) - (limit - 1) // 2 :]}"


def _message(text: str) -> str:
    return short(without_folders(text), MAX_TEXT_CHARACTERS)


def render(template: str, **content: Any) -> bytes:
    loader = jinja2.PackageLoader("hydrobeam.reports")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {
        "short": short,
        "message": _message,
        "duration": duration,
        "count": "{:,}".format,
        "percent": "{:.2%}".format,
        "score": lambda value: "n/a" if value is None else f"{value:.2f}",
    }
    script = loader.get_source(environment, "player.js")[0]
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    environment.globals |= {"script": Markup(script), "script_hash": Markup(script_hash), "max_rows": MAX_ROWS}
    return environment.get_template(template).render(content).encode(errors="backslashreplace")


def destination(out: str, suffixes: Collection[str] = PAGE_SUFFIXES) -> str:
    """Where to write. Only a file of the same kind is replaced, so a slip of --out cannot cost a recording."""
    location = storage.absolute(out)
    if storage.is_folder(location) or not location.lower().endswith(tuple(suffixes)):
        raise InputError(f"--out must name a file that ends in {' or '.join(suffixes)}, not {out}")
    storage.make_folder(posixpath.dirname(location))
    return location
