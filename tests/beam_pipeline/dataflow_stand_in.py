"""Answers Beam's Dataflow client on loopback. It stands in for the protocol, and proves nothing of the service."""

import json
from http.server import BaseHTTPRequestHandler

JOB_ID = "job-1"
# The staged graph names a container. Here its steps run in the interpreter that reads it.
RUN_STAGED_GRAPH = """
import sys
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.portability import python_urns
from apache_beam.portability.api import beam_runner_api_pb2
from apache_beam.runners.portability.fn_api_runner import FnApiRunner

graph = beam_runner_api_pb2.Pipeline.FromString(sys.stdin.buffer.read())
for environment in graph.components.environments.values():
    environment.urn, environment.payload = python_urns.EMBEDDED_PYTHON, b""
FnApiRunner().run_via_runner_api(graph, PipelineOptions([]))
"""


class Dataflow(BaseHTTPRequestHandler):
    """The server's `work(job)` gives the final state, and the text of an error if there is one."""

    def do_POST(self):
        job = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.job = job
        self._reply(id=JOB_ID, currentState="JOB_STATE_RUNNING")

    def do_GET(self):
        with self.server.lock:
            self.server.outcome = state, error = self.server.outcome or self.server.work(self.server.job)
        if "/messages" in self.path:
            message = {"id": "1", "time": "2030-01-01T00:00:00Z", "messageImportance": "JOB_MESSAGE_ERROR"}
            self._reply(jobMessages=[message | {"messageText": error}] if error else [])
        else:
            self._reply(id=JOB_ID, currentState=f"JOB_STATE_{state}")

    def _reply(self, **fields):
        self.send_response_only(200)
        self.end_headers()
        self.wfile.write(json.dumps(fields).encode())
