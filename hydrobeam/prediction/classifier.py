"""The Python interface to a model."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hydrobeam import storage
from hydrobeam.audio import Segment, UnreadableAudio, open_audio
from hydrobeam.audio.pcm import to_full_scale
from hydrobeam.audio.reader import NO_SAMPLES, Samples, check_limits, zero_unusable
from hydrobeam.cores import usable_cores
from hydrobeam.errors import InputError
from hydrobeam.features.track import Frames
from hydrobeam.prediction.detections import Detection, describe
from hydrobeam.prediction.findings import finder_for
from hydrobeam.prediction.job import clocked_segments
from hydrobeam.prediction.layout import Layout, lay_out
from hydrobeam.prediction.model import open_model
from hydrobeam.prediction.scoring import Scored, Scorer
from hydrobeam.prediction.settings import read_settings, warn_of_model
from hydrobeam.prediction.threads import InTurns, map_ahead, thread_pool

Audio = str | os.PathLike[str] | ArrayLike

log = logging.getLogger(__name__)


class WindowScores(NamedTuple):
    start: NDArray[np.float64]  # seconds
    end: NDArray[np.float64]
    scores: NDArray[np.float64]  # (windows, classes)


class Classifier:
    """A model folder or an export, with the options of `hydrobeam predict`. Threads may share one.

    Audio is a file's location, or an array of shape (frames,) or (frames, channels) with its `sample_rate`.
    """

    def __init__(
        self,
        model: str | os.PathLike[str],
        *,
        overlap: float | None = None,
        threshold: float | Mapping[str, float] | None = None,
        ignore: str | Sequence[str] = (),
        max_event_seconds: float | None = None,
        channel: int | Literal["auto", "mix"] | None = None,
        skip_seconds: float | None = None,
        timezone: str | None = None,
        workers: int | None = None,
    ) -> None:
        if workers is not None and not (isinstance(workers, Integral) and workers > 0):
            raise InputError(f"workers must be a whole number above 0, not {workers!r}")
        self._workers = workers or usable_cores()
        opened = open_model(model)
        self.info = opened.info
        self.classes = list(self.info.classes)
        if not isinstance(threshold, Mapping):
            threshold = {} if threshold is None else dict.fromkeys(self.classes, threshold)
        chosen: dict[str, Any] = {"overlap": overlap, "max_event_seconds": max_event_seconds, "channel": channel}
        chosen |= {"skip_seconds": skip_seconds, "timezone": timezone}
        ignored = [ignore] if isinstance(ignore, str) else ignore
        self._settings = {
            per: read_settings(self.info, threshold, ignored, per=per, **chosen) for per in ("event", "window", "file")
        }
        network = opened.load()
        self._scorers = {per: Scorer(self.info.front_end, each, network) for per, each in self._settings.items()}
        self._warned = False

    def events(self, audio: Audio, sample_rate: int | None = None) -> list[Detection]:
        if not self._warned:
            self._warned = True
            warn_of_model(self.info, self._settings["event"])
        return self._detect("event", audio, sample_rate)

    def scores(self, audio: Audio, sample_rate: int | None = None) -> WindowScores:
        """The probabilities of `classes` in each window. Silent windows are left out."""
        windows = self._detect("window", audio, sample_rate)
        scores = np.array([list(window.scores.values()) for window in windows]).reshape(-1, len(self.classes))
        return WindowScores(np.array([w.start for w in windows]), np.array([w.end for w in windows]), scores)

    def classify(self, audio: Audio, sample_rate: int | None = None) -> dict[str, float]:
        """Each class's mean probability over the windows, best first. Empty for silence."""
        labels = self._detect("file", audio, sample_rate)
        return dict(sorted(labels[0].scores.items(), key=lambda item: -item[1])) if labels else {}

    def _detect(self, per: str, audio: Audio, sample_rate: int | None) -> list[Detection]:
        settings, scorer = self._settings[per], self._scorers[per]
        finder = finder_for(self.info, settings)
        with _opened(audio, sample_rate, settings.timezone) as (source, segments):
            layout = lay_out(source, segments, self.info.front_end.audio, settings)
            findings = [finding for window in self._scored(scorer, source, layout) for finding in finder.add(window)]
        return [describe(finding, layout, self.info) for finding in (*findings, *finder.finish())]

    def _scored(self, scorer: Scorer, source: Frames, layout: Layout) -> Iterator[Scored]:
        score, batches = partial(scorer.score, InTurns(source), layout), list(scorer.grid.batches(layout))
        # A new thread must set up its own interpreter, which a short clip does not repay.
        if min(len(batches), self._workers) <= 1:
            yield from chain.from_iterable(map(score, batches))
            return
        # The pool is not kept, since it would hang in a forked child.
        with thread_pool(self._workers) as pool:
            for _, scoring in map_ahead(pool, score, batches, 2 * self._workers):
                yield from scoring.result()


@contextmanager
def _opened(audio: Audio, sample_rate: int | None, zone: str | None) -> Iterator[tuple[Frames, tuple[Segment, ...]]]:
    if not isinstance(audio, str | os.PathLike):
        array = _Array(np.asarray(audio), sample_rate)
        yield array, (Segment(0, array.frames),)
        return
    if sample_rate is not None:
        raise InputError("sample_rate is only for arrays: a file states its own")
    try:
        with open_audio(location := storage.absolute(audio)) as reader:
            yield reader, clocked_segments(reader, location, zone)
    except UnreadableAudio as error:
        raise UnreadableAudio(f"{audio}: {error}") from None
    for warning in reader.warnings:
        log.warning("%s: %s", audio, warning)


class _Array:
    def __init__(self, values: NDArray[Any], sample_rate: object) -> None:
        if not isinstance(sample_rate, Real) or not float(sample_rate).is_integer() or float(sample_rate) < 1:
            raise InputError(f"an array needs its sample_rate, as a whole number of hertz, not {sample_rate!r}")
        if values.ndim not in (1, 2) or not (values.dtype.kind in "fi" or values.dtype == np.uint8):
            raise InputError(
                f"audio must be (frames,) or (frames, channels) samples, not {values.dtype} {values.shape}"
            )
        if not values.size:
            raise UnreadableAudio(NO_SAMPLES)
        self._values = values.reshape(len(values), -1)
        self.sample_rate, (self.frames, self.channels) = int(float(sample_rate)), self._values.shape
        if self.channels > self.frames:
            raise InputError(f"audio of shape {values.shape} has more channels than frames. Transpose it")
        check_limits(self.sample_rate, self.channels)
        self._warned = False

    def read(self, start: int, stop: int) -> Samples:
        samples = to_full_scale(self._values[start:stop])
        if zero_unusable(samples) and not self._warned:
            self._warned = True
            log.warning("non-finite or absurdly large samples were replaced with zeros")
        return samples
