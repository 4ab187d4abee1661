"""Score an archive on Beam. Workers leave the scores in the job's workspace, and the driver writes the tables."""

import posixpath
from collections.abc import Iterator, Sequence
from copy import copy

import apache_beam as beam
from apache_beam.utils.shared import Shared

from beam_pipeline.runners import check_reachable, make_pipeline, run_pipeline
from hydrobeam.prediction.inputs import Input
from hydrobeam.prediction.job import Job, Part

RUNTIMES = {".keras": ("tensorflow", "keras"), ".tflite": ("ai-edge-litert",), ".onnx": ("onnxruntime",)}


def _parts(recording: Input, job: Job) -> Iterator[Part]:
    return job.parts(recording, job.examine(recording))


def _score(part: Part, shared: Shared, job: Job) -> None:
    # One loaded network serves all threads of a worker.
    scores = shared.acquire(lambda: copy(job)).score(part)
    beam.metrics.Metrics.counter("hydrobeam", "windows").inc(len(scores.windows))


def run(job: Job, recordings: Sequence[Input], beam_options: Sequence[str], workers: int) -> bool:
    """False if the options only ask to check or store the job."""
    check_reachable(beam_options, [job.model.graph, job.workspace or "", *(each.location for each in recordings)])
    pipeline = make_pipeline(beam_options, workers, needs=RUNTIMES[posixpath.splitext(job.model.graph)[1]])
    _ = (
        pipeline
        | "Recordings" >> beam.Create(recordings)
        | "Examine" >> beam.FlatMap(_parts, job)
        | "Deal parts" >> beam.Reshuffle()
        | "Score" >> beam.Map(_score, Shared(), job)
    )
    return run_pipeline(pipeline)
