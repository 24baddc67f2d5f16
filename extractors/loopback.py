"""Keeping requests to this machine away from the proxy that the environment names."""

import contextlib
import ipaddress
import os
import socket
from collections.abc import Iterator
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

if TYPE_CHECKING:
    import httpx


def loopback_host(url: str) -> str | None:
    """The address's host, if that is this machine."""
    try:
        host = urlsplit(url).hostname or ""
    except ValueError:
        return None
    if host.rstrip(".").rpartition(".")[2] == "localhost":
        return host
    try:
        # The system also reads short forms, such as 127.1.
        address = ipaddress.ip_address(host if ":" in host else socket.inet_aton(host))
    except (OSError, ValueError):
        return None
    address = getattr(address, "ipv4_mapped", None) or address
    return host if address.is_loopback or address.is_unspecified else None


def http_client(url: str) -> "httpx.Client":
    import httpx

    # With a transport of its own a client takes no proxy from the environment, but still its certificates.
    return httpx.Client(transport=httpx.HTTPTransport() if loopback_host(url) else None)


@contextlib.contextmanager
def no_proxy_for_loopback(url: str) -> Iterator[None]:
    """For a library that makes its own client, and asks only the environment."""
    if not (host := loopback_host(url)):
        yield
        return
    before = os.environ.get("no_proxy")
    exempt = before or os.environ.get("NO_PROXY", "")
    os.environ["no_proxy"] = exempt if exempt == "*" else f"{exempt},{host}".lstrip(",")
    try:
        yield
    finally:
        os.environ.pop("no_proxy", None)
        os.environ.update({} if before is None else {"no_proxy": before})
