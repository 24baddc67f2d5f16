"""Which `Host` and `Origin` headers are ours. These checks keep other web sites out of a local server."""

import contextlib
import functools
import ipaddress
import re

from ....schema.errors import Forbidden
from ....schema.settings import Daemon

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::\d{1,5})?")


@functools.lru_cache(maxsize=64)
def check_host(host: str, settings: Daemon) -> None:
    """A site can point its own name at our address. The port is free, for tunnels and containers."""
    if parts := _HOST.fullmatch(host.lower()):
        name = parts[1] or parts[2]
        if name == "localhost" or name in map(str.lower, settings.allowed_hosts):
            return
        with contextlib.suppress(ValueError):
            if ipaddress.ip_address(name).is_loopback or not ipaddress.ip_address(settings.bind).is_loopback:
                return
    raise Forbidden("This daemon does not answer to that Host. Add the name to allowed_hosts in [daemon].")


def check_origin(origin: str | None, host: str) -> None:
    # https is that of a proxy in front of us.
    if origin is not None and origin.lower() not in (f"http://{host.lower()}", f"https://{host.lower()}"):
        raise Forbidden("Requests from other web pages are refused. Use `everwhen open`, or send no Origin header.")
