"""Reading a gallery page. Its markup is unknown, so this rests on standard tags, links and visible text."""

import posixpath
import re
from difflib import SequenceMatcher
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup, Tag

from hydrobeam.taxonomy import tree
from scrapers.audio_types import SUFFIXES
from scrapers.dosits.credits import Credit, credits_of
from scrapers.links import Site, text_of

SITE = Site(("https://dosits.org/galleries/audio-gallery/",))

_VIDEO = "video, iframe[src*=vimeo], iframe[data-src*=vimeo], iframe[src*=youtu], div[id^=vimeography-gallery]"
_HEADING = re.compile(r"(?P<name>.+?)(?P<sounds> Sounds?)?(?: ?\((?P<latin>[A-Z][a-z]+ [a-z][a-z. ]+)\))?(?: Sounds?)?")


class Sound(NamedTuple):
    links: list[str]  # one sound in several formats, the best first
    credit: Credit


class GalleryPage(NamedTuple):
    url: str
    categories: tuple[str, ...]  # the slugs above it
    name: str
    scientific_name: str
    sounds: list[Sound]
    has_video: bool

    @property
    def has_media(self) -> bool:
        return bool(self.sounds) or self.has_video

    @property
    def label(self) -> str:
        """The taxonomy's label, or one that the taxonomy places under the page's category."""
        branch = next(filter(None, map(tree.find, reversed(self.categories))), None)
        # Never the common name where there is a scientific one: "spiny lobster" is several species.
        name = " ".join(self.scientific_name.split()[:2]) or self.name
        taxon = tree.find(name)
        if taxon and (not branch or taxon.lineage[0] == branch.lineage[0]):
            return taxon.label
        if self.scientific_name:
            branch = tree.find(name.split()[0]) or branch
        return tree.own_label(branch, name) if branch else name


def read_page(soup: BeautifulSoup, url: str, slugs: tuple[str, ...]) -> GalleryPage:
    """`slugs` is the page's path below the gallery's root. This strips the page of its menus and footer."""
    title = re.split(r" [|\u2013\u2014-] ", text_of(soup.title))[0] if soup.title else ""
    for tag in soup.select("head, nav, aside, [role=navigation], [role=contentinfo], footer:not(article footer)"):
        tag.extract()
    name, scientific_name = _names(soup, title, slugs[-1] if slugs else "")
    players = _players(soup)
    videos = soup.select(_VIDEO)
    links_of = {id(tag): links for tag, links in players}
    # A video's credit must not go to the sound beside it.
    video_ids = set(map(id, videos))
    in_order = [tag for tag in soup.find_all() if id(tag) in links_of or id(tag) in video_ids]
    credited = zip(in_order, credits_of(soup, in_order), strict=True)
    sounds = [Sound(links_of[id(tag)], credit) for tag, credit in credited if id(tag) in links_of]
    return GalleryPage(url, slugs[:-1], name, scientific_name, sounds, bool(videos))


def is_category(page: GalleryPage, depth: int, has_pages_below: bool) -> bool:
    """An entry can have pages below it too: WordPress gives one to each picture."""
    if depth < 2:
        return depth == 0 or has_pages_below or not page.has_media
    taxon = tree.find(page.name)
    names_a_branch = taxon is not None and taxon.level in ("coarse", "category")
    return names_a_branch or (has_pages_below and not (page.has_media or page.scientific_name))


def link_path(link: str) -> str:
    return unquote(urlsplit(SITE.resolve("", link)).path)


def _names(soup: BeautifulSoup, title: str, slug: str) -> tuple[str, str]:
    """From the heading `{Name} Sounds ({scientific name})`. Of the site's other headings, few resemble the slug."""

    def likeness(match: re.Match[str]) -> float:
        return SequenceMatcher(None, tree.name_key(match["name"]), tree.name_key(slug)).ratio()

    texts = [*map(text_of, soup.select("h1, h2, h3, h4")), title]
    matches = [match for text in texts if len(text) < 200 and (match := _HEADING.fullmatch(text))]
    if not matches:
        return slug.replace("-", " "), ""
    latin = max((match for match in matches if match["latin"] and match["sounds"]), key=likeness, default=None)
    best = max(matches, key=likeness)
    latin = latin or best
    return best["name"], latin["latin"] or ""


def _players(soup: BeautifulSoup) -> list[tuple[Tag, list[str]]]:
    """Each sound's first tag and all its links. The sources of one player, and files of one name, are one sound."""
    players: list[tuple[Tag, list[str]]] = []
    known: dict[object, list[str]] = {}
    for tag in soup.select("audio[src], source[src], a[href]"):
        link = str(tag.get("src") or tag.get("href")).strip()
        player = tag if tag.name == "audio" else tag.find_parent("audio")
        stem, suffix = posixpath.splitext(link_path(link))
        if suffix.lower() not in SUFFIXES and not (player and tag.name != "a" and link):
            continue
        keys = [stem if suffix.lower() in SUFFIXES else link, id(player or tag)]
        links = next((known[key] for key in keys if key in known), None)
        if links is None:
            players.append((player or tag, links := []))
        links.append(link)
        known.update(dict.fromkeys(keys, links))
    return [(tag, sorted(dict.fromkeys(links), key=_format_rank)) for tag, links in players]


def _format_rank(link: str) -> int:
    suffix = posixpath.splitext(link_path(link))[1].lower()
    return SUFFIXES.index(suffix) if suffix in SUFFIXES else len(SUFFIXES)
