"""A wheel of the code that is running, for workers that start from Beam's stock image. No source tree is needed."""

import base64
import hashlib
import re
import zipfile
from collections.abc import Iterator, Sequence
from importlib import resources
from importlib.metadata import distribution, version
from importlib.util import find_spec
from pathlib import Path

PACKAGES = ("hydrobeam", "hydrobeam.presets", "beam_pipeline")
BUCKET_CLIENTS = ("gcsfs", "s3fs")
# The image has these in versions that suit each other.
IN_THE_IMAGE = ("apache-beam", "protobuf", "zstandard")


def _code() -> Iterator[tuple[str, bytes]]:
    for package in PACKAGES:
        folder = Path(str(resources.files(package)))
        for path in folder.rglob("*"):
            if path.is_file() and "__pycache__" not in path.parts:
                yield "/".join([*package.split("."), *path.relative_to(folder).parts]), path.read_bytes()


def _requirements(needs: Sequence[str]) -> list[str]:
    """Pinned to the driver's versions, on which the bytes of a dataset depend."""
    always = [re.split(r"[^\w.-]", line)[0] for line in distribution("hydrobeam").requires or [] if ";" not in line]
    clients = [client for client in BUCKET_CLIENTS if find_spec(client)]
    return [name if name in IN_THE_IMAGE else f"{name}=={version(name)}" for name in [*always, *clients, *needs]]


def _record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def write_wheel(folder: str, needs: Sequence[str] = ()) -> str:
    release = version("hydrobeam")
    info = f"hydrobeam-{release}.dist-info"
    metadata = ["Metadata-Version: 2.1", "Name: hydrobeam", f"Version: {release}"]
    metadata += [f"Requires-Dist: {requirement}" for requirement in _requirements(needs)]
    files = dict(sorted(_code()))
    files[f"{info}/METADATA"] = "\n".join([*metadata, ""]).encode()
    files[f"{info}/WHEEL"] = b"Wheel-Version: 1.0\nGenerator: hydrobeam\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    files[f"{info}/RECORD"] = "".join([*(_record_line(*file) for file in files.items()), f"{info}/RECORD,,\n"]).encode()
    path = Path(folder, f"hydrobeam-{release}-py3-none-any.whl")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as wheel:
        for name, content in files.items():
            wheel.writestr(name, content)
    return str(path)
