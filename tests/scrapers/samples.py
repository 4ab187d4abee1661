"""Audio, archives and a small Watkins site for the tests."""

import csv
import io
import zipfile
import zlib

import numpy as np
import soundfile

ROOT = "/science/B/whalesounds/"
MIRROR_ZIP = "/download/watkins_202104/watkins.zip"
MIRROR_TABLE = "/download/wmmsdb/data/raw-source.csv"
SPECIES = {
    "BA2A": ("Sperm Whale", "Physeter macrocephalus/Physeter catodon", ["61001001", "61001002", "894050E1"]),
    "BE3C": ("Long-Finned Pilot Whale", "Globicephala melas", ["61001002", "75002001"]),
}
CUTS = ["61001001", "61001002", "75002001", "894050E1"]
LISTINGS = [
    ("61001001", "Physeter macrocephalus"),
    ("61001002", "Globicephala melas"),
    ("61001002", "Physeter macrocephalus"),
    ("75002001", "Globicephala melas"),
    ("894050E1", "Physeter macrocephalus"),
]


def sound(name, frames=2000, format="WAV"):
    file = io.BytesIO()
    samples = np.random.default_rng(zlib.crc32(name.encode())).uniform(-0.5, 0.5, frames)
    soundfile.write(file, samples, 16000, format=format)
    return file.getvalue()


def zipped(members, compression=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def listings(path):
    return [(row["path"].split("/")[1].split(".")[0], row["label"]) for row in table(path / "manifest.csv")]


def audio_path(cut):
    return f"{ROOT}WhaleSounds/{cut}.wav"


def fields(cut):
    sources = [f"{latin.split('/')[-1]}  {code}" for code, (_, latin, cuts) in SPECIES.items() if cut in cuts]
    return {
        "RN": cut,
        "GS": " | ".join([*sources, "Ship noise  X"]),
        "OD": "4-Jul-1961  X",
        "GC": "S10X  E020X",
        "NT": "=1+1",
    }


def record_page(values):
    rows = "".join(f"<tr><td>{code}:</td><td>{value}</td></tr>" for code, value in values.items())
    return f"<table><tr><td>A record</td></tr></table><table><tr><th>Field</th><th>Value</th></tr>{rows}</table>"


def menu(values):
    return (
        "<select><option value=''>Select</option>"
        + "".join(f'<option value="{v}">x</option>' for v in values)
        + "</select>"
    )


def list_page(links, heading=""):
    rows = "".join(
        f'<tr><td><audio><source src="{link}"></audio></td><td>Off Skye  X</td><td>Mar-1951  X</td>'
        f'<td><a href="{link}">Download</a></td></tr>'
        for link in links
    )
    header = "<tr><th>Sound</th><th>Location</th><th>Observation Date</th><th></th></tr>"
    return f"<h3>{heading}</h3><table>{header}{rows}</table>"


def watkins_site():
    best_of_menu = menu(f"https://whoicf2.whoi.edu{ROOT}bestOf.cfm?code={code}" for code in SPECIES)
    pages = {
        "index.cfm": best_of_menu,
        "fullCuts.cfm": menu(f"fullCuts.cfm?SP={code}&YR=-1" for code in SPECIES),
        "masterFiles.cfm": menu(f"{ROOT}masterFiles.cfm?MY=-1&SP={code}" for code in SPECIES),
    }
    for code, (name, latin, cuts) in SPECIES.items():
        heading = f"Best of {name} (<i>{latin}</i>) {len(cuts)} sound cut files"
        pages[f"bestOf.cfm?code={code}"] = best_of_menu + list_page(map(audio_path, cuts), heading)
        pages[f"fullCuts.cfm?SP={code}&YR=-1"] = menu(f"fullCuts.cfm?SP={code}&YR={cut[:2]}" for cut in cuts)
        pages[f"masterFiles.cfm?MY=-1&SP={code}"] = list_page(sorted({f"tapes/{cut[:5]}.zip" for cut in cuts}))
        for cut in cuts:
            of_year = [audio_path(other) for other in cuts if other[:2] == cut[:2]]
            pages[f"fullCuts.cfm?SP={code}&YR={cut[:2]}"] = list_page(of_year)
            pages[f"metaData.cfm?RN={cut}"] = record_page(fields(cut))
            pages[f"WhaleSounds/{cut}.wav"] = sound(cut)
            pages[f"tapes/{cut[:5]}.zip"] = zipped({f"../../{cut[:5]}.wav": sound(cut[:5]), "notes.txt": "x"})
    return {ROOT + address: content for address, content in pages.items()}


def watkins_mirrors():
    members = {f"{name.replace(' ', '_')}/{cut}.wav": sound(cut) for name, _, cuts in SPECIES.values() for cut in cuts}
    rows = ["RN,GS,OD,GC,NT", *(",".join(fields(cut).values()) for cut in CUTS)]
    return {
        MIRROR_ZIP: zipped({"annotations.csv": "path,species", **members}),
        MIRROR_TABLE: "\n".join(rows).encode(),
        **{f"/download/wmmsdb/{cut}.flac": sound(cut, format="FLAC") for cut in CUTS},
    }
