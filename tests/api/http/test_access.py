"""Who gets into the daemon, over real HTTP and WebSockets."""

import json
import os
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from starlette.applications import Starlette
from starlette.routing import WebSocketRoute
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from everwhen.api.caller import Caller
from everwhen.api.cli.browser import sign_in_link
from everwhen.api.client import Client
from everwhen.api.daemon.http import HttpServer
from everwhen.api.http.access import sessions, tokens
from everwhen.api.http.access.guard import Guard
from everwhen.api.http.access.origins import check_host
from everwhen.graph.home import Home
from everwhen.graph.server import ports
from everwhen.schema import limits
from everwhen.schema.drafts import FactDraft
from everwhen.schema.errors import BadInput, Conflict, DaemonUnavailable, Forbidden, NotFound, Unauthenticated
from everwhen.schema.settings import Daemon

STATUS = {"query": "{ status { pending } }"}


def refusal(response):
    """The status and code of an answer that holds no data and allows no other site to read it."""
    assert "data" not in response.json()
    assert not any(name.startswith("access-control") for name in response.headers)
    return response.status_code, response.json()["errors"][0]["extensions"]["code"]


@pytest.fixture
def open_socket(daemon):
    """Opens a WebSocket to an echo behind the guard of the daemon's home."""

    async def echo(socket):
        await socket.accept()
        async for text in socket.iter_text():
            await socket.send_text(f"{socket.state.caller.name}: {text}")

    listener = ports.listen(ports.LOOPBACK, 0)
    address = f"ws://{ports.LOOPBACK}:{listener.getsockname()[1]}/"
    server = HttpServer(Guard(Starlette(routes=[WebSocketRoute("/", echo)]), daemon.home, Daemon()), listener)
    server.start()
    yield lambda **headers: connect(address, additional_headers=headers, proxy=None)
    server.stop()


def signed_in(daemon, link=None):
    """Holds the cookie, and sends the key as the page does."""
    browser = daemon.http(token="")
    page = browser.get(link or sign_in_link(daemon.home, review=True))
    browser.headers[sessions.KEY_HEADER] = re.search(r'data-key="(\w+)"', page.text)[1]
    return browser


@pytest.mark.parametrize("header", [None, "Bearer", "Bearer wrong", "Basic {}", "{}", "Bearer {}x", "Bearer é"])
def test_without_the_token_nothing_is_answered(daemon, header):
    headers = {"Authorization": header.format(daemon.home.token()).encode()} if header else {}
    for method, path in (("POST", "/graphql"), ("GET", "/graphql"), ("POST", "/wake"), ("GET", "/assets/react.js")):
        response = daemon.http(token="").request(method, path, json=STATUS, headers=headers)
        assert refusal(response) == (401, "UNAUTHENTICATED")


@pytest.mark.parametrize("token", ["", None], ids=["no token", "token"])
@pytest.mark.parametrize("origin", ["https://other.example", "null", "http://127.0.0.1:1", "{}.other.example", ""])
def test_another_site_is_refused(daemon, origin, token):
    headers = {"Origin": origin.format(daemon.url)}
    for method in ("POST", "OPTIONS"):
        response = daemon.http(token).request(method, "/graphql", json=STATUS, headers=headers)
        assert refusal(response) == (403, "FORBIDDEN")


@pytest.mark.parametrize("host", ["other.example", "localhost.other.example", "127.0.0.1.other.example", "a@localhost"])
def test_a_foreign_host_name_is_refused_even_with_the_token(daemon, host):
    response = daemon.http().post("/graphql", json=STATUS, headers={"Host": host, "Origin": f"http://{host}"})
    assert refusal(response) == (403, "FORBIDDEN")


@pytest.mark.parametrize("host", ["localhost:9", "LOCALHOST", "[::1]:9"])
def test_our_own_names_work_through_a_tunnel(daemon, host):
    response = daemon.http().post("/graphql", json=STATUS, headers={"Host": host, "Origin": f"http://{host}"})
    assert "pending" in response.json()["data"]["status"]


