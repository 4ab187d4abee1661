import os
import socket
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    """The folder of real recordings. Tests that use it are marked `reference`."""
    if not os.environ.get("HYDROBEAM_REFERENCE_DATA"):
        pytest.skip("HYDROBEAM_REFERENCE_DATA is not set")
    return Path(os.environ["HYDROBEAM_REFERENCE_DATA"]).resolve()


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """Fail a test whose own process looks up any host but this one."""
    resolve = socket.getaddrinfo

    def guarded(host, *args, **kwargs):
        if host not in (None, "localhost", "::1") and not str(host).startswith("127."):
            pytest.fail(f"the test tried to reach {host}")
        return resolve(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
