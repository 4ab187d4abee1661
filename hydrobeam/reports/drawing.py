"""The look that all drawn figures share."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib.style
from matplotlib.figure import Figure

ACCENT, PALE, CONTRAST, GREY = "#0b6a8a", "#b9d5df", "#d55e00", "#7c8b96"
PAGE_INCHES = 7.0  # the text width of a two-column paper

_STYLE = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # a dollar sign in a label is a dollar sign
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "svg.hashsalt": "hydrobeam",
}
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}


@contextmanager
def style() -> Iterator[None]:
    """The user's own matplotlibrc is set aside: it may ask for LaTeX, which would read labels as commands."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def saved(figure: Figure, kind: str, dpi: int = 300) -> bytes:
    figure.savefig(file := io.BytesIO(), format=kind, dpi=dpi, metadata=_UNDATED.get(kind))
    return file.getvalue()
