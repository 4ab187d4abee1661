"""What could make a dataset mislead, in plain words, and what to do about it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from hydrobeam.dataset.info import DatasetInfo
from hydrobeam.dataset.ledger import LedgerRow
from hydrobeam.reports.accounting import class_groups, splits_of
from hydrobeam.reports.shortcuts import binned, shortcut

Level = Literal["fault", "warning", "unknown", "clear"]
LEVELS: tuple[Level, ...] = ("fault", "warning", "unknown", "clear")


class Finding(NamedTuple):
    level: Level
    title: str
    detail: str = ""
    advice: str = ""
    names: Collection[str] = ()


def audit(info: DatasetInfo, rows: Sequence[LedgerRow], shard_faults: Mapping[str, str]) -> list[Finding]:
    """The gravest first."""
    used = [row for row in rows if row.status == "used"]
    findings = [
        _shared_groups(info, used),
        *_near_duplicates(used),
        *_thin_classes(info, used),
        *_shortcuts(info, used),
        *_faulty_files(rows),
    ]
    if shard_faults:
        names = [f"{file} {fault}" for file, fault in shard_faults.items()]
        findings.append(Finding("fault", "Some shards cannot be read", "", "Copy or build the dataset again.", names))
    return sorted(findings, key=lambda finding: LEVELS.index(finding.level))


def _counted(things: Collection[object], one: str, several: str) -> str:
    return f"1 {one}" if len(things) == 1 else f"{len(things):,} {several}"


def _shared_groups(info: DatasetInfo, used: Sequence[LedgerRow]) -> Finding:
    memberships = Counter(group for groups in info.groups.values() for group in groups)
    if shared := sorted(group for group, splits in memberships.items() if splits > 1):
        by_example = info.config.split.by == "example"
        return Finding(
            "fault",
            f"{_counted(shared, 'group is', 'groups are')} in more than one split",
            "A model can recognise a group by its background, so its test scores will be better than on new sound.",
            "Build with split.by=group." if by_example else "Give each group one split in your split column.",
            shared,
        )
    if parted := [row.path for row in used if len(splits_of(row)) > 1]:
        return Finding(
            "warning",
            f"{_counted(parted, 'recording is', 'recordings are')} divided between splits",
            "The parts share a site and a recorder, so scores will be better than on a new deployment.",
            "For a score that holds elsewhere, test on recordings from another deployment.",
            parted,
        )
    if info.config.split.by == "recording" or all(row.group_origin == "recording" for row in used):
        return Finding(
            "warning",
            "Each recording is its own group",
            "No recording is in two splits, but nothing says which of them come from one tape, site or encounter.",
            "If some do, name them with a group column, group.folder_level or group.pattern, and split by group.",
        )
    return Finding("clear", "No group is in more than one split")


def _near_duplicates(used: Sequence[LedgerRow]) -> Iterator[Finding]:
    firsts = {row.near_duplicate_of for row in used}
    sets = defaultdict(list)
    for row in used:
        if row.near_duplicate_of or row.path in firsts:
            sets[row.near_duplicate_of or row.path].append(row)
    copies = [rows for rows in sets.values() if len(rows) > 1]
    if parted := [rows for rows in copies if len({split for row in rows for split in splits_of(row)}) > 1]:
        yield Finding(
            "fault",
            f"{_counted(parted, 'set of near-duplicates is', 'sets of near-duplicates are')} shared between splits",
            "They are the same sound in another format or at another gain, so the model is tested on what it learnt.",
            "Keep one copy of each, or build with split.by=group and let no split column part them.",
            [", ".join(f"{row.path} ({row.split})" for row in rows) for rows in parted],
        )
    else:
        detail = f"{_counted(copies, 'set was', 'sets were')} found, each within one split." if copies else ""
        names = [", ".join(row.path for row in rows) for rows in copies]
        yield Finding("clear", "No near-duplicates were found across splits", detail, names=names)
    if disputed := [rows for rows in copies if len({row.label for row in rows}) > 1]:
        yield Finding(
            "warning",
            f"{_counted(disputed, 'set of near-duplicates has', 'sets of near-duplicates have')} different labels",
            advice="Listen to them, and correct or remove the one that is wrong.",
            names=[", ".join(f"{row.path} ({row.label})" for row in rows) for rows in disputed],
        )


def _thin_classes(info: DatasetInfo, used: Sequence[LedgerRow]) -> Iterator[Finding]:
    groups = class_groups(info, used)
    if lone := [label for label in info.classes if len(set().union(*groups[label].values())) == 1]:
        yield Finding(
            "warning",
            f"{_counted(lone, 'class rests', 'classes rest')} on one group",
            "A model can learn the tape or site in place of the sound, and no test can tell the difference.",
            "Add recordings from elsewhere, merge with labels.level or labels.mapping, or use labels.exclude.",
            lone,
        )
    else:
        yield Finding("clear", "Every class comes from two groups or more")
    lacking = {label: [split for split, held in info.examples.items() if label not in held] for label in info.classes}
    if absent := [f"{label} (not in {' or '.join(splits)})" for label, splits in lacking.items() if splits]:
        yield Finding(
            "warning",
            f"{_counted(absent, 'class is', 'classes are')} missing from a split",
            "A class cannot be learnt without training examples, nor scored without test examples.",
            "Add groups of these classes. The crossval command makes the most of few groups.",
            absent,
        )


def _shortcuts(info: DatasetInfo, used: Sequence[LedgerRow]) -> Iterator[Finding]:
    classes = set(info.classes)
    rows = [row for row in used if row.label in classes]
    labels, groups = [row.label for row in rows], [row.group for row in rows]
    facts: list[tuple[str, Sequence[float], str]] = [
        (
            "Sample rate",
            [row.sample_rate for row in rows],
            "A spectrogram shows the rate as an empty band at the top. Lower spectrogram.max_hz to a band that all "
            "classes fill, or add recordings at other rates. Compare any model with its sample-rate baseline.",
        ),
        (
            "Duration",
            binned([row.seconds for row in rows], len(set(labels))) if rows else [],
            "A model sees the length of a recording that is shorter than a splice, as loops or padding. Lower "
            "splice.seconds, or build from uncut recordings and their annotation tables.",
        ),
    ]
    for fact, values, advice in facts:
        if not rows or (result := shortcut(values, labels, groups)) is None:
            reason = "That needs two classes, each with single-label recordings from two groups."
            yield Finding("unknown", f"{fact} was not tried as a predictor of the label", reason)
            continue
        detail = (
            f"Guessing from it gives a balanced accuracy of {result.balanced_accuracy:.0%} on recordings of other "
            f"groups, where chance is {result.chance:.0%}."
        )
        if result.notable:
            yield Finding("warning", f"{fact} alone predicts the label better than chance", detail, advice)
        else:
            yield Finding("clear", f"{fact} alone is not shown to predict the label", detail)


def _faulty_files(rows: Sequence[LedgerRow]) -> Iterator[Finding]:
    def warned_of(kind: str) -> list[str]:
        return [f"{row.path}: {row.warnings}" for row in rows if kind in row.warnings]

    if clipped := warned_of("clipped"):
        yield Finding(
            "warning",
            f"{_counted(clipped, 'recording is', 'recordings are')} clipped",
            "Clipping adds harmonics that the animal never made.",
            "Listen to them. Remove the worst, above all if they gather in one class.",
            clipped,
        )
    silent = warned_of("silent") + [
        f"{row.path}: silent splices left out: {row.silent_splices:,}"
        for row in rows
        if row.silent_splices and "silent" not in row.warnings
    ]
    if silent:
        yield Finding(
            "warning",
            f"{_counted(silent, 'recording is', 'recordings are')} silent, or partly so",
            "Splices of digital silence were left out.",
            "Check the recorder and the export. If the sound is on another channel, set audio.channel.",
            silent,
        )
    if not clipped and not silent:
        yield Finding("clear", "No recording is clipped or silent")
    for kind, what, advice in (
        ("conflict", "the same audio as another, but other labels", "Correct the labels, or set labels.multi=true."),
        ("unreadable", "audio that cannot be read", "Copy or export these again."),
    ):
        if names := [f"{row.path}: {row.reason}" for row in rows if row.reason.startswith(kind)]:
            title = f"{_counted(names, 'recording has', 'recordings have')} {what}"
            yield Finding("warning", title, "They were left out.", advice, names)