def test_other_names_and_addresses_must_be_asked_for():
    check_host("memory.example:80", Daemon(allowed_hosts=("Memory.example",)))
    check_host("192.0.2.1", Daemon(bind="0.0.0.0"))
    for host, settings in (("192.0.2.1", Daemon()), ("memory.example", Daemon(bind="0.0.0.0")), ("", Daemon())):
        with pytest.raises(Forbidden):
            check_host(host, settings)


@pytest.mark.parametrize("chunked", [False, True])
def test_a_request_is_refused_one_byte_past_the_limit(daemon, chunked):
    def post(size):
        body = json.dumps(STATUS).encode().ljust(size)
        content = iter([body[:1000], body[1000:]]) if chunked else body
        return daemon.http().post("/graphql", content=content, headers={"Content-Type": "application/json"})

    assert "status" in post(limits.REQUEST_BYTES).json()["data"]
    assert refusal(post(limits.REQUEST_BYTES + 1)) == (413, "LIMIT_EXCEEDED")


@pytest.mark.parametrize("path", ["/docs", "/redoc", "/assets/..%2Ftoken", "/assets/token", "/playground/__init__.py"])
def test_only_what_we_serve_is_found(daemon, path):
    assert refusal(daemon.http().get(path)) == (404, "NOT_FOUND")


def test_a_socket_needs_the_token_and_our_origin(daemon, open_socket):
    bearer = f"Bearer {daemon.home.token()}"
    with open_socket(Authorization=bearer) as socket:
        socket.send("hello")
        assert socket.recv() == "owner: hello"
    for headers in ({}, {"Authorization": bearer, "Origin": "https://other.example"}):
        with pytest.raises(InvalidStatus, match="403"), open_socket(**headers):
            pass


def test_revoking_a_token_ends_its_requests_and_its_socket(daemon, open_socket, project):
    token = daemon.json("token", "issue", project)["token"]
    assert token not in Path(daemon.home.file("tokens.json")).read_text()
    assert project in [issued["name"] for issued in daemon.json("token", "list")]
    guest = Client(url=daemon.url, token=token)
    guest.execute(STATUS["query"])
    with open_socket(Authorization=f"Bearer {token}") as socket:
        socket.send("before")
        assert socket.recv() == f"{project}: before"
        daemon.cli("token", "revoke", project)
        socket.send("after")
        with pytest.raises(ConnectionClosed):
            socket.recv()
    with pytest.raises(Unauthenticated):
        guest.execute(STATUS["query"])


def test_an_issued_token_can_do_only_what_it_was_issued_for(daemon, client, project):
    client.remember(project, [FactDraft(subject="api", predicate="port", value="8080")])
    token = daemon.json("token", "issue", project, "--read-only", "--project", project)["token"]
    guest = Client(url=daemon.url, token=token)
    assert [fact["value"] for fact in guest.facts(project)] == ["8080"]
    with pytest.raises(Forbidden):
        guest.facts(f"{project}-other")
    with pytest.raises(Forbidden):
        guest.remember(project, [FactDraft(text="not allowed")])
    assert refusal(daemon.http(token).post("/sign-in-codes", json={})) == (403, "FORBIDDEN")


def test_token_names_are_checked(tmp_path):
    home = Home(tmp_path)
    tokens.issue(home, "ci", False, None)
    for name, error in (("ci", Conflict), ("Owner", BadInput), ("", BadInput), ("a\nb", BadInput)):
        with pytest.raises(error):
            tokens.issue(home, name, False, None)
    with pytest.raises(NotFound):
        tokens.revoke(home, "other")


def test_a_sign_in_link_works_once_and_leaves_no_token_behind(daemon):
    link = daemon.json("open", "--playground")["url"]
    browser = daemon.http(token="")
    response = browser.get(link)
    cookie = response.headers["set-cookie"]
    browser.headers[sessions.KEY_HEADER] = re.search(r'data-key="(\w+)" data-page="/graphql"', response.text)[1]
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie
    assert "status" in browser.post("/graphql", json=STATUS, headers={"Origin": daemon.url}).json()["data"]
    assert daemon.http(token="").get(link).status_code == 401
    logs = "".join(path.read_text() for path in Path(daemon.home.file("logs")).iterdir())
    assert daemon.home.token() not in link + cookie + response.text + logs
    assert link.partition("=")[2] not in logs


