"""Building blocks of the graph."""

from collections.abc import Callable
from typing import Any, cast

import apache_beam as beam


def composite(expand: Callable[..., Any]) -> Callable[..., Any]:
    """The function takes the input first; calling the result with the other arguments gives a transform."""
    return cast(Callable[..., Any], beam.ptransform_fn(expand))


@composite
def once(pipeline: beam.Pipeline, step: Callable[..., Any], job: object, *arguments: object) -> beam.PCollection:
    """One call of `step`, after all the side inputs among its arguments are complete.

    What serves as a side input must never be a main input too. Beam's local engine may then take the reader for the
    producer, and hand out an empty side input.
    """
    return pipeline | beam.Create([job]) | beam.Map(step, *arguments)
