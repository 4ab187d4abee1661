"""The recordings that a dataset was built from, where they are still at hand."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from hydrobeam import storage
from hydrobeam.audio import UnreadableAudio, open_audio
from hydrobeam.config.build import BuildSettings
from hydrobeam.dataset.ledger import LedgerRow
from hydrobeam.errors import InputError
from hydrobeam.features.front_end import FrontEnd, Window
from hydrobeam.features.track import Track, rescale
from hydrobeam.reports.sampling import Place
from hydrobeam.splicing.spans import Span

MICROSECONDS = 1_000_000


class Listening(NamedTuple):
    """What the user asked of a page's sounds."""

    embed: bool = True
    folder: str | None = None  # where the recordings are now, if they have moved


def may_follow(location: str, named_in: str) -> bool:
    """A dataset or model from somebody else must not send us to their servers."""
    return storage.is_local(location) or named_in.startswith(f"{location.partition('://')[0]}://")


class Sources:
    def __init__(self, dataset: str, rows: Iterable[LedgerRow], settings: BuildSettings, listening: Listening) -> None:
        if listening.folder and not storage.is_folder(storage.absolute(listening.folder)):
            raise InputError(f"--audio must name the folder that holds the recordings, not {listening.folder}")
        self.rows = {row.path: row for row in rows}
        self.settings, self.front_end, self.listening = settings, FrontEnd(settings), listening
        self._dataset = dataset

    def _location(self, row: LedgerRow) -> str:
        if self.listening.folder:
            return storage.join(storage.absolute(self.listening.folder), row.path)
        return row.location if may_follow(row.location, self._dataset) else ""

    def span(self, place: Place) -> Span:
        rate = self.settings.audio.sample_rate
        start = rescale(place.offset_microseconds, MICROSECONDS, rate)
        return start, start + rescale(place.duration_microseconds, MICROSECONDS, rate)

    def window(self, place: Place) -> Window | None:
        """The splice, filled and normalised. None if the file is gone, or is no longer what was built from."""
        row = self.rows.get(place.recording)
        if row is None or not (location := self._location(row)):
            return None
        try:
            with open_audio(location) as reader:
                same_length = math.isclose(reader.frames / reader.sample_rate, row.seconds, abs_tol=1e-5)
                if not same_length or (reader.sample_rate, reader.channels) != (row.sample_rate, row.channels):
                    return None
                samples = Track(reader, place.channel, self.settings.audio).read(*self.span(place))
        except (UnreadableAudio, OSError):
            return None
        # Pictures and sounds are scaled to their own peak, so the recording's is not worth reading it all for.
        return self.front_end.window(samples, float(abs(samples).max()))