def test_the_cookie_is_useless_to_a_page_from_another_local_server(daemon):
    browser = signed_in(daemon)
    assert browser.get("/graphql", headers={"Sec-Fetch-Site": "same-origin"}).status_code == 200
    assert browser.get("/graphql", headers={"Sec-Fetch-Site": "same-site"}).status_code == 401
    assert browser.post("/graphql", json=STATUS, headers={"Origin": "http://127.0.0.1:1"}).status_code == 403
    assert browser.post("/sign-in-codes", json={}).status_code == 403


def test_the_cookie_that_another_port_receives_gets_no_data(daemon):
    browser, other = signed_in(daemon), signed_in(daemon, sign_in_link(daemon.home))
    assert browser.post("/graphql", json={"query": "{ viewer { reviewer } }"}).json()["data"]["viewer"]["reviewer"]
    # What a server on another port could send again, as if it were the page.
    stolen = daemon.http(token="")
    stolen.cookies = browser.cookies
    for key in ("", other.headers[sessions.KEY_HEADER], *browser.cookies.values()):
        headers = {"Origin": daemon.url, "Sec-Fetch-Site": "same-origin", sessions.KEY_HEADER: key}
        for method, path in (("POST", "/graphql"), ("POST", "/mcp"), ("POST", "/v1/recall"), ("GET", "/export")):
            assert refusal(stolen.request(method, path, json=STATUS, headers=headers)) == (401, "UNAUTHENTICATED")
    browser.cookies.clear()
    assert browser.post("/graphql", json=STATUS).status_code == 401


def test_the_client_sends_the_homes_token_only_to_its_own_daemon(daemon, tmp_path, monkeypatch):
    seen = []

    class Other(BaseHTTPRequestHandler):
        def do_POST(self):
            seen.append((self.path, self.headers["Authorization"]))
            self.rfile.read(int(self.headers["Content-Length"]))
            self.wfile.write(b'HTTP/1.0 200 OK\r\n\r\n{"data": {}}')

    monkeypatch.setenv("EVERWHEN_HOME", daemon.home.path)
    with HTTPServer((ports.LOOPBACK, 0), Other) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://{ports.LOOPBACK}:{server.server_port}"
        for client, error in ((Client(url=url), Unauthenticated), (Client(tmp_path, url=url), DaemonUnavailable)):
            with pytest.raises(error, match="no other gets its token"):
                client.execute(STATUS["query"])
        for path in ("", "/graphql", "/memory/", "/memory/graphql"):
            Client(url=url + path, token="given").execute(STATUS["query"])
        server.shutdown()
    assert seen == [(path, "Bearer given") for path in ("/graphql", "/graphql", "/memory/graphql", "/memory/graphql")]
    for url in (f"{daemon.url}/graphql", daemon.url.replace(ports.LOOPBACK, "localhost")):
        assert Client(url=url).execute(STATUS["query"])


@pytest.mark.parametrize("review", [False, True])
def test_only_the_review_token_makes_a_reviewing_session(daemon, review):
    link = daemon.json("open", *(["--review"] if review else []))["url"]
    cookie = daemon.http(token="").get(link).cookies[sessions.cookie_name(daemon.home)]
    assert sessions.caller_for_session(daemon.home, cookie, time.time()) == Caller(reviewer=review)


def test_a_session_cannot_be_altered_and_ends_with_time_or_with_the_token(tmp_path):
    home = Home(tmp_path)
    cookie = sessions.new_session(home, reviewer=False, now=1000)
    assert sessions.caller_for_session(home, cookie, 1001) == Caller()
    assert sessions.caller_for_session(home, cookie, 1000 + sessions.SESSION_SECONDS) is None
    for altered in (cookie.replace("owner", "review"), cookie.replace(".", ".9", 1), "", "..", "é.é.é"):
        assert sessions.caller_for_session(home, altered, 1001) is None
    os.unlink(home.file("token"))
    assert sessions.caller_for_session(home, cookie, 1001) is None


def test_a_code_expires(monkeypatch):
    monkeypatch.setattr(sessions, "CODE_SECONDS", -1)
    codes = sessions.SignInCodes()
    assert codes.spend(codes.make(False, "/")) is None
