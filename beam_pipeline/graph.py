"""The whole build. Only metadata travels between steps: audio and spectrograms never enter a shuffle."""

from collections.abc import Sequence

import apache_beam as beam

from beam_pipeline.earlier import Earlier
from beam_pipeline.job import Job, Remarks
from beam_pipeline.linking import link_copies
from beam_pipeline.planning import account, plan_build, select_runs
from beam_pipeline.publishing import describe
from beam_pipeline.remembering import remember
from beam_pipeline.rendering import render
from beam_pipeline.scanning import deduplicate, scan
from hydrobeam.catalog.types import Recording


def add_build(
    pipeline: beam.Pipeline, recordings: Sequence[Recording], earlier: Earlier, job: Job, remarks: Remarks
) -> None:
    scanned = pipeline | "Scan" >> scan(recordings, earlier, job)
    distinct = scanned | "Deduplicate" >> deduplicate(job)
    surveys, regrouping = distinct | "Link near-duplicates" >> link_copies(earlier.history, job)
    plan, work = surveys | "Split and balance" >> plan_build(regrouping, job)
    runs = work | "Select" >> select_runs(plan, job)
    shards = runs | "Render and write" >> render(plan, earlier.shards, job)
    ledger = (surveys, runs) | "Account" >> account(plan, job)
    _ = (scanned, surveys, regrouping, plan) | "Remember" >> remember(earlier.history, job)
    _ = (shards, ledger) | "Describe" >> describe(plan, job, remarks)
