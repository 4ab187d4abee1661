"""Beam's pool of Python workers, on loopback: its own entry point listens on every interface."""

import sys
from concurrent.futures import ThreadPoolExecutor

import grpc
from apache_beam.portability.api import beam_fn_api_pb2, beam_fn_api_pb2_grpc
from apache_beam.runners.worker.worker_pool_main import BeamFnExternalWorkerPoolServicer


class SharedPool(BeamFnExternalWorkerPoolServicer):
    def StopWorker(self, request, context):  # noqa: N802
        """Two task managers give their workers the same names. A worker ends when its task manager hangs up."""
        return beam_fn_api_pb2.StopWorkerResponse()


if __name__ == "__main__":
    kind, port = sys.argv[1:]
    server = grpc.server(ThreadPoolExecutor())
    server.add_insecure_port(f"127.0.0.1:{port}")
    beam_fn_api_pb2_grpc.add_BeamFnExternalWorkerPoolServicer_to_server(SharedPool(kind == "processes"), server)
    server.start()
    server.wait_for_termination()
