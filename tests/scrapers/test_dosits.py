import pytest
from bs4 import BeautifulSoup

from hydrobeam.taxonomy import tree
from scrapers.dosits.pages import read_page
from tests.scrapers.samples import sound, table
from tests.scrapers.server import Reply

ROOT = "/galleries/audio-gallery/"
FREE = "Sound ©{}. Released under Creative Commons License, non-commercial attribution."
VIDEO = '<div id="vimeography-gallery-30"></div>'


def player(name):
    return f'<audio controls><source src="/wp-content/uploads/{name}"></audio>'


def page(heading, content, links=()):
    menu = "".join(f'<a href="{link}">more</a>' for link in links)
    return (
        f"<html><head><title>{heading} - DOSITS</title></head><body><h1>Discovery of Sound in the Sea</h1>"
        f"<nav>{menu}</nav><main><h2>{heading}</h2>{content}</main><footer>© A university</footer></body></html>"
    )


ENTRIES = {
    "marine-mammals/toothed-whales/sperm-whale/": page(
        "Sperm Whale Sounds (<em>Physeter catodon</em>)",
        f"{player('2016/a.mp3')}<p>Clicks. {FREE.format('Léa Marin')}</p>{player('2017/a.mp3')}<p>Courtesy of Navy.</p>"
        '<h3>Description</h3><a href="photo-1/"><img src="a.jpg"></a><p>Photo ©Someone. CC BY 4.0</p>',
    ),
    "marine-mammals/toothed-whales/beluga-whale-white-whale/": page("Beluga Whale Sounds", VIDEO),
    "fishes/john-dory/": page("John Dory Sounds (Zeus faber)", player("dory.mp3") + FREE.format("A lab")),
    "anthropogenic-sounds/wind-turbines/": page("Wind Turbine Sounds", player("turbine.mp3") + FREE.format("A firm")),
}
TAKEN = [("Physeter macrocephalus", "Léa Marin"), ("Fish: Zeus faber", "A lab"), ("Wind turbine", "A firm")]


@pytest.fixture(autouse=True)
def _gallery(server, other_host):
    tops = ["marine-mammals", f"http://dosits.org{ROOT}fishes/", "anthropogenic-sounds/"]
    others = ["../technology-gallery/", f"{other_host.url}{ROOT}x/", "feed/", "http://[bad"]
    pages = {
        "": page("Audio Gallery", "", tops + others),
        "marine-mammals/": page("Marine Mammals", "", ["toothed-whales/"]),
        "marine-mammals/toothed-whales/": page(
            "Toothed Whales", "", ["sperm-whale/?vimeography_video=1", "sperm-whale#top", "beluga-whale-white-whale/"]
        ),
        "fishes/": page("Fishes", "", ["john-dory/", "gone/"]),
        "anthropogenic-sounds/": page("Anthropogenic Sounds", "", ["wind-turbines/"]),
    }
    server.routes |= {ROOT + path: html for path, html in (pages | ENTRIES).items()}
    for name in ("2016/a.mp3", "2017/a.mp3", "dory.mp3", "turbine.mp3"):
        server.routes[f"/wp-content/uploads/{name}"] = sound(name, format="MP3")


def taken(out):
    return [(row["label"], row["credit"]) for row in table(out / "manifest.csv")]


def test_only_creative_commons_sounds_are_fetched(server, other_host, scrape, out):
    assert (scrape("dosits").status, taken(out)) == (0, TAKEN)
    rest = {row["status"]: row for row in table(out / "metadata.csv") if not row["path"]}
    assert rest["video only"]["source_url"].endswith("/beluga-whale-white-whale/")
    assert rest["video only"]["category"] == "marine-mammals/toothed-whales"
    assert rest["no Creative Commons licence (see --any-licence)"]["credit"] == "Navy"
    assert len(server.asked("sperm-whale")) == 1
    assert server.asked("2017") == server.asked("technology") == server.asked("feed") == other_host.requests == []
    assert [tree.find(label).at("coarse").label for label, _ in taken(out)] == ["Whales", "Fish", "Anthropogenic"]


def test_any_licence_adds_the_rest(server, scrape, out):
    scrape("dosits")
    assert scrape("dosits", "--any-licence").status == 0
    assert (
        len({(out / row["path"]).read_bytes() for row in table(out / "manifest.csv")}) == len(server.asked(".mp3")) == 4
    )


def test_audio_on_another_host_is_only_listed(server, other_host, scrape, out):
    path = f"{ROOT}fishes/john-dory/"
    server.routes[path] = server.routes[path].replace("/wp-content", other_host.url)
    assert (scrape("dosits").status, other_host.requests) == (0, [])
    assert "on another host" in [row["status"] for row in table(out / "metadata.csv")]


@pytest.mark.parametrize("routes", [{ROOT: Reply(status=403)}, {"/robots.txt": b"User-agent: *\nDisallow: /"}])
def test_a_refusal_points_to_saved_pages(server, scrape, routes):
    server.routes |= routes
    run = scrape("dosits")
    assert (run.status, len(server.requests) <= 2) == (1, True)
    assert "--from-saved" in run.messages


