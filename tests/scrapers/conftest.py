from types import SimpleNamespace

import pytest

from hydrobeam.cli import main
from tests.scrapers.server import Server


@pytest.fixture
def server():
    yield (started := Server())
    started.close()


@pytest.fixture
def other_host():
    yield (started := Server())
    started.close()


@pytest.fixture
def out(tmp_path):
    return tmp_path / "scraped"


@pytest.fixture
def scrape(server, out, capsys, caplog):
    """Run the command against the loopback server."""

    def run(site, *options):
        task = [] if "--check" in options else ["--out", str(out)]
        caplog.clear()
        status = main(
            ["scrape", site, *task, "--base-url", server.url, "--delay", "0", "--verbose", *map(str, options)]
        )
        printed = capsys.readouterr()
        return SimpleNamespace(status=status, stdout=printed.out, messages=printed.err + caplog.text)

    return run
