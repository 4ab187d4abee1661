"""Join the groups of near-duplicate recordings, without moving a known group to another split."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from hydrobeam.catalog.types import SPLITS, Split
from hydrobeam.scan.survey import Survey


class Member(NamedTuple):
    """A recording, as far as regrouping needs to know it."""

    name: str
    groups: tuple[str, ...]  # several if it is split by time
    known: bool  # an earlier build split it
    free: bool  # no split column decides for it
    pinned: tuple[tuple[str, Split], ...]  # those of its groups that an earlier build split

    @classmethod
    def of(cls, survey: Survey) -> "Member":
        units = dict.fromkeys(splice.unit for splice in survey.splices)
        groups = tuple(dict.fromkeys(unit.group for unit in units))
        pinned = tuple((group, split) for group in groups if (split := survey.past.splits.get(group)))
        return cls(survey.recording.name, groups, survey.past.known, not any(unit.split for unit in units), pinned)


Link = tuple[Member, Member]
Claim = tuple[Member, Split]  # this audio was in that split before, under another group


def claims(member: Member, split: Split | None) -> list[Claim]:
    """`split` is where an earlier build put the member's audio."""
    pinned = dict(member.pinned)
    moved = member.free and any(pinned.get(group) != split for group in member.groups)
    return [(member, split)] if split and moved else []


class _Sets:
    """Union-find over names."""

    def __init__(self) -> None:
        self.parents: dict[str, str] = {}

    def root(self, name: str) -> str:
        while (parent := self.parents.get(name, name)) != name:
            self.parents[name] = self.parents[parent]
            name = parent
        return name

    def join(self, names: Iterable[str]) -> str:
        first, *others = sorted({self.root(name) for name in names})
        self.parents.update(dict.fromkeys([first, *others], first))
        return first

    def roots(self) -> dict[str, str]:
        return {name: self.root(name) for name in sorted(self.parents)}


@dataclass(frozen=True)
class Regrouping:
    group_of: dict[str, str] = field(default_factory=dict)  # only of groups that were joined
    pinned: dict[str, Split] = field(default_factory=dict)  # the splits that joined or moved groups must keep
    left_out: dict[str, str] = field(default_factory=dict)  # recordings, with the reason
    first_copy: dict[str, str] = field(default_factory=dict)
    links: list[tuple[str, str]] = field(default_factory=list)
    refusal: str = ""  # why the earlier splits cannot be kept

    def apply(self, survey: Survey) -> Survey:
        name = survey.recording.name
        if name in self.left_out:
            return survey.skipped(self.left_out[name])
        if name in self.first_copy:
            survey = replace(survey, near_duplicate_of=self.first_copy[name])
        if not any(splice.unit.group in self.group_of or splice.unit.group in self.pinned for splice in survey.splices):
            return survey
        units = {u: u._replace(group=self.group_of.get(u.group, u.group)) for u in {s.unit for s in survey.splices}}
        pinned = {unit.group: self.pinned[unit.group] for unit in units.values() if unit.group in self.pinned}
        return replace(
            survey,
            splices=tuple(splice._replace(unit=units[splice.unit]) for splice in survey.splices),
            joined=tuple((old.group, new.group) for old, new in units.items() if old.group in self.group_of),
            past=survey.past._replace(splits=survey.past.splits | pinned),
        )


def regroup(links: Collection[Link], moved: Collection[Claim], join: bool) -> Regrouping:
    """With `join` off, near-duplicates are only recorded."""
    members = [*(member for link in links for member in link), *(member for member, _ in moved)]
    pinned, left_out = {group: split for member in members for group, split in member.pinned}, {}
    for member, split in sorted(moved, key=lambda claim: (-SPLITS.index(claim[1]), claim[0])):
        if other := next((pinned[g] for g in member.groups if pinned.get(g, split) != split), None):
            if member.known:
                return Regrouping(
                    refusal=f"the groups have changed: {member.name} was in {split}, and now shares a group with "
                    f"recordings that were in {other}. Build into a new folder, without --from, to split afresh"
                )
            left_out[member.name] = f"would link splits: its audio was in {split}, and its group is in {other}"
        else:
            pinned.update(dict.fromkeys(member.groups, split))

    groups, copies, kept = _Sets(), _Sets(), []
    # Known recordings first: what they decided stands, and a new one gives way.
    for link in sorted(links, key=lambda link: (-link[0].known - link[1].known, link)):
        if any(member.name in left_out for member in link):
            continue
        if join and any(len(member.groups) > 1 for member in link):
            # Joining would put every time block in one split, and the blocks of two copies need not line up.
            keeper, copy = sorted(link, key=lambda member: (not member.known, -len(member.groups), member.name))
            left_out[copy.name] = f"near-duplicate: of {keeper.name}, and one of the two is split by time"
            continue
        roots = {groups.root(group) for member in link for group in member.groups}
        splits = sorted({pinned[root] for root in roots if root in pinned})
        if join and len(splits) > 1 and all(member.free for member in link):
            for member, other_member in (link, link[::-1]):
                if not member.known:
                    left_out[member.name] = (
                        f"would link splits: {' and '.join(splits)}, as a near-duplicate of {other_member.name}"
                    )
        elif join:
            root = groups.join(roots)
            if splits:
                pinned[root] = splits[0]
        if not any(member.name in left_out for member in link):
            copies.join(member.name for member in link)
            kept.append((link[0].name, link[1].name))
    first_copy = {name: first for name, first in copies.roots().items() if name != first}
    return Regrouping(groups.roots(), pinned, left_out, first_copy, sorted(kept))
