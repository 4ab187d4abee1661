"""The whole build. Only metadata travels between steps, and a step holds about a page of the catalog at a time."""

import apache_beam as beam

from beam_pipeline.linking import link_copies
from beam_pipeline.paging import Inputs
from beam_pipeline.planning import plan_build, select
from beam_pipeline.publishing import describe
from beam_pipeline.remembering import remember_splits, remember_surveys
from beam_pipeline.rendering import render
from beam_pipeline.scanning import scan


def add_build(pipeline: beam.Pipeline, inputs: Inputs) -> None:
    job = inputs.job
    surveys, cache_lines = pipeline | "Scan and deduplicate" >> scan(inputs.pages, job)
    _ = cache_lines | "Remember surveys" >> remember_surveys(job)
    pages, regrouping = surveys | "Link near-duplicates" >> link_copies(inputs.history, job)
    plan, allotments, groups = pages | "Split and balance" >> plan_build(regrouping, job)
    settled = (pages, allotments) | "Select" >> select(plan, job)
    _ = settled | "Remember splits" >> remember_splits(regrouping, inputs.history, job)
    shards = settled | "Render and write" >> render(plan, inputs.reusable, job)
    _ = (settled, groups, shards) | "Describe" >> describe(plan, job, inputs.remarks)
