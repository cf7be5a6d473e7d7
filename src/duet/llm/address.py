"""Servers' addresses, as people type them."""

import ipaddress
import re
from urllib.parse import urlsplit

from duet.core.errors import UsageError

OLLAMA_CLOUD = "https://ollama.com"


def normalise(typed: str, default_port: int | None = None) -> str:
    """The address that `/chat/completions` is added to. Errors never quote it, for fear of keys."""
    typed = typed.strip()
    has_scheme = "://" in typed
    try:
        parts = urlsplit(typed if has_scheme else f"http://{typed}")
        port = parts.port
        (parts.hostname or "").encode("idna")
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname or re.search(r"[\0- \\]", typed):
        raise UsageError("A server's address looks like http://localhost:8080/v1. Check yours.")
    if "@" in parts.netloc or parts.query:
        raise UsageError(
            "A server's address is saved with the story, so it cannot hold a password or a `?`. "
            "Give the key apart from it.",
            how="It goes in DUET_API_KEY.",
        )
    scheme, host = parts.scheme, parts.netloc.lower()
    if not has_scheme and port is None:
        if default_port:
            host += f":{default_port}"
        elif not is_loopback(f"//{host}"):
            scheme = "https"
    # A server that listens on every interface prints this address, which Windows cannot dial.
    host = re.sub(r"^0\.0\.0\.0(?=:|$)", "127.0.0.1", host).replace("[::]", "[::1]")
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return f"{scheme}://{host}{path if parts.path.strip('/') else '/v1'}"


def of_ollama(typed: str, default_port: int | None) -> str:
    """OLLAMA_HOST, which may have quotes, a port alone, a bare IPv6 address, or a path."""
    scheme, mark, rest = typed.strip().strip("\"'").strip().rpartition("://")
    host, _, path = rest.partition("/")
    if (scheme, host) == ("", "ollama.com"):
        return f"{OLLAMA_CLOUD}/v1"
    if host.count(":") > 1 and "[" not in host:
        host = f"[{host}]"
    elif not host.partition(":")[0]:
        host = f"127.0.0.1{host}"
    root = f"/{path}".rstrip("/").removesuffix("/chat/completions").removesuffix("/v1")
    return normalise(f"{scheme}{mark}{host}{root}/v1", default_port)


def origin(address: str) -> str:
    parts = urlsplit(address)
    return f"{parts.scheme}://{parts.netloc}"


def is_loopback(address: str) -> bool:
    host = urlsplit(address).hostname or ""
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
