"""Extraction by the calling agent, and by an endpoint. The endpoint is a stand-in on a port of our own."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from everwhen.extractors import llm
from everwhen.schema.drafts import FactDraft, ObservationDraft
from everwhen.schema.errors import BadInput, Conflict, NotFound
from everwhen.schema.kinds import Role
from everwhen.schema.model_findings import Excerpt
from everwhen.schema.settings import Llm
from support.waiting import wait_for

PENDING = "query($p: String!) { pendingPassages(project: $p) { observationId hash text } }"
COMMIT = "mutation($p: String!, $in: [ExtractionInput!]!) { commitExtraction(project: $p, passages: $in) { state } }"
FORGET = "mutation($p: String!, $id: ID!) { forget(project: $p, ids: [$id]) { state } }"
SUMMARIES = """query($p: String!, $k: DateTime) { observations(project: $p, asOf: {knownAt: $k}) { nodes {
    summary { title gist } } } }"""
TEXT = "Moin! Die Rechnungen gehen an Zephyrine. Bis morgen."
FACT = {"text": "Invoices go to Zephyrine.", "quote": "Die Rechnungen gehen an Zephyrine."}


def commit(client, project, passage, **found):
    given = {"observationId": passage["observationId"], "hash": passage["hash"], **found}
    return client.execute(COMMIT, **{"p": project, "in": [given]})


def summaries(client, project, known_at=None):
    return [each["summary"] for each in client.execute(SUMMARIES, p=project, k=known_at)["observations"]["nodes"]]


def test_an_agent_commits_findings_once_and_forgetting_reaches_them(client, daemon, project, say, current):
    before = say(TEXT).recorded_at
    (passage,) = client.execute(PENDING, p=project)["pendingPassages"]
    for _ in range(2):
        commit(
            client, project, passage, facts=[FACT], entities=[{"name": "Zephyrine"}], gist="Zephyrine gets invoices."
        )
    assert current() == [FACT["text"]]
    assert client.execute(PENDING, p=project)["pendingPassages"] == []
    assert summaries(client, project) == [{"title": None, "gist": "Zephyrine gets invoices."}]
    assert summaries(client, project, before) == [None]

    client.execute(FORGET, p=project, id=client.facts(project)[0]["id"])
    assert summaries(client, project) == [None]
    assert not any(
        b"Zephyrine" in path.read_bytes() for path in Path(daemon.home.path).glob("outbox*") if path.is_file()
    )
    with pytest.raises(Conflict):
        commit(client, project, passage, facts=[FACT])


def test_findings_must_be_in_the_passage(client, project, say):
    say(TEXT)
    say("Output of a tool, which yields no facts.", role=Role.TOOL)
    (passage,) = client.execute(PENDING, p=project)["pendingPassages"]
    for found in (
        {"facts": [FACT | {"quote": "invented"}]},
        {"entities": [{"name": "Kafka"}]},
        {"facts": [FACT | {"subject": "x"}]},
    ):
        with pytest.raises(BadInput, match="In passage 1"):
            commit(client, project, passage, **found)
    with pytest.raises(NotFound):
        commit(client, f"{project}-other", passage)
    assert client.execute(PENDING, p=project)["pendingPassages"] == [passage]


def test_a_model_cannot_retire_what_the_user_said(client, project, say):
    client.remember(project, [FactDraft(subject="invoices", predicate="go to", object="Ada", said_at=0)])
    say(TEXT)
    (passage,) = client.execute(PENDING, p=project)["pendingPassages"]
    triple = {"subject": "invoices", "predicate": "go to", "object": "Zephyr", "exclusive": True}
    commit(client, project, passage, facts=[FACT | triple])
    assert len(client.facts(project)) == 2
    assert client.execute("query($p: String!) { conflicts(project: $p) { cause } }", p=project)["conflicts"] == [
        {"cause": "TRUST"}
    ]


class StandIn(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append(
            (self.path, self.headers["Authorization"], self.rfile.read(int(self.headers["Content-Length"])))
        )
        status, content = self.server.answers[0] if len(self.server.answers) == 1 else self.server.answers.pop(0)
        if status is None:
            self.server.released.wait()
            return
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": content}}]}).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def endpoint():
    server = ThreadingHTTPServer(("127.0.0.1", 0), StandIn)
    server.requests, server.released, server.url = [], threading.Event(), f"http://127.0.0.1:{server.server_port}/v1"
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    yield server
    server.released.set()
    server.shutdown()
    server.server_close()


def ask(endpoint, status, content):
    endpoint.answers = [(status, content)]
    return llm.ask(
        Llm(endpoint.url, "small", timeout_seconds=5 if status else 0.2), Excerpt("obs", 0, TEXT), "USER", [], True
    )


@pytest.mark.parametrize(
    ("status", "content", "failure"),
    [
        (None, "", llm.UnusableAnswer),
        (200, "I cannot help.", llm.UnusableAnswer),
        (200, '{"facts": [', llm.UnusableAnswer),
        (200, None, llm.UnusableAnswer),
        (401, "", llm.EndpointDown),
    ],
)
def test_slow_malformed_and_refused_answers_are_told_apart(endpoint, status, content, failure):
    with pytest.raises(failure):
        ask(endpoint, status, content)


def test_only_the_part_of_an_answer_that_checks_out_is_kept(endpoint):
    said = {
        "facts": [FACT | {"kind": "nonsense", "subject": "half"}, FACT | {"quote": "invented"}, 7],
        "entities": "x",
        "title": [],
    }
    answer = ask(endpoint, 200, f"<think>{{hm}}</think>```json\n{json.dumps(said)}\n```")
    assert [(fact.draft.kind, fact.draft.subject, TEXT[slice(*fact.span)]) for fact in answer.findings.facts] == [
        ("FACT", None, FACT["quote"])
    ]
    assert (answer.findings.mentions, answer.title) == ([], None)


def test_an_endpoint_is_retried_asked_once_for_good_and_told_no_secret(
    make_home, endpoint, project, client, current, tmp_path
):
    endpoint.answers = [
        (503, ""),
        (200, "garbage"),
        (200, json.dumps({"facts": [FACT], "title": "Invoices", "gist": "Who."})),
    ]
    settings = {
        "url": endpoint.url,
        "model": "small",
        "api_key": "made-up",
        "summarise_from_chars": 30,
        "projects": [project],
    }
    # This home also lacks the spaCy model.
    home = make_home(settings={"llm": settings, "extraction": {"spacy_model": "/no/such/model"}}).up()
    home.client.observe(project, [ObservationDraft(f"{TEXT} DB_PASSWORD=made-up-4471")], wait=True)
    wait_for(lambda: current() == [FACT["text"]])
    assert summaries(client, project) == [{"title": "Invoices", "gist": "Who."}]

    home.client.execute("mutation($p: String!) { reextract(project: $p, wait: true) { observations } }", p=project)
    assert current() == [FACT["text"]]
    assert [request[:2] for request in endpoint.requests] == [("/v1/chat/completions", "Bearer made-up")] * 3
    assert not any(b"4471" in request[2] for request in endpoint.requests)

    (notes := tmp_path / "notes.md").write_text("# Notes\n\nInvoices go out monthly.\n", encoding="utf-8")
    commands = [("import", str(notes)), ("import", str(notes)), ("remember", "a note")]
    said = [home.cli(*command, "-p", project).stderr for command in commands]
    assert ["Extraction is reduced" in each for each in said] == [True, False, False]
