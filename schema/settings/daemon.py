import ipaddress
from dataclasses import dataclass


@dataclass(frozen=True)
class Daemon:
    """The background process and its HTTP server."""

    # The IP address to listen on. Anything but loopback lets other machines in, with a token.
    bind: str = "127.0.0.1"
    # The HTTP port. 0: a free one, which the home then keeps.
    port: int = 0
    # Host names under which the daemon is reached, besides `localhost` and its IP addresses.
    allowed_hosts: tuple[str, ...] = ()
    # Release the managed Neo4j and the models after this long without work. The next request wakes them. 0: never.
    idle_minutes: float = 120

    def __post_init__(self) -> None:
        try:
            ipaddress.ip_address(self.bind)
        except ValueError:
            raise ValueError("bind must be an IP address, such as 127.0.0.1 or 0.0.0.0.") from None
        if not 0 <= self.port <= 65_535:
            raise ValueError("port must be between 0 and 65535.")
        if self.idle_minutes < 0:
            raise ValueError("idle_minutes must not be negative.")
