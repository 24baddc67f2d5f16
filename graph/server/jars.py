"""The jars in `jars.txt`: where the cache keeps them, and fetching those that are missing or damaged."""

import functools
import hashlib
import os
import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from ...extractors.loopback import no_proxy_for_loopback
from ...schema.errors import SetupError
from ...schema.settings import Neo4j
from .. import settings
from ..home import Home

# Called with the bytes fetched so far and the bytes to fetch in all.
OnProgress = Callable[[int, int], None]

_BROWSER_GROUP = "org.webjars.npm"
_THREADS = 8
_ATTEMPTS = 3
_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Jar:
    group: str
    artifact: str
    version: str
    classifier: str
    size: int
    sha256: str

    def path(self, home: Home) -> str:
        folder = os.path.join(home.cache, "browser") if self.group == _BROWSER_GROUP else server_folder(home)
        name = "-".join(filter(None, (self.group, self.artifact, self.version, self.classifier)))
        return os.path.join(folder, name + ".jar")


@functools.cache
def locked_jars() -> tuple[Jar, ...]:
    jars = []
    for line in Path(__file__).with_name("jars.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            coordinates, size, sha256 = line.split()
            group, artifact, version, *classifier = coordinates.split(":")
            jars.append(Jar(group, artifact, version, "".join(classifier), int(size), sha256))
    return tuple(jars)


def browser_jars() -> list[Jar]:
    return [jar for jar in locked_jars() if jar.group == _BROWSER_GROUP]


def server_jars() -> list[Jar]:
    return [jar for jar in locked_jars() if jar.group != _BROWSER_GROUP]


@functools.cache
def neo4j_version() -> str:
    return next(jar.version for jar in locked_jars() if (jar.group, jar.artifact) == ("org.neo4j", "neo4j"))


def server_folder(home: Home) -> str:
    """One folder a lock, because the whole folder is the class path and several releases may share a cache."""
    return os.path.join(home.cache, _server_folder_name())


def look_complete(home: Home, jars: Sequence[Jar]) -> bool:
    """Cheap enough for any command. Hashes are checked before the jars are used."""
    return all(_has_size(jar.path(home), jar.size) for jar in jars)


def missing_or_damaged(home: Home, jars: Sequence[Jar]) -> list[Jar]:
    with ThreadPoolExecutor(min(_THREADS, os.cpu_count() or 1)) as pool:
        intact = list(pool.map(lambda jar: _is_intact(jar.path(home), jar), jars))
    return [jar for jar, good in zip(jars, intact, strict=True) if not good]


def fetch(home: Home, jars: Sequence[Jar], on_progress: OnProgress | None = None) -> int:
    """Make these jars present and intact, and say how many that took. With none to fetch, the network is not used."""
    if not missing_or_damaged(home, jars):
        return 0
    from filelock import FileLock

    staging = Path(home.cache, "downloads")
    try:
        os.makedirs(home.cache, exist_ok=True)
        with FileLock(os.path.join(home.cache, "downloads.lock")):
            needed = missing_or_damaged(home, jars)
            try:
                _download_all(home, needed, staging, on_progress or (lambda done, total: None))
            finally:
                shutil.rmtree(staging, ignore_errors=True)
    except OSError as error:
        raise SetupError(
            f"The cache {home.cache} cannot be written ({error.strerror}). Make room, or set EVERWHEN_CACHE."
        ) from error
    return len(needed)


def _download_all(home: Home, jars: Sequence[Jar], staging: Path, on_progress: OnProgress) -> None:
    mirror = settings.load(home, Neo4j).mirror.rstrip("/")
    done, total = 0, sum(jar.size for jar in jars)
    on_progress(done, total)
    pool = ThreadPoolExecutor(_THREADS)
    try:
        with no_proxy_for_loopback(mirror):
            for size in pool.map(lambda jar: _download(home, jar, staging, mirror), jars):
                done += size
                on_progress(done, total)
    finally:
        pool.shutdown(cancel_futures=True)


def _download(home: Home, jar: Jar, staging: Path, mirror: str) -> int:
    """A jar reaches its place in one rename, after its hash was checked."""
    from jgo.maven import MavenContext

    repositories = {"mirror": mirror} if mirror else None
    maven = MavenContext(repo_cache=staging, local_repos=[], remote_repos=repositories, timeout=_TIMEOUT_SECONDS)
    artifact = maven.project(jar.group, jar.artifact).at_version(jar.version).artifact(classifier=jar.classifier)
    for _ in range(_ATTEMPTS):
        if artifact.cached_path:
            artifact.cached_path.unlink(missing_ok=True)
        try:
            downloaded = artifact.resolve()
        except RuntimeError:
            reason = "the repository does not serve it"
        except OSError as error:
            if error.errno:  # The disk failed. Network errors have no number.
                raise
            # The error's own text can hold the mirror's password.
            reason = f"the network failed with {type(error).__name__}"
        else:
            if _is_intact(str(downloaded), jar):
                os.makedirs(os.path.dirname(jar.path(home)), exist_ok=True)
                os.replace(downloaded, jar.path(home))
                return jar.size
            reason = "what arrived does not have the expected SHA-256"
    raise SetupError(
        f"{jar.artifact} {jar.version} is not in the cache and cannot be downloaded: {reason}. "
        f"Run `everwhen fetch` with a working connection, copy a filled cache to {home.cache}, "
        "or name a Maven repository in EVERWHEN_NEO4J_MIRROR."
    )


@functools.cache
def _server_folder_name() -> str:
    digest = hashlib.sha256("".join(jar.sha256 for jar in server_jars()).encode()).hexdigest()
    return f"neo4j-{neo4j_version()}-{digest[:8]}"


def _has_size(path: str, size: int) -> bool:
    try:
        return os.path.getsize(path) == size
    except OSError:
        return False


def _is_intact(path: str, jar: Jar) -> bool:
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == jar.sha256
    except OSError:
        return False
