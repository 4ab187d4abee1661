import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.reports.pages import AWKWARD, page_of

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=[*OFFLINE, "--disable-gpu", "--no-first-run"])


@pytest.mark.parametrize("kind", ["dataset", "model", "preview"])
def test_a_page_works_offline_wide_and_narrow(browser, request, dataset, tmp_path, kind):
    out = tmp_path / "page.html"
    if kind == "preview":
        page_of("preview", shutil.copy(dataset.parent / "audio/=1+1/0.wav", tmp_path / f"{AWKWARD[0]}.wav"), out)
    else:
        page_of("report", request.getfixturevalue(kind), out)
    page, events = browser.new_page(offline=True), []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda happening: events.append(happening))
    page.on("request", lambda sent: sent.url.startswith(("data:", out.as_uri())) or events.append(sent.url))
    page.goto(out.as_uri())

    assert AWKWARD[0] in page.inner_text("body")
    assert page.evaluate("document.scripts.length") == 1
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == width

    page.select_option("#speed", "4")
    page.click("button.plot")
    audio = "document.querySelector('audio')"
    page.locator("button.plot").first.and_(page.locator("[aria-pressed=false]")).wait_for()
    assert page.evaluate(f"[{audio}.ended, {audio}.playbackRate, {audio}.error]") == [True, 4, None]
    assert events == []
