"""Extraction by the calling agent, and by an endpoint. The endpoint is a stand-in on a port of our own."""

import json
import threading
import time
from email.utils import formatdate
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from everwhen.extractors.embed import Embedder
from everwhen.extractors.llm.endpoint import complete
from everwhen.extractors.llm.model import ModelDown, UnusableAnswer
from everwhen.extractors.llm.reading import Turn, read
from everwhen.schema.drafts import FactDraft, ObservationDraft
from everwhen.schema.errors import BadInput, Conflict, NotFound, SetupError
from everwhen.schema.kinds import Role
from everwhen.schema.model_findings import Excerpt
from everwhen.schema.settings import Embedding, Llm
from support.waiting import wait_for

PENDING = "query($p: String!) { pendingPassages(project: $p) { observationId hash text } }"
COMMIT = "mutation($p: String!, $in: [ExtractionInput!]!) { commitExtraction(project: $p, passages: $in) { state } }"
FORGET = "mutation($p: String!, $id: ID!) { forget(project: $p, ids: [$id]) { state } }"
SUMMARIES = """query($p: String!, $k: DateTime) { observations(project: $p, asOf: {knownAt: $k}) { nodes {
    summary { title gist } } } }"""
TEXT = "Moin! Schick die Rechnungen bitte an Zephyrine. Bis morgen."
FACT = {"text": "Invoices go to Zephyrine.", "quote": "Schick die Rechnungen bitte an Zephyrine."}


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
        self.server.times.append(time.monotonic())
        status, content, *headers = (
            self.server.answers[0] if len(self.server.answers) == 1 else self.server.answers.pop(0)
        )
        if status is None:
            self.server.released.wait()
            return
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        is_whole = isinstance(content, dict | list)
        self.wfile.write(json.dumps(content if is_whole else {"choices": [{"message": {"content": content}}]}).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def endpoint():
    server = ThreadingHTTPServer(("127.0.0.1", 0), StandIn)
    server.requests, server.released, server.url = [], threading.Event(), f"http://127.0.0.1:{server.server_port}/v1"
    server.times = []
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    yield server
    server.released.set()
    server.shutdown()
    server.server_close()


def ask(endpoint, status, content, *headers):
    endpoint.answers = [(status, content, *headers)]
    settings = Llm(url=endpoint.url, model="small", api_key="made-up", timeout_seconds=5 if status else 0.2)
    return read(partial(complete, settings), [Turn(Excerpt("obs", 0, TEXT), "USER", summarise=True)])[0]


@pytest.mark.parametrize(
    ("status", "content", "failure"),
    [
        (None, "", UnusableAnswer),
        (200, "I cannot help.", UnusableAnswer),
        (200, '{"facts": [', UnusableAnswer),
        (200, None, UnusableAnswer),
        (401, "", ModelDown),
    ],
)
def test_slow_malformed_and_refused_answers_are_told_apart(endpoint, status, content, failure):
    with pytest.raises(failure):
        ask(endpoint, status, content)


@pytest.mark.parametrize(
    "body",
    [
        {"error": {"message": "No\x1b quota for\nmade-up.", "code": 429}},
        {"error": "No quota for made-up"},
        [{"error": {"message": "No quota for made-up"}}],
    ],
)
def test_a_refusal_is_given_in_the_endpoints_words_without_the_key(endpoint, body):
    with pytest.raises(ModelDown, match=r"^it answered with status 429 \(No quota for …\)$"):
        ask(endpoint, 429, body)


def test_the_pause_that_an_endpoint_asks_for_is_read_in_both_forms(endpoint):
    in_an_hour = formatdate(time.time() + 3_600, usegmt=True)
    for asked, seconds in (("120", 120), (in_an_hour, 3_600), ("soon", 0), ("9" * 400, 86_400)):
        with pytest.raises(ModelDown) as failure:
            ask(endpoint, 429, {}, ("Retry-After", asked))
        assert failure.value.pause_seconds == pytest.approx(seconds, rel=0.1)


@pytest.mark.parametrize(
    "data",
    [
        [{"index": 1, "embedding": [0, 1]}, {"embedding": [1, 0]}],
        [{"embedding": [1, 0]}, {"embedding": [0, 1]}],
    ],
)
def test_embeddings_need_no_index(endpoint, tmp_path, data):
    endpoint.answers = [(200, {"data": [{"embedding": [1, 0]}]}), (200, {"data": data})]
    vectors = Embedder(str(tmp_path), Embedding(url=endpoint.url)).passages(["one", "two"])
    assert [list(each) for each in vectors] == [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("answer", "problem"),
    [
        ((200, {"data": [{"embedding": [1] * 4_097}]}), "4,097 dimensions"),
        ((404, {"error": {"message": "Pull the model first"}}), "404 .Pull the model first"),
    ],
)
def test_an_embedding_endpoint_that_cannot_be_used_says_why(endpoint, tmp_path, answer, problem):
    endpoint.answers = [answer]
    with pytest.raises(SetupError, match=problem):
        Embedder(str(tmp_path), Embedding(url=endpoint.url))


def test_a_fact_goes_to_the_new_turn_that_has_its_quote():
    texts = ["Shall I say yes?", "yes", "Done, yes."]
    turns = [Turn(Excerpt(f"obs{n}", 0, text), "USER", is_new=n > 0) for n, text in enumerate(texts)]
    given = [(3, "yes"), (1, "yes"), (None, "Done"), (1, "Shall I")]
    facts = [{"text": f"Fact {n}.", "turn": turn, "quote": quote} for n, (turn, quote) in enumerate(given)]
    answers = read(lambda *_: json.dumps({"facts": facts}), turns)
    assert {each.excerpt.text: [fact.draft.text for fact in each.findings.facts] for each in answers} == {
        "yes": ["Fact 1."],
        "Done, yes.": ["Fact 0.", "Fact 2."],
    }


def test_only_the_part_of_an_answer_that_checks_out_is_kept(endpoint):
    said = {
        "facts": [FACT | {"kind": "nonsense", "subject": "half"}, FACT | {"quote": "invented"}, 7],
        "entities": "x",
        "summaries": [{"turn": 1, "title": []}],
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
        (503, "", ("Retry-After", "2")),
        (200, "garbage"),
        (200, json.dumps({"facts": [FACT], "summaries": [{"turn": 1, "title": "Invoices", "gist": "Who."}]})),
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
    assert not any(b"4471" in request[2] or b"response_format" in request[2] for request in endpoint.requests)
    assert endpoint.times[1] >= endpoint.times[0] + 2

    (notes := tmp_path / "notes.md").write_text("# Notes\n\nInvoices go out monthly.\n", encoding="utf-8")
    commands = [("import", str(notes)), ("import", str(notes)), ("remember", "a note")]
    said = [home.cli(*command, "-p", project).stderr for command in commands]
    assert ["Extraction is reduced" in each for each in said] == [True, False, False]
