"""The private Neo4j in a home: its files, its password, and the commands that run it."""

import hashlib
import os
import shutil
import subprocess
from pathlib import Path

import psutil

from ...schema.errors import SetupError
from ...schema.settings import Neo4j
from ..home import Home
from ..store.address import Neo4jAddress
from . import jars
from .java import find_java, java_environment, java_options
from .next_store import adopt_next_store
from .ports import LOOPBACK
from .processes import detached, is_alive

SERVER_CLASS = "org.neo4j.server.Neo4jCommunity"
PASSWORD_FILE = "neo4j-password"
_CONSOLE_LOG_BYTES = 1_000_000
_FIRST_JAVA_WITH_START_CACHE = 25


def neo4j_folder(home: Home) -> Path:
    return Path(home.file("neo4j")).resolve()


def private_address(home: Home, port: int) -> Neo4jAddress:
    return Neo4jAddress(f"bolt://{LOOPBACK}:{port}", "neo4j", home.secret(PASSWORD_FILE), "neo4j", managed=True)


def find_servers(home: Home) -> list[psutil.Process]:
    """By command line and not by a pid file, which a daemon that is killed may not have written yet."""
    mark = f"--home-dir={neo4j_folder(home)}"
    found = []
    for process in psutil.process_iter():
        try:
            arguments = process.cmdline()
        except psutil.Error:
            continue
        if mark in arguments and SERVER_CLASS in arguments and is_alive(process):
            found.append(process)
    return found


class Installation:
    def __init__(self, home: Home, settings: Neo4j, port: int) -> None:
        if os.pathsep in home.cache:
            raise SetupError(f"Java cannot load jars from a path with {os.pathsep!r}. Set EVERWHEN_CACHE to another.")
        self.home = home
        self.folder = neo4j_folder(home)
        self.console_log = self.folder / "logs" / "console.log"
        self._java = find_java(settings)
        self._options = [*java_options(self._java, settings), "-cp", os.path.join(jars.server_folder(home), "*")]
        self._configuration = _configuration(settings, port)

    @property
    def fingerprint(self) -> str:
        """An argument of the server. One that has it runs with today's jars and settings, and can be reused."""
        everything = repr((self._options, self._configuration, self.home.secret(PASSWORD_FILE)))
        return "-Deverwhen.launch=" + hashlib.sha256(everything.encode()).hexdigest()[:16]

    @property
    def start_cache(self) -> Path | None:
        """Where Java's ahead-of-time cache for exactly these jars and this Java belongs. None where none is made."""
        release = Path(self._java.program).resolve().parents[1] / "release"
        # Java writes its recording on the way out, and on Windows a server can only be killed.
        if self._java.version < _FIRST_JAVA_WITH_START_CACHE or not release.exists() or os.name == "nt":
            return None
        folder = jars.server_folder(self.home)
        with os.scandir(folder) as entries:
            files = [(entry.name, entry.stat().st_mtime_ns) for entry in entries]
        digest = hashlib.sha256(repr((release.read_bytes(), folder, files)).encode()).hexdigest()
        return Path(f"{folder}-{digest[:8]}.aot")

    def prepare(self) -> None:
        """The server must be stopped."""
        adopt_next_store(self.folder)
        jars.fetch(self.home, jars.server_jars())
        for folder in (self.folder / "conf", self.folder / "import", self.console_log.parent):
            folder.mkdir(parents=True, exist_ok=True)
        for name, text in self._configuration.items():
            path = self.folder / "conf" / name
            if not path.exists() or path.read_bytes() != text.encode():  # So that a full disk does not empty it.
                path.write_bytes(text.encode())
        self._set_password()

    def launch(self, *more_options: str) -> subprocess.Popen[bytes]:
        if self.console_log.exists() and self.console_log.stat().st_size > _CONSOLE_LOG_BYTES:
            self.console_log.replace(f"{self.console_log}.1")
        command = [self._java.program, self.fingerprint, "-XX:ErrorFile=logs/crash.log", *more_options]
        command += [*self._options, SERVER_CLASS, f"--home-dir={self.folder}", f"--config-dir={self.folder / 'conf'}"]
        with open(self.console_log, "ab") as log:
            return subprocess.Popen(
                [*command, "--console-mode"],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self.folder,
                env=java_environment(),
                **detached(),
            )

    def start_cache_options(self) -> list[str]:
        """Java checks the file, and starts without it if it is damaged or does not fit."""
        path = self.start_cache
        users_own = any(option.startswith(("-XX:AOT", "-Xshare", "-XX:SharedArchive")) for option in self._options)
        return [f"-XX:AOTCache={path}", "-XX:+VerifySharedSpaces"] if path and path.exists() and not users_own else []

    def run_admin(self, *arguments: str) -> None:
        """Run `neo4j-admin`, after `prepare` and with the server stopped."""
        options = ["-XX:TieredStopAtLevel=1", *self.start_cache_options()]
        self.run_java(f"neo4j-admin {' '.join(arguments[:2])}", *options, "org.neo4j.cli.AdminTool", *arguments)

    def run_java(self, purpose: str, *arguments: str) -> None:
        finished = subprocess.run(
            [self._java.program, *self._options, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            cwd=self.folder if self.folder.exists() else None,
            env=java_environment() | {"NEO4J_HOME": str(self.folder), "NEO4J_CONF": str(self.folder / "conf")},
            check=False,
            **detached(),
        )
        if finished.returncode:
            output = (finished.stderr or finished.stdout).decode(errors="replace").strip()
            raise SetupError(f"{purpose} failed: {output[:500]}")

    def _set_password(self) -> None:
        password = self.home.secret(PASSWORD_FILE)
        data = self.folder / "data"
        stamp, digest = data / "password-sha256", hashlib.sha256(password.encode()).hexdigest()
        if stamp.exists() and stamp.read_text() == digest:
            return
        # A first start, or the password file was replaced. The system database holds only the user, and is made anew.
        for stale in (data / "dbms", data / "databases" / "system", data / "transactions" / "system"):
            shutil.rmtree(stale, ignore_errors=True)
        self.run_admin("dbms", "set-initial-password", "@" + self.home.file(PASSWORD_FILE))
        stamp.write_text(digest)


def _configuration(settings: Neo4j, port: int) -> dict[str, str]:
    here = Path(__file__).parent
    logs = (here / "logs.xml").read_text(encoding="utf-8")

    def log_to(appender: str, file: str, level: str) -> str:
        return logs.replace("{appender}", appender).replace("{file}", file).replace("{level}", level)

    template = (here / "neo4j.conf").read_text(encoding="utf-8")
    sizes = {"page_cache_mb": settings.page_cache_mb, "transaction_mb": settings.heap_mb // 2}
    return {
        "neo4j.conf": template.format(port=port, **sizes),
        "user-logs.xml": log_to("Neo4jLog", "neo4j.log", "INFO"),
        "server-logs.xml": log_to("DebugLog", "debug.log", "WARN"),
    }
