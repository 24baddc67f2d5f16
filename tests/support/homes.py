"""A scratch home with a real daemon, driven as a user drives it."""

import json
import os
import shutil
import subprocess
import sysconfig
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import httpx
import tomlkit

from everwhen.api.client import Client
from everwhen.api.control import lifecycle
from everwhen.api.control.state import read_state
from everwhen.graph.home import Home
from everwhen.graph.server.installation import find_servers
from everwhen.graph.store.address import Neo4jAddress

Settings = Mapping[str, Mapping[str, Any]]

JAVA_OPTIONS = "EVERWHEN_NEO4J_JAVA_OPTIONS"
# The tests' servers live for minutes, in which Java's optimising compiler costs more than it saves.
# Nor need they stay small: with more room for new objects, they collect garbage less often.
SHORT_LIVED = "-XX:TieredStopAtLevel=1,-Xms256m,-XX:MaxNewSize=128m,-XX:MaxHeapFreeRatio=100"
# They would lead a command to the developer's own store or agent settings.
_PERSONAL_PREFIXES = (
    *("EVERWHEN_", "XDG_", "CLAUDE", "CLINE_", "CODEX_", "GEMINI_"),
    *("CURSOR_", "COPILOT_", "OPENCODE", "PI_"),
)


def program(name: str) -> str:
    """A command that was installed beside this interpreter."""
    found = shutil.which(name, path=sysconfig.get_path("scripts"))
    assert found, f"{name} is not installed here. Run `make test`."
    return found


class ScratchHome:
    """`neo4j=None` gives it a private managed server. Nothing runs until `up`, or a command that needs the daemon."""

    def __init__(
        self,
        folder: Path,
        neo4j: Neo4jAddress | None = None,
        settings: Settings | None = None,
        env: Mapping[str, str] | None = None,
    ) -> None:
        self.folder = folder
        self.home = Home(folder / "home")
        self.home.ensure()
        # Stands in for the user's home directory.
        self.user_folder = folder / "user"
        self.user_folder.mkdir(exist_ok=True)
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(_PERSONAL_PREFIXES)}
        self.env |= {JAVA_OPTIONS: os.environ.get(JAVA_OPTIONS, "")}
        self.env |= dict.fromkeys(("HOME", "USERPROFILE", "APPDATA"), str(self.user_folder))
        self.env |= {"EVERWHEN_HOME": self.home.path, "EVERWHEN_CACHE": self.home.cache, **(env or {})}
        # An overloaded machine must not look like an outage.
        self.configure({"outages": {"notice_seconds": 30}})
        if neo4j:
            server = {"uri": neo4j.uri, "user": neo4j.user, "password": neo4j.password, "database": neo4j.database}
            self.configure({"neo4j": server})
        self.configure(settings or {})

    def configure(self, settings: Settings) -> None:
        """Add to settings.toml. A running daemon needs a restart to see it."""
        path = Path(self.home.file("settings.toml"))
        document = tomlkit.parse(path.read_text(encoding="utf-8") if path.exists() else "")
        for section, values in settings.items():
            if section == "neo4j" and "uri" in values:  # A server is the test's alone, unless it says otherwise.
                document.setdefault(section, tomlkit.table())["private_uri"] = values["uri"]
            document.setdefault(section, tomlkit.table()).update(values)
        path.write_text(tomlkit.dumps(document), encoding="utf-8")

    def cli(
        self,
        *arguments: object,
        input: str | None = None,
        env: Mapping[str, str] | None = None,
        cwd: str | Path | None = None,
        check: bool = True,
        command: str = "everwhen",
    ) -> subprocess.CompletedProcess[str]:
        finished = subprocess.run(
            [program(command), *map(str, arguments)],
            input=input or "",
            env=self.env | dict(env or {}),
            cwd=cwd or self.user_folder,
            capture_output=True,
            encoding="utf-8",
            timeout=900,
            check=False,
        )
        assert not check or finished.returncode == 0, f"{arguments} exited {finished.returncode}: {finished.stderr}"
        return finished

    def json(self, *arguments: object, **options: Any) -> Any:
        """Run a command with `--json`, and parse what it prints."""
        return json.loads(self.cli(*arguments, "--json", **options).stdout)

    def up(self) -> "ScratchHome":
        self.cli("up")
        return self

    def down(self) -> None:
        lifecycle.stop(self.home)

    @property
    def url(self) -> str:
        """The base URL, without /graphql."""
        url = lifecycle.running_url(self.home)
        assert url, "The daemon is not running."
        return url

    @property
    def pid(self) -> int | None:
        state = read_state(self.home)
        return state.pid if state else None

    @property
    def neo4j_pid(self) -> int | None:
        return next((server.pid for server in find_servers(self.home)), None)

    @cached_property
    def client(self) -> Client:
        return Client(self.home)

    def http(self, token: str | None = None) -> httpx.Client:
        """Sends the owner's token unless given another; `""` sends none."""
        token = self.home.token() if token is None else token
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False)
