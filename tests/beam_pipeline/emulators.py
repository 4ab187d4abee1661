"""Buckets on loopback: moto for S3 and gcp-storage-emulator for GCS, each behind a proxy that can misbehave."""

import http.client
import os
import threading
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from typing import NamedTuple
from unittest import mock
from urllib.parse import unquote

import fsspec
import pytest
import requests

from hydrobeam import storage
from tests.beam_pipeline.processes import free_port

BUCKET = "reef"
needs_emulators = pytest.mark.skipif(not find_spec("moto"), reason="`make cloud-test` runs these")


class Request(NamedTuple):
    method: str
    path: str
    first_byte: int | None  # of a ranged read
    reply_bytes: int


class _Relay(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def relay(self):
        upstream = http.client.HTTPConnection("127.0.0.1", self.server.upstream_port)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        upstream.request(self.command, self.path, body, {k: v for k, v in self.headers.items() if k != "Expect"})
        reply = upstream.getresponse()
        status, content = reply.status, reply.read()
        upstream.close()
        first_byte = int(self.headers["Range"][6:].split("-")[0]) if "Range" in self.headers else None
        request = Request(self.command, unquote(self.path), first_byte, len(content))
        self.server.requests.append(request)
        fault = self.server.fault(request)
        if isinstance(fault, int):
            status, content = fault, b""
        elif fault == "short":
            content = content[: len(content) // 2]
        self.send_response_only(status)
        for name, value in reply.getheaders():
            if name.lower() not in ("connection", "transfer-encoding", "content-length"):
                self.send_header(name, value)
        self.send_header(
            "Content-Length", reply.getheader("Content-Length", 0) if self.command == "HEAD" else len(content)
        )
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if fault == "cut" else content)
        self.close_connection = fault == "cut"

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay  # noqa: N815


@contextmanager
def serving(handler, **attributes):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler, bind_and_activate=False) as server:
        vars(server).update(attributes, request_queue_size=128, handle_error=lambda *_: None)
        server.server_bind()
        server.server_activate()
        server.url = f"http://localhost:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def emulated():
    """The proxies by protocol. `fault(request)` may give a status, "cut" (the connection) or "short" (the body)."""
    from gcp_storage_emulator.server import create_server
    from moto.server import ThreadedMotoServer

    with ExitStack() as stack:
        ports = {"s3": free_port(), "gs": free_port()}
        for server in (
            ThreadedMotoServer("127.0.0.1", ports["s3"], verbose=False),
            create_server("127.0.0.1", ports["gs"], in_memory=True, default_bucket=BUCKET),
        ):
            server.start()
            stack.callback(server.stop)
        proxies = {
            protocol: stack.enter_context(serving(_Relay, upstream_port=port, requests=[], fault=lambda request: None))
            for protocol, port in ports.items()
        }
        requests.put(f"{proxies['s3'].url}/{BUCKET}", timeout=60).raise_for_status()
        # With these, no client looks for credentials or a metadata server, here or in a process started from here.
        environment = {
            "AWS_ENDPOINT_URL": proxies["s3"].url,
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "STORAGE_EMULATOR_HOST": proxies["gs"].url,
            "FSSPEC_GS_TOKEN": "anon",
            "NO_GCE_CHECK": "true",
            "GCSFS_EXPERIMENTAL_ZB_HNS_SUPPORT": "false",  # needs gRPC, which the emulator lacks
        }
        stack.enter_context(mock.patch.dict(os.environ, environment))
        stack.enter_context(mock.patch.dict(fsspec.config.conf, gs={"token": "anon"}))
        stack.enter_context(
            mock.patch("google.auth.default", side_effect=pytest.fail.Exception("a credential look-up"))
        )
        stack.callback(lambda: [fsspec.get_filesystem_class(protocol).clear_instance_cache() for protocol in ports])
        yield proxies


def upload(folder, url):
    for path in folder.rglob("*"):
        if path.is_file():
            storage.copy(str(path), f"{url}/{path.relative_to(folder).as_posix()}")
    return url


def download(url):
    return {
        file.location.removeprefix(f"{url}/"): storage.read_bytes(file.location) for file in storage.list_files(url)
    }


def portable(files):
    """Without the two files that say where the recordings were."""
    return {name: content for name, content in files.items() if name not in ("recordings.csv", "scan.cache")}
