"""What the columns of a manifest or a Raven table mean, from their headings."""

import re
from collections.abc import Sequence

# Headings are compared in lower case, without spaces or punctuation. In each list the earlier name wins.
_NAMES = {
    "file": "path beginpath filepath relativepath audiopath wavpath beginfile file filename audiofile audiofilename "
    "soundfile soundfiles wavfile wavfilename fname audio wav recording clip",
    "end_file": "endpath endfile",
    "label": "label labels annotation class classname calltype species commonname scientificname speciescode "
    "soundtype category tag tags call sound",
    "channel": "channel chan",
    "group": "group groupid",
    "split": "split",
    "licence": "licence license",
    "credit": "credit attribution",
    "source_url": "sourceurl",
    "score": "score confidence probability",
    "selection": "selection",
    "view": "view",
}
_TIME_NAMES = {
    "start": "start starttime begin begintime onset onsettime timestart tstart tmin timemin from",
    "end": "end endtime stop stoptime offset offsettime timeend tend tmax timemax to",
    "duration": "duration deltatime calllength length dur",
    "file_offset": "fileoffset",
}
_FREQUENCY_NAMES = {
    "low": "low lowfreq lowfrequency freqmin minfreq minfrequency frequencymin fmin lowf freqlow",
    "high": "high highfreq highfrequency freqmax maxfreq maxfrequency frequencymax fmax highf freqhigh",
}
_SECONDS = {
    **dict.fromkeys(("", "s", "sec", "secs", "second", "seconds", "inseconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "milliseconds"), 0.001),
    **dict.fromkeys(("min", "minutes"), 60.0),
}
_HERTZ = {"": 1.0, "hz": 1.0, "khz": 1000.0}

_MEANINGS = {
    name + unit: (role, rank, scale)
    for roles, units in ((_NAMES, {"": 1.0}), (_TIME_NAMES, _SECONDS), (_FREQUENCY_NAMES, _HERTZ))
    for role, names in roles.items()
    for rank, name in enumerate(names.split())
    for unit, scale in units.items()
}
_NOT_AN_OFFSET = re.compile("date|utc|year|lat|lon|depth|freq|file|path")
_START = re.compile("start|^beg|begin|onset|^t0$")
_END = re.compile(f"^end|end$|end(time)?({'|'.join(filter(None, _SECONDS))}|samples?)$|stop|offset|^t1$")
_MOMENT = re.compile(r"start|^beg|begin|onset|offset|time|position|^t\d$|sec(ond)?s?$")


def _key(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading.casefold())


class Columns:
    def __init__(self, headings: Sequence[str]) -> None:
        self.headings = list(headings)
        self._keys = [_key(heading) for heading in headings]
        self._by_role: dict[str, list[int]] = {}
        known = sorted((_MEANINGS[key], index) for index, key in enumerate(self._keys) if key in _MEANINGS)
        for (role, _, _), index in known:
            self._by_role.setdefault(role, []).append(index)
        # After "onset", "offset" is the end. Alone with a duration, as Ketos writes it, it is the start.
        if "start" not in self and "duration" in self and self.named("offset") is not None:
            self._by_role["start"] = self._by_role.pop("end")

    def __contains__(self, role: str) -> bool:
        return role in self._by_role

    def __str__(self) -> str:
        return ", ".join(filter(None, self.headings))

    def all_for(self, role: str) -> list[int]:
        """The columns that could play a role, best first."""
        return self._by_role.get(role, [])

    def named(self, heading: str) -> int | None:
        matches = [index for index, key in enumerate(self._keys) if key == _key(heading) and self.headings[index]]
        return min(matches, key=lambda index: self.headings[index] != heading, default=None)

    def scale(self, index: int) -> float:
        """Seconds or hertz per unit of a column."""
        return _MEANINGS[self._keys[index]][2]

    @property
    def known(self) -> int:
        return len(self._by_role)

    @property
    def is_raven(self) -> bool:
        return "begintimes" in self._keys

    @property
    def is_header(self) -> bool:
        """Whether these cells are headings, and not a title or a row of data."""
        if len(self._keys) == 1:
            return self._keys[0] in ("path", "file", "filename")
        return "file" in self or ("start" in self and ("end" in self or "duration" in self))

    def unread_times(self) -> list[str]:
        """Headings that seem to give a start and an end in some form that is not understood."""
        candidates = [
            (key, heading)
            for key, heading in zip(self._keys, self.headings, strict=True)
            if not _NOT_AN_OFFSET.search(key)
        ]
        starts = [heading for key, heading in candidates if _START.search(key)]
        ends = [heading for key, heading in candidates if _END.search(key)]
        return list(dict.fromkeys(starts + ends)) if starts and ends else []

    def moments(self) -> list[int]:
        """The columns that could say when something happened."""
        return [index for index, key in enumerate(self._keys) if _MOMENT.search(key)]
