"""Fetching through jgo, from a Maven repository that the test serves on loopback."""

import functools
import hashlib
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from everwhen.graph.home import Home
from everwhen.graph.server import jars, ports
from everwhen.schema.errors import SetupError

CONTENT = bytes(range(256)) * 100
JAR = jars.Jar("org.example", "thing", "1.0", "linux", len(CONTENT), hashlib.sha256(CONTENT).hexdigest())


class Repository(BaseHTTPRequestHandler):
    def __init__(self, faults, asked, *arguments):
        self.faults, self.asked = faults, asked
        super().__init__(*arguments)

    def do_GET(self):
        if self.path != "/org/example/thing/1.0/thing-1.0-linux.jar":
            self.send_error(404)
            return
        self.asked.append(self.path)
        self.send_response(200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(self.faults.pop() if self.faults else CONTENT)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("EVERWHEN_CACHE", str(tmp_path / "cache"))
    return Home(tmp_path / "home")


@pytest.fixture
def repository(monkeypatch):
    """Gives the bodies to send before the right one, and the requests seen."""
    faults, asked = [], []
    with ThreadingHTTPServer((ports.LOOPBACK, 0), functools.partial(Repository, faults, asked)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("EVERWHEN_NEO4J_MIRROR", f"http://{ports.LOOPBACK}:{server.server_port}/")
        yield faults, asked
        server.shutdown()


def test_racing_fetches_download_once_and_a_full_cache_asks_nothing(home, repository):
    progress = []
    with ThreadPoolExecutor(4) as pool:
        counts = list(pool.map(lambda _: jars.fetch(home, [JAR], lambda *seen: progress.append(seen)), range(4)))
    assert sum(counts) == 1
    assert (JAR.size, JAR.size) in progress
    assert jars.fetch(home, [JAR]) == 0
    assert len(repository[1]) == 1


@pytest.mark.parametrize("damage", [b"", CONTENT[:100], CONTENT[::-1]], ids=["empty", "cut", "same size"])
def test_a_damaged_jar_and_an_interrupted_download_are_repaired(home, repository, damage):
    leftover = Path(home.cache, "downloads/org/example/thing/1.0/thing-1.0-linux.jar")
    for path in (Path(JAR.path(home)), leftover):
        path.parent.mkdir(parents=True)
        path.write_bytes(damage)
    assert jars.fetch(home, [JAR]) == 1
    assert Path(JAR.path(home)).read_bytes() == CONTENT
    assert not leftover.exists()


def test_a_download_that_breaks_off_is_tried_again(home, repository):
    repository[0].extend([CONTENT[:100], CONTENT[::-1]])
    jars.fetch(home, [JAR])
    assert Path(JAR.path(home)).read_bytes() == CONTENT


def test_a_jar_with_another_hash_never_reaches_the_class_path(home, repository):
    repository[0].extend([CONTENT[::-1]] * 10)
    with pytest.raises(SetupError, match="SHA-256"):
        jars.fetch(home, [JAR])
    assert not list(Path(home.cache).rglob("*.jar"))


def test_no_network_and_no_cache_give_one_clear_message(make_home, tmp_path):
    # The port is ours, and refuses connections because nothing listens on it.
    with socket.socket() as refusing:
        refusing.bind((ports.LOOPBACK, 0))
        mirror = f"http://me:hidden@{ports.LOOPBACK}:{refusing.getsockname()[1]}"
        scratch = make_home(private=True, env={"EVERWHEN_CACHE": str(tmp_path), "EVERWHEN_NEO4J_MIRROR": mirror})
        finished = scratch.cli("up", check=False)
    _announcement, message = finished.stderr.splitlines()
    assert finished.returncode == 1
    assert "cannot be downloaded" in message and "everwhen fetch" in message and "hidden" not in message
    assert scratch.pid is None


def test_with_a_full_cache_nothing_asks_the_network(make_home, project):
    scratch = make_home()
    if not scratch.json("fetch", "--allow-missing-models")["complete"]:
        pytest.skip("A model cannot be downloaded here")
    with ports.listen(ports.LOOPBACK, 0) as proxy:
        address = f"http://{ports.LOOPBACK}:{proxy.getsockname()[1]}"
        scratch.env |= dict.fromkeys(("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"), address)
        scratch.env |= {"no_proxy": "", "NO_PROXY": ""}
        scratch.cli("fetch")
        scratch.cli("remember", "We decided to use SQS because it is managed", "--project", project)
        assert "VECTOR" in scratch.json("recall", "which queue service?", "--project", project)["hits"][0]["lanes"]
        assert scratch.http().get("/assets/cytoscape.js").headers["content-type"].startswith("text/javascript")
        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()


def test_the_lock_gives_each_jar_a_place_of_its_own(home):
    assert len({jar.path(home) for jar in jars.locked_jars()}) == len(jars.locked_jars()) > 100


def test_compose_runs_the_locked_version():
    compose = (Path(__file__).parents[3] / "docker" / "compose.yaml").read_text()
    assert f"image: neo4j:{jars.neo4j_version()}\n" in compose
