"""The two steps of predicting over files: examine a recording, and score one part of it.

Each keeps its result in the workspace and is not done twice. That is how a run resumes, and how Beam's workers
hand their results to the driver.
"""

import posixpath
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from threading import Lock
from typing import Any, NamedTuple, TypeVar

import xxhash
from pydantic import TypeAdapter

from hydrobeam import storage
from hydrobeam.audio import AudioReader, Segment, UnreadableAudio, open_audio
from hydrobeam.errors import HydrobeamError
from hydrobeam.prediction.clocks import clock_in_name, in_zone
from hydrobeam.prediction.grid import Batch, Grid
from hydrobeam.prediction.inputs import Input
from hydrobeam.prediction.layout import Layout, lay_out, levels_of
from hydrobeam.prediction.model import Model
from hydrobeam.prediction.scoring import Scored, Scorer
from hydrobeam.prediction.settings import PredictSettings
from hydrobeam.scan.levels import Levels

T = TypeVar("T")


class Examined(NamedTuple):
    stamp: str
    layout: Layout | None
    refusal: str = ""
    warnings: tuple[str, ...] = ()


class Part(NamedTuple):
    recording: Input
    examined: Examined
    batches: list[Batch]


class Scores(NamedTuple):
    windows: list[Scored]
    warnings: tuple[str, ...] = ()
    failure: str = ""


def fingerprint(model: Model, settings: PredictSettings) -> str:
    """Of all that decides a window's scores. Thresholds and formats may change between attempts."""
    chosen = settings.per == "file", settings.overlap, settings.channel, settings.skip_seconds
    described = repr((version("hydrobeam"), model.info.front_end.model_dump_json(), chosen))
    return xxhash.xxh3_128_hexdigest(described.encode() + storage.read_bytes(model.graph))


def clocked_segments(reader: AudioReader, location: str, zone: str | None) -> tuple[Segment, ...]:
    """A header's clocks are better than the name's."""
    first, *others = reader.segments
    if first.clock or others or not (clock := clock_in_name(posixpath.basename(location))):
        return reader.segments
    return (first._replace(clock=in_zone(clock, zone)),)


_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)
_loading = Lock()


@dataclass
class Job:
    model: Model
    settings: PredictSettings
    workspace: str | None  # for this model and these settings alone
    collecting: bool = False  # Beam has done the work, so a missing result is a fault
    _scorer: Scorer | None = field(default=None, init=False)

    def scorer(self) -> Scorer:
        with _loading:
            self._scorer = self._scorer or Scorer(self.model.info.front_end, self.settings, self.model.load())
        return self._scorer

    def examine(self, recording: Input, pool: Executor | None = None) -> Examined:
        if not (stamp := storage.stamp(recording.location)):
            return Examined("", None, "no such file")
        key = recording.location, stamp, self.settings.timezone
        return self._kept(Examined, recording, key, lambda: self._examine(recording.location, stamp, pool))

    def _examine(self, location: str, stamp: str, pool: Executor | None) -> Examined:
        warnings: list[str] = []

        def measure(blocks: range) -> Levels:
            with open_audio(location) as reader:
                return levels_of(reader, blocks, self.settings)

        try:
            with open_audio(location) as reader:
                warnings += reader.warnings  # damage that lies further in is met again while scoring
                segments = clocked_segments(reader, location, self.settings.timezone)
                in_parallel = (lambda shares: pool.map(measure, shares)) if pool else None
                layout = lay_out(reader, segments, self.model.info.front_end.audio, self.settings, in_parallel)
        except UnreadableAudio as error:
            return Examined(stamp, None, str(error))
        except PermissionError:
            return Examined(stamp, None, "permission denied")
        return Examined(stamp, layout, warnings=tuple(warnings))

    def parts(self, recording: Input, examined: Examined) -> Iterator[Part]:
        if examined.layout:
            for batches in Grid(self.model.info.front_end, self.settings).parts(examined.layout):
                yield Part(recording, examined, batches)

    def score(self, part: Part) -> Scores:
        key = part.recording.location, part.examined.stamp, part.batches
        return self._kept(Scores, part.recording, key, lambda: self._score(part))

    def _score(self, part: Part) -> Scores:
        location, layout, scorer = part.recording.location, part.examined.layout, self.scorer()
        assert layout
        scores = Scores([])
        try:
            with open_audio(location) as reader:
                if reader.frames == layout.frames:
                    windows = [window for batch in part.batches for window in scorer.score(reader, layout, batch)]
                    scores = Scores(windows, tuple(reader.warnings))
        except UnreadableAudio as error:
            scores = Scores([], failure=str(error))
        except FileNotFoundError:
            pass
        return (
            scores if storage.stamp(location) == part.examined.stamp else Scores([], failure="it changed or vanished")
        )

    def place_of(self, key: object) -> str | None:
        return self.workspace and storage.join(self.workspace, xxhash.xxh3_128_hexdigest(ascii(key).encode()))

    def _kept(self, kind: type[T], recording: Input, key: object, compute: Callable[[], T]) -> T:
        if not (place := self.place_of(key)):
            return compute()
        # A power cut can leave a file that was never written through.
        with suppress(FileNotFoundError, zlib.error):
            kept: T = _adapter(kind).validate_json(zlib.decompress(storage.read_bytes(place)))
            return kept
        if self.collecting:
            raise HydrobeamError(
                f"the Beam job left no result for {recording.name}. Either the file has changed, or the workers do "
                "not see the same audio and --out as this computer. Put both in a bucket or on a shared disk"
            )
        result = compute()
        storage.write_bytes(place, zlib.compress(_adapter(kind).dump_json(result)))
        return result
