import contextlib
import json
import time
from functools import partial

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from everwhen.api.http.access import socket_opening, tokens
from everwhen.api.http.access.guard import Guard
from everwhen.api.http.access.sessions import KEY_PROTOCOL, cookie_name, new_session, session_key
from everwhen.api.http.access.socket_opening import PROTOCOL
from everwhen.api.http.routes import subscriptions
from everwhen.schema.drafts import FactDraft
from everwhen.schema.kinds import FactKind
from everwhen.schema.settings import Daemon
from support.homes import ScratchHome
from support.work import Work

FEED = "subscription($p: String!) { activity(project: $p) { state total events { id kind text } } }"


def bare_socket(daemon, *protocols, **headers):
    address = daemon.url.replace("http", "ws") + "/graphql"
    return connect(address, subprotocols=[PROTOCOL, *protocols], additional_headers=headers, proxy=None)


@contextlib.contextmanager
def socket_to(daemon, token=None, key=None, **headers):
    headers = headers or {"Authorization": f"Bearer {token or daemon.home.token()}"}
    with bare_socket(daemon, *([KEY_PROTOCOL + key] if key else []), **headers) as socket:
        assert exchange(socket, type="connection_init") == {"type": "connection_ack"}
        yield socket


def heard(socket):
    return json.loads(socket.recv(60))


def exchange(socket, **message):
    socket.send(json.dumps(message))
    return heard(socket)


def subscribe(socket, query, project):
    socket.send(json.dumps({"type": "subscribe", "id": "1", "payload": {"query": query, "variables": {"p": project}}}))


def test_the_feed_tells_of_its_own_project_only_and_redacted(daemon, client, project):
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    with socket_to(daemon) as socket:
        subscribe(socket, FEED, project)
        client.remember(f"{project}-other", [FactDraft("Elsewhere.")])
        receipt = client.remember(project, [FactDraft(f"The token is {secret}")])
        told = [heard(socket)["payload"]["data"]["activity"] for _ in range(2)]
    assert {each["state"] for each in told} == {"QUEUED", "APPLIED"}
    for (event,) in (each["events"] for each in told):
        assert (event["id"], event["kind"]) == (receipt.ids[0], "remember")
        assert event["text"].startswith("The token is") and secret not in event["text"]


@pytest.mark.parametrize(
    ("query", "code"),
    [
        (FEED, "FORBIDDEN"),
        ('mutation($p: String!) { remember(project: $p, facts: [{text: "x"}]) { ids } }', "BAD_INPUT"),
        ("subscription { nothing }", "BAD_INPUT"),
        ("{", "BAD_INPUT"),
        ("fragment f on Status { graphUp }", "BAD_INPUT"),
    ],
)
def test_a_refused_operation_gets_a_code_and_the_socket_stays(daemon, project, query, code):
    with socket_to(daemon, tokens.issue(daemon.home, project, True, ["another"])) as socket:
        subscribe(socket, query, project)
        answer = heard(socket)
        assert (answer["type"], answer["payload"][0]["extensions"]["code"]) == ("error", code)
        assert exchange(socket, type="ping") == {"type": "pong"}


@pytest.mark.parametrize("frame", ["not JSON", "[]", '{"type": "subscribe", "id": "1"}', b"\x00"])
def test_a_malformed_message_closes_the_socket(daemon, frame):
    with socket_to(daemon) as socket, pytest.raises(ConnectionClosed, match="4400"):
        socket.send(frame)
        heard(socket)


def test_the_cookie_opens_the_feed_only_with_its_key_and_from_our_own_pages(daemon):
    session = new_session(daemon.home, False, time.time())
    own = {"key": session_key(daemon.home, session), "Cookie": f"{cookie_name(daemon.home)}={session}"}
    with socket_to(daemon, **own, Origin=daemon.url) as socket:
        assert exchange(socket, type="ping") == {"type": "pong"}
    for sent in (own | {"Origin": "http://other.example"}, own | {"key": "wrong"}, {"Origin": "http://other.example"}):
        with pytest.raises(InvalidStatus, match="403"), socket_to(daemon, **sent):
            pass
    with pytest.raises(ConnectionClosed, match="4403"), socket_to(daemon, **own | {"key": None}):
        pass


def test_a_token_in_connection_init_has_its_own_rights_until_it_is_revoked(daemon, project):
    payload = {"Authorization": f"Bearer {tokens.issue(daemon.home, project, True, ['another'])}"}
    with bare_socket(daemon) as socket:
        assert exchange(socket, type="connection_init", payload=payload) == {"type": "connection_ack"}
        subscribe(socket, FEED, project)
        assert heard(socket)["payload"][0]["extensions"]["code"] == "FORBIDDEN"
        tokens.revoke(daemon.home, project)
        with pytest.raises(ConnectionClosed, match="1008"):
            exchange(socket, type="ping")


@pytest.mark.parametrize(
    ("first", "code"),
    [
        ({"type": "connection_init", "payload": {"Authorization": "Bearer wrong"}}, "4403"),
        ({"type": "connection_init", "payload": {"Authorization": "Bearer 密"}}, "4403"),
        ({"type": "connection_init", "payload": None}, "4403"),
        ({"type": "subscribe", "id": "1", "payload": {"query": FEED}}, "4401"),
    ],
)
def test_a_socket_without_a_token_gets_nothing(daemon, first, code):
    with bare_socket(daemon) as socket, pytest.raises(ConnectionClosed, match=code):
        exchange(socket, **first)


def test_a_second_connection_init_closes_the_socket(daemon):
    with socket_to(daemon) as socket, pytest.raises(ConnectionClosed, match="4429"):
        exchange(socket, type="connection_init")


def test_only_a_socket_that_sends_no_connection_init_is_closed_for_silence(tmp_path, monkeypatch):
    monkeypatch.setattr(socket_opening, "_OPENING_SECONDS", 0.5)
    home = ScratchHome(tmp_path).home
    subscriptions.attach(app := FastAPI(), None)
    open_one = partial(TestClient(Guard(app, home, Daemon())).websocket_connect, "ws://localhost/graphql", [PROTOCOL])
    with open_one(headers={"Authorization": f"Bearer {home.token()}"}) as greeted:
        greeted.send_json({"type": "connection_init"})
        assert greeted.receive_json() == {"type": "connection_ack"}
        for headers in ({}, {"Authorization": f"Bearer {home.token()}"}):
            with open_one(headers=headers) as silent:
                assert silent.receive()["code"] == 4408
        greeted.send_json({"type": "ping"})
        assert greeted.receive_json() == {"type": "pong"}


def test_another_token_does_not_get_the_brief_that_is_kept_for_the_owner(daemon, client, project):
    client.remember(project, [FactDraft("The build uses Bazel.")])
    mine = client.remember("@user", [FactDraft(f"Always greet {project}-owner.", kind=FactKind.RULE)]).ids
    try:
        client.wait_until_applied()
        request = {"query": f'{{ sessionBrief(project: "{project}") }}'}
        assert f"{project}-owner" in client.execute(request["query"])["sessionBrief"]
        theirs = daemon.http(tokens.issue(daemon.home, project, True, None)).post("/graphql", json=request).text
        assert "Bazel" in theirs and f"{project}-owner" not in theirs
    finally:
        Work(client, "@user").forget(*mine)
