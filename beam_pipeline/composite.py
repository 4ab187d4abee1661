"""Typed access to Beam's decorator for composite transforms."""

from collections.abc import Callable
from typing import Any, cast

import apache_beam as beam


def composite(expand: Callable[..., Any]) -> Callable[..., Any]:
    """The function takes the input first; calling the result with the other arguments gives a transform."""
    return cast(Callable[..., Any], beam.ptransform_fn(expand))
