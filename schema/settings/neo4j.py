from dataclasses import dataclass, field
from urllib.parse import urlsplit

SCHEMES = ("bolt", "bolt+s", "bolt+ssc", "neo4j", "neo4j+s", "neo4j+ssc")


@dataclass(frozen=True)
class Neo4j:
    """Your own server, or how the managed one runs."""

    # The address of your own server, such as `neo4j+s://graph.example.com`. Empty: everwhen runs a private one.
    uri: str = ""
    # The user on your own server.
    user: str = "neo4j"
    # That user's password.
    password: str = field(default="", repr=False)
    # The database on your own server.
    database: str = "neo4j"
    # The most heap that the managed server may take. It takes only what it needs.
    heap_mb: int = 1024
    # The most that the managed server caches of its files.
    page_cache_mb: int = 256
    # The `java` program, version 21 or later. Empty: the one that was installed with everwhen, else the one on PATH.
    java: str = ""
    # More options for that Java, such as `-XX:ActiveProcessorCount=2`.
    java_options: tuple[str, ...] = ()
    # The address of a Maven repository to download the jars from. Empty: Maven Central.
    mirror: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        if self.uri:
            address = urlsplit(self.uri)
            if address.scheme not in SCHEMES or not address.hostname or address.port == 0:
                raise ValueError(f"uri must look like bolt://host:7687, with one of the schemes {', '.join(SCHEMES)}.")
            if "@" in address.netloc:
                raise ValueError("uri must not hold a user or password. Use the settings user and password.")
        if self.mirror and urlsplit(self.mirror).scheme not in ("http", "https"):
            raise ValueError("mirror must be an http or https address.")
        if self.heap_mb < 256:
            raise ValueError("heap_mb must be at least 256.")
        if self.page_cache_mb < 16:
            raise ValueError("page_cache_mb must be at least 16.")
