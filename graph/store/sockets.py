"""What the driver cannot do about a server that has gone silent: tell it from a busy one, and stop waiting for it."""

import contextlib
import os
import socket
from collections.abc import Collection

import psutil

# Bolt's greeting, offering versions 5.0 to 5.8.
_HANDSHAKE = bytes.fromhex("6060b017 00080805") + bytes(12)


def answers_a_greeting(endpoint: tuple[str, int], seconds: float) -> bool:
    """The network threads of a busy server still answer. So does a TLS port, by hanging up."""
    try:
        with socket.create_connection(endpoint, seconds) as connection:
            connection.sendall(_HANDSHAKE)
            with contextlib.suppress(ConnectionResetError):
                connection.recv(4)
    except OSError:
        return False
    return True


def shut_down_connections(ports: Collection[int]) -> None:
    """Wake this process's threads that are blocked on these remote ports. On Windows, closing the socket does that."""
    with contextlib.suppress(psutil.Error, OSError):
        for found in psutil.Process().net_connections("tcp"):
            if found.raddr and found.raddr.port in ports and found.fd >= 0:
                with contextlib.suppress(OSError):
                    _shut_down(found.fd, found.laddr.port if found.laddr else 0)


def _shut_down(descriptor: int, local_port: int) -> None:
    copy = os.dup(descriptor)
    try:
        connection = socket.socket(fileno=copy)
    except OSError:
        os.close(copy)
        raise
    with connection:
        # The descriptor may have gone to another connection since it was listed.
        if connection.family != socket.AF_UNIX and connection.getsockname()[1] == local_port:
            connection.shutdown(socket.SHUT_RDWR)
