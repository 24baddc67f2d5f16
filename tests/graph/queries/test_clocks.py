from datetime import datetime

from support.memory import Memory, refused, triple


def test_april_as_known_in_may_stays_a_after_the_june_correction(memory):
    may = memory.state("app database A", exclusive=True, validFrom="2026-01-01")["recordedAt"]
    before = memory.facts("text validTo recordedTo", valid_at="2026-04-01", known_at=may)
    memory.state("app database B", exclusive=True, validFrom="2026-03-01")
    assert before == [{"text": "app database A", "validTo": None, "recordedTo": None}]
    assert memory.facts("text validTo recordedTo", valid_at="2026-04-01", known_at=may) == before
    assert memory.texts(valid_at="2026-04-01") == ["app database B"]


def test_intervals_are_half_open_and_ordered_by_instant_across_zones(memory):
    memory.state("app database MySQL", exclusive=True, validFrom="2026-03-01T10:00:00")
    memory.state("app database Postgres", exclusive=True, validFrom="2026-03-02T10:00:00+09:00")
    assert memory.texts(valid_at="2026-03-02T01:00:00Z") == ["app database Postgres"]
    assert memory.texts(valid_at="2026-03-02T00:59:59.999999Z") == ["app database MySQL"]
    (old,) = memory.facts("validFrom validTo recordedFrom", valid_at="2026-03-02T00:00:00Z")
    assert all(datetime.fromisoformat(time).tzinfo for time in old.values())


def test_a_bare_date_is_read_in_the_homes_zone_at_every_door(make_home, project):
    tokyo = make_home(env={"TZ": "Asia/Tokyo"}).up()
    memory = Memory(tokyo.client, project)
    memory.observe({"text": "the cache was flushed", "at": "2026-05-03T16:00:00Z"})
    memory.state("cache state flushed", validFrom="2026-05-04")
    assert memory.facts("validFrom") == [{"validFrom": "2026-05-04T00:00:00+09:00"}]
    assert len(memory.hits("cache flushed", filter={"since": "2026-05-04", "until": "2026-05-05"})) == 2
    assert memory.hits("cache flushed", filter={"until": "2026-05-04"}) == []
    assert len(tokyo.json("observations", "-p", project, "--since", "2026-05-04", "--until", "2026-05-05")) == 1
    assert tokyo.json("facts", "-p", project, "--valid-at", "2026-05-03T23:59") == []


def test_only_an_exclusive_slot_retires_a_fact(memory):
    for sentence in ("billing uses Postgres", "billing uses Redis", "Dana owns billing"):
        memory.state(sentence)
    assert len(memory.facts()) == 3


def test_the_vocabulary_makes_a_predicate_exclusive_and_arrival_does_not_decide(memory):
    for name, month in (("npm", 1), ("pnpm", 6), ("yarn", 3)):
        memory.state(f"repo package_manager {name}", validFrom=f"2026-{month:02}-01")
    holding = [
        memory.facts("object { name }", predicate="Package Manager", valid_at=at)
        for at in ("2026-02-01", "2026-04-01", None)
    ]
    assert [[fact["object"]["name"] for fact in facts] for facts in holding] == [["npm"], ["yarn"], ["pnpm"]]


def test_future_and_past_facts_hold_only_in_their_time(memory):
    memory.remember(
        {"text": "CI runs on Jenkins", "validFrom": "2024-01-01", "validTo": "2025-01-01"},
        {"text": "The freeze is on", "validFrom": "2999-01-01"},
    )
    assert memory.texts() == memory.recalled("Jenkins freeze") == []
    assert (
        memory.texts(valid_at="2024-06-01")
        == memory.recalled("Jenkins", valid_at="2024-06-01")
        == ["CI runs on Jenkins"]
    )


def test_saying_it_again_adds_evidence_that_earlier_answers_lack(memory):
    first, second = memory.observe("note one", "note two")["ids"]
    one = memory.state("worker needs Redis", evidence=first)
    two = memory.state("Worker needs redis", evidence=second)
    assert memory.facts("id evidence { id }") == [{"id": one["ids"][0], "evidence": [{"id": first}, {"id": second}]}]
    assert memory.facts("evidence { id }", known_at=one["recordedAt"]) == [{"evidence": [{"id": first}]}]
    memory.mutate("retractFact", id=two["ids"][0])
    assert memory.facts() == []


def test_negated_facts_are_left_out_of_a_search_by_predicate_unless_asked_for(memory):
    memory.state("app supports IE11", validFrom="2020-01-01")
    memory.state("app supports IE11", negated=True)
    assert memory.facts(predicate="supports") == memory.facts(object="ie11") == []
    assert (
        memory.facts("negated", subject="app")
        == memory.facts("negated", object="IE11", negated=True)
        == [{"negated": True}]
    )


