"""The page about a dataset."""

import posixpath

from hydrobeam.dataset.card import method
from hydrobeam.dataset.info import read_info
from hydrobeam.dataset.ledger import LEDGER_FILE
from hydrobeam.errors import InputError
from hydrobeam.reports.accounting import class_counts, credits_of, fate_of, fates
from hydrobeam.reports.audit import Finding, audit
from hydrobeam.reports.gallery import Gallery
from hydrobeam.reports.page import render
from hydrobeam.reports.sampling import Shards
from hydrobeam.reports.saved import read_ledger
from hydrobeam.reports.sources import Listening


def dataset_report(folder: str, listening: Listening) -> tuple[bytes, list[Finding]]:
    info, rows = read_info(folder), read_ledger(folder)
    if len(rows) != (found := info.recordings["found"]):
        raise InputError(f"{folder}/{LEDGER_FILE} has {len(rows):,} rows, but the build found {found:,} recordings")
    gallery = Gallery(Shards(folder, info), rows, listening)
    noisy_recording, noise_tiles = gallery.under_noise()
    class_tiles = gallery.by_class()
    findings = audit(info, rows, gallery.shards.faults)
    # Capped recordings can run to thousands, and would hide the few that need attention.
    troubled = sorted(
        (row for row in rows if row.reason or row.warnings), key=lambda row: fate_of(row) in ("capped", "dropped")
    )
    page = render(
        "dataset.html",
        name=posixpath.basename(folder),
        info=info,
        method=list(method(info.config)),
        findings=findings,
        fates=fates(rows),
        troubled=troubled,
        classes=class_counts(info, rows),
        credits=credits_of(row for row in rows if row.status == "used"),
        listening=listening,
        tiles=gallery.tiles,
        class_tiles=class_tiles,
        noisy_recording=noisy_recording,
        noise_tiles=noise_tiles,
    )
    return page, findings
