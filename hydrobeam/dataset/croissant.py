"""croissant.json: the dataset in Croissant 1.0, the metadata format of dataset catalogues."""

import json
from typing import Any

from hydrobeam.dataset.info import FORMAT_VERSION, DatasetInfo
from hydrobeam.dataset.ledger import LEDGER_FILE, Totals
from hydrobeam.dataset.record import FIELDS, Kind
from hydrobeam.dataset.tfds_files import NAME

CROISSANT_FILE = "croissant.json"
TFRECORD_TYPE = "application/x-tfrecord"

_TERMS = (
    *("citeAs", "column", "equivalentProperty", "extract", "field", "fileObject", "fileProperty", "fileSet", "format"),
    *("includes", "isLiveDataset", "jsonPath", "key", "md5", "parentField", "path", "recordSet", "references"),
    *("regex", "repeated", "replace", "samplingRate", "separator", "source", "subField", "transform"),
)
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    **{term: f"cr:{term}" for term in _TERMS},
}
_KIND_TYPES: dict[Kind, str] = {
    "spectrogram": "sc:Float",
    "class": "sc:Integer",
    "classes": "sc:Integer",
    "text": "sc:Text",
    "integer": "sc:Integer",
    "float": "sc:Float",
}
_LEDGER_TYPES = {
    **dict.fromkeys(("path", "status", "reason", "label", "group", "split"), "sc:Text"),
    "examples": "sc:Integer",
    "seconds": "sc:Float",
    "sample_rate": "sc:Integer",
    **dict.fromkeys(("licence", "credit", "source_url"), "sc:Text"),
}


def _node(kind: str, name: str, **content: Any) -> dict[str, Any]:
    return {"@type": f"cr:{kind}", "@id": name, "name": name, **content}


def _column(record_set: str, name: str, data_type: str, file_set: str) -> dict[str, Any]:
    source = {"fileSet": {"@id": file_set}, "extract": {"column": name}}
    return _node("Field", f"{record_set}/{name}", dataType=data_type, source=source)


def _examples(info: DatasetInfo) -> dict[str, Any]:
    particular: dict[str, dict[str, Any]] = {
        "spectrogram": {
            "repeated": True,
            "description": f"Little-endian float16 bytes. Bands, frames and channels: {info.config.shape}.",
        },
        "class": {"references": {"field": {"@id": "classes/number"}}},
        "classes": {"repeated": True},
    }
    fields = [
        _column("examples", name, _KIND_TYPES[kind], "shards") | particular.get(kind, {})
        for name, kind in FIELDS.items()
    ]
    return _node("RecordSet", "examples", description="One tf.train.Example for each spectrogram.", field=fields)


def _classes(info: DatasetInfo) -> dict[str, Any]:
    return _node(
        "RecordSet",
        "classes",
        key={"@id": "classes/number"},
        field=[
            _node("Field", "classes/number", dataType="sc:Integer"),
            _node("Field", "classes/name", dataType="sc:Text"),
        ],
        data=[{"classes/number": number, "classes/name": name} for number, name in enumerate(info.classes)],
    )


def croissant(info: DatasetInfo, totals: Totals, description: str) -> str:
    shards = [
        _node(
            "FileObject",
            shard.file,
            contentUrl=shard.file,
            contentSize=f"{shard.size_bytes} B",
            encodingFormat=TFRECORD_TYPE,
            sha256=shard.sha256,
        )
        for shard in info.shards
    ]
    ledger_fields = [_column("recordings", name, data_type, "ledger") for name, data_type in _LEDGER_TYPES.items()]
    dataset = {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": NAME,
        "description": description,
        "version": f"{FORMAT_VERSION}.0.0",
        "keywords": ["underwater acoustics", "audio classification", "spectrogram"],
        # Naming only the known licences would read as if they covered everything.
        "license": sorted({licence or "not stated" for _, licence in totals.sources}),
        "creditText": sorted({credit for credit, _ in totals.sources if credit}),
        "distribution": [
            *shards,
            _node("FileSet", "shards", includes=f"{NAME}-*.tfrecord-*", encodingFormat=TFRECORD_TYPE),
            # A set needs no checksum, so the owner may delete the column of local paths before sharing.
            _node("FileSet", "ledger", includes=LEDGER_FILE, encodingFormat="text/csv"),
        ],
        "recordSet": [
            _examples(info),
            _classes(info),
            _node("RecordSet", "recordings", description="Every input, with its fate.", field=ledger_fields),
        ],
    }
    return json.dumps(dataset, indent=2) + "\n"