def test_why_history_and_changes_tell_what_replaced_what(memory):
    old = memory.remember({"text": "Deploys are by hand", "validFrom": "2026-01-01", "host": "codex", "session": "s"})
    wrong, ended = memory.remember("The moon is cheese", {"text": "The office is open", "validFrom": "2026-01-01"})[
        "ids"
    ]
    since = memory.state("x y z")["recordedAt"]
    new = memory.remember(
        {"text": "A robot ships it", "supersedes": old["ids"][0], "validFrom": "2025-06-01", "reason": "speed"}
    )
    memory.mutate("retractFact", id=wrong)
    memory.mutate("endFact", id=ended, at="2026-02-01")
    why = memory.read("why", "reason replaces { text statements { host session } }", id=new["ids"][0])
    assert why == {
        "reason": "speed",
        "replaces": [{"text": "Deploys are by hand", "statements": [{"host": "codex", "session": "s"}]}],
    }
    assert memory.read("why", "holds replacedBy { id }", id=old["ids"][0]) == {
        "holds": False,
        "replacedBy": [{"id": new["ids"][0]}],
    }
    assert memory.read("why", "holds replacedBy { id }", id=old["ids"][0], known_at=since) == {
        "holds": True,
        "replacedBy": [],
    }
    changes = memory.read("changes", "nodes { kind fact { text } }", since=since)["nodes"]
    assert {change["fact"]["text"]: change["kind"] for change in changes} == {
        "The office is open": "ENDED",
        "The moon is cheese": "RETRACTED",
        "A robot ships it": "LEARNED",
        "Deploys are by hand": "CORRECTED",
    }
    assert len(memory.read("changes", "nodes { kind }", since=since, until=new["recordedAt"])["nodes"]) == 2
    versions = memory.read("history", "nodes { validTo recordedTo }", id=ended)["nodes"]
    assert [(bool(v["validTo"]), bool(v["recordedTo"])) for v in versions] == [(False, True), (True, False)]


def test_a_cursor_keeps_its_point_in_time(memory):
    ids = memory.remember(*(triple(f"hub links n{n}", validFrom=f"2026-01-0{n + 1}") for n in range(5)))["ids"]
    fields = "nodes { id } pageInfo { hasNextPage endCursor }"
    first = memory.read("facts", fields, first=3)
    memory.mutate("retractFact", id=ids[4])
    memory.state("hub links late")
    rest = memory.read("facts", fields, first=3, after=first["pageInfo"]["endCursor"])
    assert [node["id"] for node in first["nodes"] + rest["nodes"]] == ids
    assert (first["pageInfo"]["hasNextPage"], rest["pageInfo"]["hasNextPage"]) == (True, False)
    refused(lambda: memory.read("facts", fields, after="nonsense"), "BAD_INPUT", "cursor")


def test_bad_writes_name_the_cause_and_change_nothing(memory, client):
    (fact,) = memory.state("a b c", validFrom="2026-03-01")["ids"]
    parked = client.execute("{ status { parked } }")
    backwards = triple("d e f", validFrom="2026-03-01", validTo="2026-02-01")
    refused(lambda: memory.remember("fine", backwards), "BAD_INPUT", "fact 2", "2026-03-01", "2026-02-01")
    refused(lambda: memory.mutate("endFact", id=fact, at="2026-02-01"), "BAD_INPUT", "2026-03-01", "2026-02-01")
    refused(lambda: memory.remember("fine", {"text": "x", "supersedes": "fact_0"}), "NOT_FOUND", "fact_0")
    refused(lambda: memory.remember({"subject": "a", "predicate": "b"}), "BAD_INPUT", "object or value")
    refused(lambda: memory.remember(triple("a b c", value="1")), "BAD_INPUT", "not both")
    refused(lambda: memory.state("a b c", validFrom="03/04/2026"), "BAD_INPUT", "ambiguous")
    other = Memory(client, memory.project + "-other")
    for name, arguments in (("endFact", {"id": fact}), ("retractFact", {"id": fact}), ("forget", {"ids": [fact]})):
        refused(lambda: other.mutate(name, **arguments), "NOT_FOUND", "not found")  # noqa: B023
    assert memory.texts() == ["a b c"]
    assert client.execute("{ status { parked } }") == parked


def test_an_event_waits_for_a_target_that_is_still_queued_behind_it(memory):
    from everwhen.schema.ids import assertion_id

    earlier = {"text": "The old way", "key": "old", "validFrom": "2026-01-01"}
    memory.remember({"text": "The new way", "supersedes": assertion_id(memory.project, "old")}, earlier)
    assert memory.texts() == ["The new way"]


def test_the_users_own_facts_are_read_everywhere_and_the_project_wins_a_slot(memory, make_home):
    home = make_home().up()
    mine = Memory(home.client, memory.project)
    home.cli("remember", "--everywhere", "--subject", "me", "--predicate", "editor", "--object", "vim")
    home.cli("remember", "--everywhere", "--subject", "me", "--predicate", "shell", "--object", "fish")
    mine.state("me editor emacs")
    assert mine.texts() == sorted(mine.recalled("me editor shell")) == ["me editor emacs", "me shell fish"]
    assert len(mine.read("paths", "facts { project }", from_="fish", to="emacs")[0]["facts"]) == 2
    assert memory.texts() == ["me editor emacs"], "another person on the same server does not see them"
