"""Keep near-duplicate recordings in one group, and audio that an earlier build split in its split."""

from collections.abc import Iterable, Mapping

import apache_beam as beam
from apache_beam.pvalue import AsIter, AsSingleton

from beam_pipeline.job import Job
from beam_pipeline.stash import Stashed
from beam_pipeline.steps import composite, deliver, deliver_together, each, once
from beam_pipeline.tasks import linking as tasks
from hydrobeam.dataset.history import History
from hydrobeam.planning.regrouping import Claim, Link, Regrouping, regroup
from hydrobeam.scan.likeness import excerpt_rate


def _regroup(job: Job, links: Iterable[Link], moved: Iterable[Claim]) -> Regrouping:
    return regroup(set(links), list(moved), join=job.settings.split.by != "example")


@composite
def _find_links(surveys: beam.PCollection, job: Job) -> beam.PCollection:
    excerpts = surveys | each(tasks.excerpts, job)
    votes = surveys | each(tasks.postings, job) | "By key" >> deliver() | each(tasks.votes, job)
    proposed = (excerpts, votes) | "To the first" >> deliver_together() | each(tasks.propose, job)
    pairs = (excerpts, proposed) | "To the second" >> deliver_together() | each(tasks.pair_up)
    return pairs | "To tasks" >> deliver() | each(tasks.compare, excerpt_rate(job.settings))


@composite
def link_copies(
    surveys: beam.PCollection, history: Mapping[int, Stashed[History]], job: Job
) -> tuple[beam.PCollection, beam.PCollection]:
    """Each page with its surveys in their final groups, and the one Regrouping that made them so."""
    links = AsIter(surveys | "Find" >> _find_links(job)) if job.settings.split.link_copies else []
    moved = []
    if history:
        by_audio = surveys | each(tasks.members_by_audio, job) | "By audio" >> deliver()
        moved = AsIter(by_audio | each(tasks.find_claims, history))
    regrouping = surveys.pipeline | "Regroup" >> once(_regroup, job, links, moved)
    return surveys | each(tasks.to_pages, AsSingleton(regrouping), job) | "To pages" >> deliver(), regrouping
