import contextlib
import json
import time

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from everwhen.api.http.access import tokens
from everwhen.api.http.access.sessions import KEY_PROTOCOL, cookie_name, new_session, session_key
from everwhen.schema.drafts import FactDraft
from everwhen.schema.kinds import FactKind
from support.work import Work

FEED = "subscription($p: String!) { activity(project: $p) { state total events { id kind text } } }"


@contextlib.contextmanager
def socket_to(daemon, token=None, key=None, **headers):
    headers = headers or {"Authorization": f"Bearer {token or daemon.home.token()}"}
    address = daemon.url.replace("http", "ws") + "/graphql"
    protocols = ["graphql-transport-ws", *([KEY_PROTOCOL + key] if key else [])]
    with connect(address, subprotocols=protocols, additional_headers=headers, proxy=None) as socket:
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
    for sent in (own | {"Origin": "http://other.example"}, own | {"Origin": daemon.url, "key": None}):
        with pytest.raises(InvalidStatus, match="403"), socket_to(daemon, **sent):
            pass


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
