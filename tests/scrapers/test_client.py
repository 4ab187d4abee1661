from types import SimpleNamespace

import pytest

from scrapers import client as client_module
from scrapers import download as download_module
from scrapers.audio_types import suffix_for
from scrapers.client import Client
from scrapers.download import download
from scrapers.errors import DisallowedError, FetchError, RefusedError, UnavailableError
from tests.scrapers.samples import sound
from tests.scrapers.server import Reply, redirect

LONG = sound("long", 200_000)


@pytest.fixture
def clock(monkeypatch):
    """Time that passes only by sleeping."""
    fake = SimpleNamespace(now=0.0)
    fake.monotonic = lambda: fake.now
    fake.sleep = lambda seconds: setattr(fake, "now", fake.now + seconds)
    monkeypatch.setattr(client_module, "time", fake)
    monkeypatch.setattr("tenacity.nap.time", fake)
    return fake


@pytest.fixture
def client(server, clock):
    server.routes["/page"] = "<p>hello</p>"
    return Client([server.url], 1)


def test_it_names_itself_and_keeps_a_second_between_requests(server, client, clock):
    client.page(f"{server.url}/page")
    client.page(f"{server.url}/page")
    assert [request["path"] for request in server.requests] == ["/robots.txt", "/page", "/page"]
    assert clock.now == 2
    assert all(request["User-Agent"].startswith("hydrobeam/") for request in server.requests)


def test_robots_rules_and_crawl_delay(server, client, clock):
    server.routes |= {
        "/robots.txt": b"User-agent: hydrobeam\nDisallow: /*.wav$\nCrawl-delay: 7",
        "/hop": redirect("/a.wav"),
    }
    with pytest.raises(DisallowedError):
        client.page(f"{server.url}/hop")
    assert clock.now == 7
    assert not server.asked(".wav")


def test_nothing_is_fetched_while_robots_txt_fails(server, client, clock):
    server.routes["/robots.txt"] = Reply(status=500)
    with pytest.raises(UnavailableError):
        client.page(f"{server.url}/page")
    assert not server.asked("/page")
    assert clock.now == 2 + 4 + 8


def test_retry_after_is_waited_out(server, client, clock):
    server.routes["/page"] = [Reply(status=429, headers={"Retry-After": "120"}), "<p>hello</p>"]
    assert client.page(f"{server.url}/page").soup.p.string == "hello"
    assert clock.now == 121


@pytest.mark.parametrize(
    ("reply", "error", "requests"),
    [
        (Reply(status=403), RefusedError, 1),
        (Reply(status=429), RefusedError, 4),
        (Reply(status=503, headers={"Retry-After": "soon"}), UnavailableError, 4),
        (Reply(status=503, headers={"Retry-After": "86400"}), UnavailableError, 1),
        (redirect("/page"), UnavailableError, 6),
        (redirect("http://[broken"), UnavailableError, 1),
        (Reply(headers={"Content-Length": str(10**12)}), FetchError, 1),
    ],
)
def test_giving_up(server, client, reply, error, requests):
    server.routes["/page"] = reply
    with pytest.raises(error):
        client.page(f"{server.url}/page")
    assert len(server.asked("/page")) == requests


def test_a_silent_server_times_out(server, client, monkeypatch):
    monkeypatch.setattr(client_module, "TIMEOUT_SECONDS", (5, 0.2))
    server.routes["/page"] = [Reply(b"<p>late</p>", cut_after=2, hang=True), "<p>hello</p>"]
    assert client.page(f"{server.url}/page").soup.p.string == "hello"


def test_another_host_is_never_asked(server, other_host, client):
    disguised = f"{server.url}@{other_host.url.removeprefix('http://')}/x"
    server.routes |= {"/hop": redirect(f"{other_host.url}/x"), "/hop2": redirect(disguised)}
    for url in (f"{server.url}/hop", f"{server.url}/hop2", other_host.url, disguised):
        with pytest.raises(FetchError):
            client.page(url)
    assert other_host.requests == []


def test_a_known_redirect_is_followed(server, other_host):
    server.routes["/hop"], other_host.routes["/x"] = redirect(f"{other_host.url}/x"), "<p>there</p>"
    assert Client([server.url, other_host.url], 0).page(f"{server.url}/hop").soup.p.string == "there"
    assert other_host.asked("robots.txt")


def test_a_redirect_in_utf8_is_followed(server, client):
    server.routes |= {"/hop": redirect("/béluga".encode().decode("latin-1")), "/b%C3%A9luga": "<p>there</p>"}
    assert client.page(f"{server.url}/hop").soup.p.string == "there"


def test_host_patterns():
    client = Client(["https://*.example.test"], 1)
    assert client.allows("https://store1.us.example.test/a")
    for url in ("http://a.example.test/", "https://a.example.test.other.test/", "https://other.test/.example.test"):
        assert not client.allows(url)


@pytest.mark.parametrize(
    ("first", "ranges", "resumes"),
    [
        (Reply(LONG, cut_after=150_000), True, True),
        (Reply(LONG, cut_after=150_000), False, True),
        (Reply(sound("older", 200_000), cut_after=150_000), True, True),
        (Reply(LONG, cut_after=150_000, states_length=False), True, False),
    ],
    ids=["resumed", "no ranges", "changed meanwhile", "no stated length"],
)
def test_a_cut_download_ends_whole(server, client, tmp_path, first, ranges, resumes):
    server.routes["/a.wav"], server.ranges = [first, LONG], ranges
    download(client, f"{server.url}/a.wav", tmp_path / "a.part")
    assert (tmp_path / "a.part").read_bytes() == LONG
    assert ("Range" in server.requests[-1]) == resumes


def test_a_download_of_no_stated_length_is_capped(server, client, tmp_path, monkeypatch):
    monkeypatch.setattr(download_module, "MAX_FILE_BYTES", 100_000)
    server.routes["/a.wav"] = Reply(LONG, states_length=False)
    with pytest.raises(FetchError, match="over the limit"):
        download(client, f"{server.url}/a.wav", tmp_path / "a.part")


@pytest.mark.parametrize("format", ["WAV", "FLAC", "AIFF", "AU", "OGG", "MP3"])
def test_audio_is_known_by_its_first_bytes(format):
    assert suffix_for(sound("a", format=format)) == f".{format.lower()}"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_page_is_not_audio(encoding):
    assert suffix_for("<!DOCTYPE html><html>".encode(encoding)) is None
