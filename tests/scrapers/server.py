"""A real HTTP server on loopback, with ranges and faults to order."""

import re
import threading
import time
import zlib
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut_after: int | None = None  # bytes of the body
    hang: bool = False  # after the cut, until the server closes
    states_length: bool = True


def redirect(target):
    return Reply(status=302, headers={"Location": target})


class Server(ThreadingHTTPServer):
    """`routes` maps a path to a page, a file or a Reply. A list gives its items in turn, the last for ever."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.routes = {}
        self.fallback = Reply(status=404)
        self.ranges = True
        self.requests = []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        pass  # clients hang up on purpose

    def asked(self, part):
        return [request for request in self.requests if part in request["path"]]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_GET(self):
        self.server.requests.append({"path": self.path, "time": time.monotonic(), **self.headers})
        reply = self.server.routes.get(self.path, self.server.fallback)
        if isinstance(reply, list):
            reply = reply.pop(0) if len(reply) > 1 else reply[0]
        if isinstance(reply, str):
            reply = Reply(reply.encode(), headers={"Content-Type": "text/html; charset=utf-8"})
        elif isinstance(reply, bytes):
            reply = Reply(reply)
        body, status, headers = reply.body, reply.status, {"ETag": f'"{zlib.crc32(reply.body)}"', **reply.headers}
        wanted = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        if wanted and status == 200 and self.server.ranges and self.headers["If-Range"] in (None, headers["ETag"]):
            first, last = int(wanted[1]), min(int(wanted[2] or len(body)), len(body) - 1)
            headers["Content-Range"] = f"bytes {first}-{last}/{len(body)}"
            body, status = body[first : last + 1], 206
        if reply.states_length:
            headers.setdefault("Content-Length", str(len(body)))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: reply.cut_after])
        if reply.hang:
            self.server.closing.wait()
