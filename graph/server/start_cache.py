"""Java's ahead-of-time cache, which lets Neo4j start without loading and linking its classes again.

It is recorded on a scratch server, so it holds nothing of any home and can be shared by all.
"""

import os
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from ...schema.errors import SetupError
from ...schema.settings import Neo4j
from .. import settings
from ..home import Home
from ..store.address import Neo4jAddress
from .installation import Installation, private_address
from .managed import end_servers
from .ports import accepts_connections, listen_on_kept_port


def needs_start_cache(home: Home) -> bool:
    """True if there could be one, and there is none that Java accepts."""
    installation = Installation(home, settings.load(home, Neo4j), port=0)
    path = installation.start_cache
    if path is None:
        return False
    try:
        installation.run_java("Java", "-XX:AOTMode=on", f"-XX:AOTCache={path}", "-XX:+VerifySharedSpaces", "-version")
    except SetupError:
        return True
    return False


def make_start_cache(home: Home, exercise: Callable[[Neo4jAddress, Path], None]) -> None:
    """`exercise` gets the scratch server and a scratch folder, and runs the queries that should be quick."""
    scratch = Home(os.path.join(home.cache, "recording"))
    with FileLock(f"{scratch.path}.lock"):
        if not needs_start_cache(home):
            return
        _discard(scratch)
        try:
            _record(scratch, settings.load(home, Neo4j), exercise)
        finally:
            _discard(scratch)


def _record(scratch: Home, given: Neo4j, exercise: Callable[[Neo4jAddress, Path], None]) -> None:
    scratch.ensure()
    with listen_on_kept_port(scratch, "bolt") as listener:
        port = listener.getsockname()[1]
    installation = Installation(scratch, given, port)
    installation.prepare()
    recording = f"-XX:AOTConfiguration={scratch.file('recording')}"
    server = installation.launch("-XX:AOTMode=record", recording)
    while not accepts_connections(port):
        if server.poll() is not None:
            raise SetupError(f"Neo4j ended with status {server.returncode} while its start was being recorded.")
        time.sleep(0.1)
    exercise(private_address(scratch, port), Path(scratch.file("exercise")))
    server.terminate()
    server.wait()
    draft, target = scratch.file("cache"), installation.start_cache
    assert target
    installation.run_java("Compiling Neo4j's start", "-XX:AOTMode=create", recording, f"-XX:AOTCache={draft}")
    for outdated in target.parent.glob(f"{target.stem.rpartition('-')[0]}-*.aot"):
        outdated.unlink()
    os.replace(draft, target)


def _discard(scratch: Home) -> None:
    end_servers(scratch)
    shutil.rmtree(scratch.path, ignore_errors=True)
