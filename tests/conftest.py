"""Keeps every test away from the user's keys, stories and network."""

import ipaddress
import os
import signal
import socket

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "duet", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("duet")

# A background job starts with Ctrl-C ignored, and so would every process that a test sends it to.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def home(request, tmp_path, monkeypatch):
    real_model = request.node.get_closest_marker("real_model")
    for name in list(os.environ):
        ours = name.startswith("DUET_") and not name.startswith(("DUET_TEST_", "DUET_MODELS_DIR"))
        if ours or name.startswith("OPENAI_") or name.endswith("_API_KEY"):
            monkeypatch.delenv(name)
    for name in ("HF_TOKEN", "EDITOR", "VISUAL", "NO_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
    monkeypatch.setenv("DUET_HOME", str(tmp_path / "home"))
    if not real_model:
        monkeypatch.setenv("DUET_MODELS_DIR", str(tmp_path / "models"))
        monkeypatch.setenv("HF_HUB_OFFLINE", "1")
        monkeypatch.setattr(socket.socket, "connect", _loopback_only(socket.socket.connect))
    return tmp_path / "home"


def _loopback_only(connect):
    def guarded(self, address):
        host = address[0] if isinstance(address, tuple) else "localhost"
        if host != "localhost" and not ipaddress.ip_address(host).is_loopback:
            pytest.fail(f"A test tried to reach {address}.")
        return connect(self, address)

    return guarded
