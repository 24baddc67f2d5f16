"""A home keeps its ports, so that addresses written into other programs stay right."""

import os
import random
import socket
import sys

from ..home import Home, replace_private_file

LOOPBACK = "127.0.0.1"
# Below the ranges from which systems number outgoing connections, which would take a port while we are stopped.
_CANDIDATES = range(20_000, 32_000)


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # Naming the protocol makes asyncio turn off Nagle's algorithm, which would delay each answer by 40 ms.
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        if sys.platform == "win32":
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_EXCLUSIVEADDRUSE, 1)
        else:
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((host, port))
        listener.listen(1024)
    except OSError:
        listener.close()
        raise
    return listener


def kept_port(home: Home, name: str) -> int | None:
    try:
        with open(home.file(f"{name}-port"), encoding="ascii") as file:
            port = int(file.read())
    except (OSError, ValueError):
        return None
    return port if 0 < port < 65_536 else None


def listen_on_kept_port(home: Home, name: str, host: str = LOOPBACK) -> socket.socket:
    """Moves to another port, and keeps that, only if some other program has taken the old one."""
    kept = kept_port(home, name)
    failure = OSError()
    for port in ([kept] if kept else []) + random.Random(os.urandom(8)).sample(_CANDIDATES, 50):
        try:
            listener = listen(host, port)
        except OSError as error:
            failure = error
            continue
        if port != kept:
            replace_private_file(home.file(f"{name}-port"), f"{port}\n")
        return listener
    raise failure


def accepts_connections(port: int) -> bool:
    try:
        socket.create_connection((LOOPBACK, port), timeout=1).close()
    except OSError:
        return False
    return True
