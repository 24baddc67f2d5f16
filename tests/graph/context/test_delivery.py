"""What reaches an agent through the installed hooks, with default settings."""

import json
import re
import secrets

import pytest

from everwhen.api.control.lifecycle import stopped
from everwhen.extractors.tokens import count_tokens
from everwhen.graph.context.ready import read_brief
from everwhen.schema.drafts import FactDraft, ObservationDraft
from everwhen.schema.kinds import FactKind, Role
from everwhen.schema.times import DAY, SECOND, parse_instant
from support.memory import Enum, Memory
from support.proxy import Proxy
from support.sessions import ClaudeSession, fire
from support.sites import Site, files_holding
from support.waiting import wait_for

MARCH = parse_instant("2026-03-02T12:00:00Z")
FIRST = (
    "Parcels for the islands are priced wrongly by shipping_fee in shop/fees.py.",
    "The carrier adds a ferry surcharge for island parcels. I could pass it on in full, or cap it at 9 euros.",
    "the second",
)
AMENDED = (
    "The carrier doubled its ferry surcharge, and we lose money on island parcels.",
    "I would drop the cap on the ferry surcharge for island parcels. Shall I?",
    "No, raise it to 14 euros",
)
OTHER = ("The login page flickers in dark mode.", "A stylesheet loads late. I inlined its colours.", "thanks")
TASK = "Island parcels are charged the wrong ferry surcharge. Please fix the shipping fee."
UNHELPFUL = Enum("UNHELPFUL")


def converse(client, project, session, start, turns):
    roles = (Role.USER, Role.ASSISTANT)
    drafts = [
        ObservationDraft(text, roles[number % 2], session=session, at=start + number * SECOND, host="codex")
        for number, text in enumerate(turns)
    ]
    return client.observe(project, drafts, wait=True).ids


def remembered(client, project):
    for session, days, turns in (("a", 0, FIRST), ("b", 1, OTHER), ("c", 60, AMENDED), ("d", 61, ("go on", "Done."))):
        converse(client, project, session, MARCH + days * DAY, turns)
    client.wait_until_applied()


class Agent:
    def __init__(self, home, project, folder):
        self._home, self._project, self.session = home, project, ClaudeSession(folder, secrets.token_hex(4))

    def event(self, name, **fields):
        return self._fire(self.session.event(name, **fields))

    def prompt(self, text):
        return self.event("UserPromptSubmit", prompt=text)

    def read(self, file, content=""):
        return self._fire(self.session.tool("Read", {"file_path": f"{self.session.cwd}/{file}"}, content).payloads[-1])

    def _fire(self, payload):
        printed = fire(self._home, payload, env={"EVERWHEN_PROJECT": self._project})
        return json.loads(printed)["hookSpecificOutput"]["additionalContext"] if printed else ""


@pytest.fixture
def first_told(daemon, project, tmp_path):
    """A hook does not wait for a busy daemon, so this asks in new sessions until one is told something."""

    def ask(act, home=daemon):
        return wait_for(lambda: (text := act(agent := Agent(home, project, tmp_path))) and (agent, text))

    return ask


def context(client, project, query=None, **more):
    document = """query($project: String!, $query: String, $file: String, $reader: Reader, $asOf: AsOf) {
      context(project: $project, query: $query, file: $file, reader: $reader, asOf: $asOf) { text marks } }"""
    return client.execute(document, project=project, query=query, **more)["context"]


def assert_amended(text):
    assert text.index("Shall I?") < text.index("- user: No, raise it to 14 euros") < text.index("the second")
    assert all("outdated" in line for line in text.splitlines() if "9 euros" in line or "the second" in line)
    assert "flickers" not in text


def test_a_task_gets_the_latest_word_first_once_and_the_user_can_see_it(daemon, client, project, first_told):
    remembered(client, project)
    agent, text = first_told(lambda agent: agent.prompt(TASK))
    assert_amended(text)
    assert agent.prompt(f"{TASK} It is urgent.") == agent.prompt("yes, go ahead") == agent.read("shop/fees.py") == ""
    assert text in daemon.cli("context", "--project", project, "--session", agent.session.session).stdout
    agent.event("PreCompact")
    assert "14 euros" in agent.read("shop/fees.py")

    explained = daemon.cli("context", "--project", project, "--explain", TASK).stdout
    assert_amended(explained)
    assert "is shown: it scores" in explained
    assert "14 euros" not in (then := context(client, project, TASK, asOf={"validAt": "2026-04-01"})["text"])
    assert "- user: the second" in then


def test_other_subjects_and_a_sessions_own_turns_bring_nothing(client, project):
    remembered(client, project)
    converse(client, project, "e", MARCH, ["注文はキューで処理することにしました。", "はい、そのようにします。"])
    converse(client, project, "f", MARCH, ["订单是用消息队列来处理的，我们已经决定了。", "好的，就这样做。"])
    for prompt in (
        "Add a Prometheus exporter for the scheduler",
        "画像は圧縮することにしましたか",
        "我们是不是已经决定了图片的大小？",
    ):
        assert context(client, project, prompt)["text"] == "", prompt
    assert "消息队列" in context(client, project, "订单的消息队列又堵了")["text"]
    assert "flickers" in context(client, project, "the login page flickers again")["text"]
    assert context(client, project, "the login page flickers again", reader={"session": "b"})["text"] == ""


