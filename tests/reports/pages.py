"""Make a page as a user does, and take it apart."""

import base64
import io

import numpy as np
import soundfile
from bs4 import BeautifulSoup
from PIL import Image

from hydrobeam.cli import main

AWKWARD = ["<script>alert(1)<", "=1+1", "$\\oops$ 鯨 & 'x'"]


def page_of(command, subject, out, *options):
    assert main([command, str(subject), "--out", str(out), *map(str, options)]) == 0
    return BeautifulSoup(out.read_text(encoding="utf-8"), "html.parser")


def embedded(tag):
    return io.BytesIO(base64.b64decode(tag["src"].split(",")[1]))


def seen_hz(tile):
    """The frequency of the brightest row, as a reader would take it from the axis."""
    rows = np.asarray(Image.open(embedded(tile.img)), float).mean(axis=1)[::-1]
    ticks = tile.select(".hz")
    positions = [float(tick["style"].split()[1][:-1]) / 100 for tick in ticks]
    hz = [float(tick.text.split()[0]) * (1000 if "kHz" in tick.text else 1) for tick in ticks]
    return np.interp((rows.argmax() + 0.5) / len(rows), positions, hz)


def heard_hz(tile):
    samples, rate = soundfile.read(embedded(tile.audio))
    return np.abs(np.fft.rfft(samples)).argmax() * rate / len(samples)


def table_after(page, heading):
    rows = page.find(id=heading).find_next("table").select("tbody tr")
    return [[" ".join(cell.text.split()) for cell in row.find_all(["th", "td"])] for row in rows]
