"""When two labels are one label, typed in two ways."""

import re
import unicodedata

_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")
# The space in "type 1 2" is kept, or it would be "type 12".
_SPACING = re.compile(r"(?<!\d) | (?!\d)")


def tidy(text: str) -> str:
    return " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFC", text)).split()) or text


def label_key(text: str) -> str:
    """Ignores case, spacing, Unicode form and a final full stop. Not signs: `A+` and `A-` are two labels."""
    return _SPACING.sub("", unicodedata.normalize("NFKC", tidy(text))).casefold().removesuffix(".")