@pytest.mark.parametrize("paths", [[""], ENTRIES])
def test_a_changed_layout_is_an_error(server, scrape, paths):
    server.routes |= {ROOT + path: "<div id=app></div>" for path in paths}
    run = scrape("dosits")
    assert run.status == 1
    assert "layout may have changed" in run.messages


def test_check(scrape):
    run = scrape("dosits", "--check")
    assert run.status == 0
    assert "'Léa Marin', 'CC BY-NC'" in run.stdout


def test_saved_pages(server, scrape, out, tmp_path):
    saved = tmp_path / "saved"
    (saved / "Sperm Whale_files").mkdir(parents=True)
    for name, (path, html) in zip(["Sperm Whale", "Beluga", "Dory", "Turbine"], ENTRIES.items(), strict=True):
        html = html.replace("/wp-content/uploads/2016", "./Sperm%20Whale_files").replace("2017/a", "2017/b")
        html = html.replace("/wp-content/uploads/turbine", "../outside")
        (saved / f"{name}.html").write_text(
            f"<!-- saved from url=(0070)https://dosits.org{ROOT}{path} -->{html}", "utf-8"
        )
    for name in ("Sperm Whale_files/a.mp3", "dory.mp3", "stray.mp3", "../outside.mp3"):
        (saved / name).write_bytes(sound(name, format="MP3"))
    run = scrape("dosits", "--from-saved", saved)
    assert (run.status, taken(out), server.requests) == (0, TAKEN[:2], [])
    assert "stray.mp3" in run.messages
    assert table(out / "manifest.csv")[1]["source_url"] == f"https://dosits.org{ROOT}fishes/john-dory/"
    assert scrape("dosits", "--from-saved", saved / "Sperm Whale_files").status == 2


A, B, NONE = ("A", "CC BY-NC"), ("B", "CC BY-NC"), ("", "")
ONE, TWO, BY_A, BY_B = player("1.mp3"), player("2.mp3"), f"<p>{FREE.format('A')}</p>", f"<p>{FREE.format('B')}</p>"


@pytest.mark.parametrize(
    ("content", "credits"),
    [
        (ONE + BY_A + TWO + BY_B, [A, B]),
        (BY_A + ONE + BY_B + TWO, [A, B]),
        (ONE + TWO + BY_B, [NONE, B]),
        (f"<div>{ONE}</div><div>{BY_B}{TWO}</div>", [NONE, B]),
        (BY_A + ONE + BY_B, [NONE]),
        (ONE + VIDEO + BY_A, [NONE]),
        (f'{ONE}<a href="/wp-content/uploads/1.wav">WAV</a>{BY_A}', [A]),
        (
            f"{ONE}<p>Sound ©A.<br>Released under <b>Creative Commons</b> License,<br>non-commercial attribution</p>",
            [A],
        ),
        (
            "<p>Sound credit: A.</p>"
            f"<p>Sound file released under Creative Commons license, NonCommercial-NoDerivs</p>{ONE}",
            [("A", "CC BY-NC-ND")],
        ),
        (
            f'{ONE}<p>Sound ©A. <a href="https://creativecommons.org/licenses/by-sa/4.0/">Licence</a></p>',
            [("A", "CC BY-SA 4.0")],
        ),
        (f"{ONE}<p>Sound ©A. Photo ©B. Released under Creative Commons License, attribution</p>", [("A", "")]),
        (f"{ONE}<p>Photo courtesy of B, CC BY 4.0. Sound courtesy of A.</p>", [("A", "")]),
        (f"{ONE}<p>Sound ©A. Not released under a Creative Commons licence.</p>", [("A", "")]),
        (f"{ONE}<p>Courtesy of A.</p>", [("A", "")]),
        (f"{ONE}<img src=x><p>Courtesy of B. Released under Creative Commons License</p>", [NONE]),
        (f"{ONE}<figure><figcaption>Courtesy of B. CC BY</figcaption><img src=x></figure>", [NONE]),
        (f"{ONE}<!-- {FREE} --><script>'{FREE}'</script><p>Image courtesy of B.</p>", [NONE]),
    ],
)
def test_whose_credit(content, credits):
    read = read_page(BeautifulSoup(page("Rain Sounds", content), "html.parser"), "", ("other-natural-sounds", "rain"))
    assert [tuple(sound.credit) for sound in read.sounds] == credits


@pytest.mark.parametrize(
    ("path", "heading", "label"),
    [
        (
            "marine-invertebrates/snapping-shrimp",
            "Snapping Shrimp Sounds (Alpheus heterochaelis)",
            "Alpheus heterochaelis",
        ),
        ("marine-invertebrates/spiny-lobster", "Spiny Lobster Sounds (Palinurus sp.)", "Palinurus spp."),
        ("marine-mammals/toothed-whales/x", "Sand Dolphin Sounds (Stenella arenae)", "Stenella spp.: Stenella arenae"),
        ("anthropogenic-sounds/bubble-curtain", "Bubble Curtain Sounds", "Bubble curtain"),
        ("anthropogenic-sounds/anchor-chain", "Anchor Chain Sounds", "Anthropogenic: Anchor Chain"),
    ],
)
def test_labels(path, heading, label):
    read = read_page(BeautifulSoup(page(heading, VIDEO), "html.parser"), "", tuple(path.split("/")))
    assert read.label == tree.find(label).label == label
