"""One machine of a team: a scratch home whose link to Neo4j can be broken."""

from pathlib import Path

from everwhen.api.client import Client

from .homes import ScratchHome, Settings
from .proxy import Proxy
from .waiting import wait_for


class Site(ScratchHome):
    def __init__(self, folder: Path, proxy: Proxy, settings: Settings | None = None) -> None:
        super().__init__(folder, proxy.address, {"outages": {"notice_seconds": 4}, **(settings or {})})
        self.proxy = proxy

    def __enter__(self) -> "Site":
        self.up()
        return self

    def __exit__(self, *error: object) -> None:
        self.proxy.heal()
        self.down()

    def disconnect(self) -> None:
        self.proxy.cut()
        wait_for(lambda: not status(self.client)["graphUp"], what="the outage to be noticed")

    def reconnect(self) -> None:
        self.proxy.heal()
        settle(self.client)


def status(client: Client) -> dict:
    return client.execute("{ status { graphUp pending parked notices problem } }")["status"]


def settle(client: Client, seconds: float = 300) -> None:
    wait_for(lambda: (now := status(client))["graphUp"] and not now["pending"], seconds, "the outbox to drain")


def files_holding(home: ScratchHome, text: str) -> list[str]:
    """Neo4j's own files keep deleted text until they are rewritten, and are left out."""
    root, wanted = Path(home.home.path), text.lower().encode()
    found = []
    for path in root.rglob("*"):
        try:
            if path.relative_to(root).parts[0] != "neo4j" and path.is_file() and wanted in path.read_bytes().lower():
                found.append(path.name)
        except FileNotFoundError:
            continue
    return found
