"""A loopback proxy in front of a test's own Neo4j, which can fail the ways a network does."""

import contextlib
import selectors
import socket
import ssl
import threading
from dataclasses import replace
from urllib.parse import urlsplit

from everwhen.graph.store.address import Neo4jAddress

# Bolt's COMMIT message as one chunk.
_COMMIT = bytes.fromhex("0002b0120000")


class Proxy:
    """`address` is the server's, through the proxy. With `tls` it ends TLS, as a load balancer would."""

    def __init__(self, server: Neo4jAddress, tls: ssl.SSLContext | None = None) -> None:
        target = urlsplit(server.uri)
        self._target = (target.hostname, target.port)
        self._tls = tls
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.address = replace(server, uri=f"bolt://127.0.0.1:{self.port}", managed=False)
        self._sockets: set[socket.socket] = set()
        self._flowing = threading.Event()
        self._flowing.set()
        self._refusing = False
        self._replies_to_lose = 0
        self.lost_replies = 0
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self) -> "Proxy":
        return self

    def __exit__(self, *error: object) -> None:
        self.cut()
        _end(self._listener)

    def freeze(self) -> None:
        """Connections stay open and new ones are accepted, but nothing passes."""
        self._flowing.clear()

    def cut(self) -> None:
        """Connections are closed, and so is each new one."""
        self._refusing = True
        for each in self._sockets.copy():
            _end(each)
        self._flowing.set()

    def lose_commit_replies(self, count: int) -> None:
        """The server commits, and the client's connection dies instead of hearing so."""
        self._replies_to_lose = count

    def heal(self) -> None:
        self._refusing, self._replies_to_lose = False, 0
        self._flowing.set()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=(self._listener.accept()[0],), daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        with contextlib.suppress(OSError, ValueError), contextlib.ExitStack() as stack:
            stack.callback(_end, client)
            self._flowing.wait()
            if self._refusing:
                return
            if self._tls:
                client = stack.enter_context(self._tls.wrap_socket(client, server_side=True))
            server = stack.enter_context(socket.create_connection(self._target))
            for each in (client, server):
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._sockets |= {client, server}
            stack.callback(self._sockets.difference_update, {client, server})
            if not self._refusing:
                self._carry(client, server)

    def _carry(self, client: socket.socket, server: socket.socket) -> None:
        doomed = False
        with selectors.DefaultSelector() as selector:
            selector.register(client, selectors.EVENT_READ, server)
            selector.register(server, selectors.EVENT_READ, client)
            while client.fileno() >= 0:
                for key, _ in selector.select(1):
                    data = key.fileobj.recv(1 << 16)
                    self._flowing.wait()
                    if not data:
                        return
                    if key.fileobj is server and doomed:
                        self.lost_replies += 1
                        return
                    if key.fileobj is client and data.endswith(_COMMIT) and self._replies_to_lose > 0:
                        self._replies_to_lose -= 1
                        doomed = True
                    key.data.sendall(data)


def _end(connection: socket.socket) -> None:
    with contextlib.suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
    connection.close()
