"""Choose the runner."""

from collections.abc import Sequence

import apache_beam as beam
from apache_beam.options.pipeline_options import DirectOptions, PipelineOptions, StandardOptions

from hydrobeam.errors import InputError

# Beam's own DirectRunner downloads Prism when it can, so all of these mean its offline engine here.
LOCAL_NAMES = {"", "direct", "switchingdirect", "fnapi"}


def make_pipeline(beam_options: Sequence[str], workers: int) -> beam.Pipeline:
    # Type annotations are for mypy. Beam would derive coders from them, and check every element.
    beam.typehints.disable_type_annotations()
    options = PipelineOptions(["--no_pipeline_type_check", f"--direct_num_workers={workers}", *beam_options])
    standard = options.view_as(StandardOptions)
    if (standard.runner or "").lower().removesuffix("runner") in LOCAL_NAMES:
        standard.runner = "FnApiRunner"
        if options.view_as(DirectOptions).direct_running_mode != "in_memory":
            raise InputError(
                "local builds run in Beam's in_memory mode, which is the fastest and opens no port. "
                "Leave out --direct_running_mode; --workers sets the number of threads"
            )
    try:
        return beam.Pipeline(options=options)
    except ValueError as error:
        raise InputError(f"bad Beam options: {error}") from None
