"""Finding each sound's credit and licence in running text, among look-alikes for photographs.

Where the text leaves a doubt, a sound gets no licence.
"""

import bisect
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bs4 import Tag
from bs4.element import NavigableString

_INLINE = {"a", "abbr", "b", "cite", "em", "font", "i", "small", "span", "strong", "sub", "sup", "u"}
_GIVEN_BY = r"(?:©|\(c\)|copyright(?: ©)?|credits?\b|courtesy(?: of)?|(?:provided|recorded) by)"
_RELEASED = r"(?:is |are )?(?:released|licen[sc]ed) under"
_SOUND = r"(?:sound|audio|recording)s?(?: (?:file|clip|recording)s?)?"
_NOT_SOUND = r"(?:photo(?:graph)?|image|picture|video|spectrogram|figure|illustration|drawing|map|text)s?"
_STATEMENT = re.compile(
    rf"(?P<sound>\b{_SOUND}:? ?(?:{_GIVEN_BY}|(?={_RELEASED})))"
    rf"|\b{_NOT_SOUND}(?::| ?(?:{_GIVEN_BY}|by\b|{_RELEASED}))"
    r"|(?P<bare>\bcourtesy of)",
    re.IGNORECASE,
)
_LICENCE_START = re.compile(
    r"(?:\b(?:sound|audio) (?:file )?)?(?:\b(?:is|not) )*\b(?:released|licen[sc]ed|used) under|creative ?commons"
    r"|\bCC[ -]?(?:BY|0)\b|all rights reserved",
    re.IGNORECASE,
)
_CONDITIONS = {"NC": r"non-? ?commercial|\bnc\b", "ND": r"no[- ]?deriv|\bnd\b", "SA": r"share[- ]?alike|\bsa\b"}


class Credit(NamedTuple):
    holder: str = ""
    licence: str = ""  # a Creative Commons licence, or empty


class _Block(NamedTuple):
    """A run of text with no picture, player or paragraph break in it."""

    tag: Tag
    position: int
    text: str
    follows_player: bool  # with no picture or heading in between


def credits_of(content: Tag, players: Sequence[Tag]) -> list[Credit]:
    """A credit for each player. A credit is for one of the players in the smallest element that has both."""
    positions = {id(node): position for position, node in enumerate(content.descendants)}
    inside: dict[int, list[int]] = {}
    for index, player in enumerate(players):
        for parent in player.parents:
            inside.setdefault(id(parent), []).append(index)
    by_container: dict[int, list[tuple[int, Credit]]] = {}
    for block, credit in _statements(list(_blocks(content, players))):
        if container := next((id(tag) for tag in (block.tag, *block.tag.parents) if id(tag) in inside), None):
            by_container.setdefault(container, []).append((block.position, credit))
    found: dict[int, Credit] = {}
    for container in sorted(by_container, key=lambda container: len(inside[container])):
        starts = [positions[id(players[index])] for index in inside[container]]
        for index, paired in zip(inside[container], _pair(starts, by_container[container]), strict=True):
            if paired:
                found.setdefault(index, paired)
    return [found.get(index, Credit()) for index in range(len(players))]


def _pair(players: list[int], credits: list[tuple[int, Credit]]) -> list[Credit | None]:
    """Credits follow their players, unless one comes before the first player and none after the last."""
    gaps: list[list[Credit]] = [[] for _ in range(len(players) + 1)]
    for position, credit in credits:
        gaps[bisect.bisect(players, position)].append(credit)
    if gaps[0] and gaps[-1]:
        same = {credit for _, credit in credits}
        return [credits[0][1] if len(same) == 1 else None] * len(players)
    if gaps[0]:
        return [gap[-1] if gap else None for gap in gaps[:-1]]
    return [gap[0] if gap else None for gap in gaps[1:]]


def _blocks(content: Tag, players: Sequence[Tag]) -> Iterator[_Block]:
    player_ids = set(map(id, players))
    block, follows_player = None, False
    for position, node in enumerate(content.descendants):
        if isinstance(node, Tag):
            if id(node) in player_ids or re.fullmatch(r"img|h\d", node.name):
                yield from [block] if block else []
                block, follows_player = None, id(node) in player_ids
            text = " " if node.name == "br" else ""
            if node.name == "a" and "creativecommons.org/" in str(node.get("href")):
                text = f" {node['href']} "
        else:
            text = str(node) if type(node) is NavigableString else ""  # not comments or scripts
        if not text or (text.isspace() and not block):
            continue
        tag = next((parent for parent in node.parents if parent.name not in _INLINE), content)
        if block and block.tag is tag:
            block = block._replace(text=block.text + text)
        elif not text.isspace():
            yield from [block] if block else []
            block = _Block(tag, position, text, follows_player)
    yield from [block] if block else []


def _statements(blocks: list[_Block]) -> Iterator[tuple[_Block, Credit]]:
    joined: list[_Block] = []
    for block in blocks:
        # A licence may stand in a paragraph of its own, straight after the credit.
        if joined and _continues(joined[-1], block):
            joined[-1] = joined[-1]._replace(text=f"{joined[-1].text} {block.text}")
        else:
            joined.append(block)
    for block in joined:
        text = " ".join(block.text.split())
        matches = list(_STATEMENT.finditer(text))
        # "Sound file released under" goes on with the sound's credit before it.
        starts = [
            match
            for before, match in zip([None, *matches], matches, strict=False)
            if not (before and before["sound"] and match["sound"] and _LICENCE_START.match(text, match.start()))
        ]
        for match, end in zip(starts, [*(match.start() for match in starts[1:]), len(text)], strict=False):
            if match["sound"] or (match["bare"] and block.follows_player and not _is_caption(block, text)):
                yield block, _credit(text[match.end() : end])


def _continues(block: _Block, following: _Block) -> bool:
    adjacent = following.tag is block.tag.find_next_sibling() and not following.tag.find(["img", "audio"])
    return bool(adjacent and _STATEMENT.search(block.text) and _LICENCE_START.match(following.text.strip()))


def _is_caption(block: _Block, text: str) -> bool:
    neighbours = (block.tag, block.tag.find_next_sibling(), block.tag.find_parent("figure"))
    beside_picture = any(isinstance(tag, Tag) and (tag.name == "img" or tag.img) for tag in neighbours)
    return beside_picture or re.search(r"\b(photo|image|picture)", text, re.IGNORECASE) is not None


def _credit(statement: str) -> Credit:
    start = _LICENCE_START.search(statement)
    holder, terms = (statement[: start.start()], statement[start.start() :]) if start else (statement, "")
    holder = re.sub(r"https?://(www\.)?$", "", holder)
    return Credit(holder.strip(" :.,;()©")[:300], _licence(terms.lower()))


def _licence(terms: str) -> str:
    if not re.search(r"creative ?commons|\bcc[ -]?(by|0)\b", terms) or re.match(r"[^.]*?\bnot\b[^.]*creative", terms):
        return ""
    if re.search(r"\bcc[ -]?0\b|publicdomain/zero", terms):
        return "CC0"
    conditions = [code for code, words in _CONDITIONS.items() if re.search(words, terms)]
    if not conditions and not re.search(r"attribution|cc[ -]?by\b|licenses/by/", terms):
        return "Creative Commons"
    version = re.search(r"\b[1-4]\.[05]\b", terms)
    return "-".join(["CC BY", *conditions]) + (f" {version[0]}" if version else "")