def test_a_file_brings_the_talk_about_a_function_that_it_defines(client, project, first_told):
    remembered(client, project)
    assert "14 euros" in first_told(lambda agent: agent.read("shop/moved.py", "def shipping_fee(parcel): ..."))[1]


def test_a_host_is_not_told_its_own_instruction_file(client, project):
    rule = "Database migrations are squashed before each quarterly release."
    client.observe(project, [ObservationDraft(rule, Role.DOCUMENT, source="CLAUDE.md")], wait=True)
    told = {
        host: context(client, project, "When are database migrations squashed?", reader={"host": host})["text"]
        for host in ("claude-code", "codex")
    }
    assert told["claude-code"] == "" and rule in told["codex"]


def test_a_resumed_session_gets_only_what_is_new_and_no_session_passes_its_budget(daemon, client, project, tmp_path):
    client.remember(project, [FactDraft(f"Never ship part {n} on a Friday", kind=FactKind.RULE) for n in range(40)])
    client.wait_until_applied()
    agent = Agent(daemon, project, tmp_path)
    given = [agent.event("SessionStart", source="startup")]
    assert "Friday" in given[0] and agent.event("SessionStart", source="resume") == ""
    client.remember(project, [FactDraft("I prefer short answers", kind=FactKind.PREFERENCE)])
    client.wait_until_applied()
    given.append(agent.event("SessionStart", source="resume"))
    assert "short answers" in given[1] and "Friday" not in given[1]
    for _ in range(6):
        agent.event("PreCompact")
        given.append(agent.event("SessionStart", source="compact"))
    assert "Friday" in given[2] and 4_500 < sum(map(count_tokens, given)) <= 5_000


def test_the_decision_arrives_without_neo4j_and_without_the_daemon_until_it_is_forgotten(
    neo4j, project, first_told, tmp_path
):
    (folder := tmp_path / "site").mkdir()
    with Proxy(neo4j) as proxy, Site(folder, proxy, {"context": {"brief_tokens": 150}}) as site:
        remembered(site.client, project)
        (secret,) = converse(site.client, project, "c", MARCH + 60 * DAY + 9 * SECOND, ["yes, and keep PLUM-73 quiet"])
        about_a_file = FactDraft("Amounts in shop/ledger.py are in cents.", about=("shop/ledger.py",))
        ruling = (FactDraft(f"Never ship part {n}", kind=FactKind.RULE) for n in range(9))
        on_a_file, *rules = site.client.remember(project, [about_a_file, *ruling]).ids

        def mark(item, verdict):
            assert Memory(site.client, project).mutate("markTold", id=item, verdict=verdict)["state"] == "QUEUED"

        wait_for(lambda: "fallback.sqlite" in files_holding(site, "ship part 8"))
        assert (
            0
            < site.client.execute("query($p: String!) { brief(project: $p) { tokens } }", p=project)["brief"]["tokens"]
            <= 150
        )
        site.disconnect()
        agent, text = first_told(lambda agent: agent.prompt(TASK), site)
        assert_amended(text)
        amended = re.search(r"exc_\w+", context(site.client, project, TASK)["text"])[0]
        mark(amended, UNHELPFUL)
        assert "14 euros" not in context(site.client, project, TASK)["text"]
        mark(amended, None)
        assert "ledger.py" in context(site.client, project, file="shop/ledger.py")["text"]
        rule = next(each for each in rules if each in read_brief(site.home, project))
        for item in (on_a_file, rule):
            mark(item, UNHELPFUL)
        query = """query($s: String!) {
          told(project: $project, session: $s) { items { id } } marked(project: $project) { id } }"""
        seen = Memory(site.client, project).ask(query, s=agent.session.session)
        assert {"id": amended} in seen["told"][0]["items"] and seen["marked"] == [{"id": rule}, {"id": on_a_file}]
        with stopped(site.home):
            assert Agent(site, project, tmp_path).read("shop/ledger.py") == ""
            brief = Agent(site, project, tmp_path).event("SessionStart", source="startup")
            assert "Never ship" in brief and rule not in brief
            assert_amended(text := Agent(site, project, tmp_path).prompt(TASK))
            assert "PLUM-73" in text

        forget = "mutation($p: String!, $id: ID!) { forget(project: $p, ids: [$id]) { state } }"
        site.client.execute(forget, p=project, id=secret)
        with stopped(site.home):
            assert Agent(site, project, tmp_path).prompt(TASK) == ""
        site.reconnect()
        wait_for(lambda: not files_holding(site, "PLUM-73"))
