"""What is sent to this machine never passes through a proxy."""

import contextlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from everwhen.extractors.embed import Embedder
from everwhen.extractors.llm import endpoint
from everwhen.extractors.loopback import http_client, loopback_host
from everwhen.graph.home import Home
from everwhen.graph.server import jars
from everwhen.schema.errors import SetupError
from everwhen.schema.settings import Embedding, Llm


class Recorder(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.asked.append(self.path)
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = json.dumps({"data": [{"index": 0, "embedding": [1, 0]}]}).encode()
        self.send_response(200 if self.command == "POST" else 404)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_HEAD = do_POST

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def recorder():
    with ThreadingHTTPServer(("127.0.0.1", 0), Recorder) as server:
        server.asked, server.url = [], f"http://localhost:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def proxy(monkeypatch):
    with recorder() as server:
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("HTTP_PROXY", server.url)
        yield server


def embed(url, folder, monkeypatch):
    Embedder(str(folder), Embedding(url=url))._ask_endpoint(["a private sentence"])


def ask_model(url, folder, monkeypatch):
    endpoint._post(Llm(url=url, model="any"), {})


def fetch_jar(url, folder, monkeypatch):
    monkeypatch.setenv("EVERWHEN_CACHE", str(folder))
    monkeypatch.setenv("EVERWHEN_NEO4J_MIRROR", url)
    with pytest.raises(SetupError):
        jars.fetch(Home(folder), jars.server_jars()[:1])


def fetch_model(url, folder, monkeypatch):
    """In a process of its own, because the hub's client reads its address once."""
    code = "import pathlib, everwhen.extractors.onnx_model as m; m._download('a/b', 'c', pathlib.Path())"
    variables = {"HF_ENDPOINT": url, "HF_HOME": str(folder), "HF_HUB_OFFLINE": "0"}
    subprocess.run([sys.executable, "-c", code], cwd=folder, env=os.environ | variables, capture_output=True)


@pytest.mark.parametrize("send", [embed, ask_model, fetch_jar, fetch_model])
def test_a_request_to_localhost_goes_directly(proxy, send, tmp_path, monkeypatch):
    with recorder() as server:
        send(server.url, tmp_path, monkeypatch)
    assert server.asked and not proxy.asked
    assert "no_proxy" not in os.environ


def test_a_request_to_another_host_still_takes_the_proxy(proxy):
    with http_client("http://models.invalid/v1") as client:
        client.post("http://models.invalid/v1")
    assert proxy.asked == ["http://models.invalid/v1"]


def test_every_spelling_of_this_machine_is_known():
    own = ("LOCALHOST.", "ollama.localhost", "127.0.0.2", "127.1", "0.0.0.0", "[::1]", "[::ffff:127.0.0.1]")
    others = ("localhost.example.com", "127.0.0.1.example.com", "localhost@example.com", "192.0.2.1", "", "[")
    assert [host for host in (*own, *others) if loopback_host(f"http://{host}:80/v1")] == list(own)
