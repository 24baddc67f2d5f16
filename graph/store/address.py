"""How to reach a home's Neo4j."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Neo4jAddress:
    uri: str
    user: str
    password: str = field(repr=False)
    database: str
    # True for the private server that the daemon runs, False for one that the user runs.
    managed: bool
    # Whether others may read it, so that it gets only the projects that were shared.
    shared: bool = False
