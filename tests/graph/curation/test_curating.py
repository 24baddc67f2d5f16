"""Listing what stands, and acting on many facts with a way back."""

from everwhen.api.reviewer import reviewer_client
from support.memory import Enum, Memory, refused, triple
from support.work import Work


def curate(memory, action, *ids):
    return memory.mutate("curate", ids=list(ids), action=Enum(action))


def listed(memory, **arguments):
    return [each["fact"]["text"] for each in memory.read("memory", "nodes { fact { text } }", **arguments)["nodes"]]


def test_the_new_come_first_each_filter_counts_beside_the_others_and_pages_do_not_shift(client, project):
    memory = Memory(client, project)
    rule = {"text": "Never push on a Friday.", "kind": "RULE", "branch": "release"}
    old = memory.remember(triple("billing uses Stripe"), triple("billing uses Redis"), rule)
    ids = memory.remember(triple("search uses Lucene"), triple("billing uses SQS"))["ids"]
    since = {"newSince": old["recordedAt"]}
    fields = "total pageInfo { endCursor } nodes { subject isNew source } choices(of: KIND) { name count }"
    page = memory.read("memory", fields, first=3, **since)
    assert [tuple(each.values()) for each in page["nodes"]] == [
        ("billing", True, "remember"),
        ("search", True, "remember"),
        ("How to work", False, "remember"),
    ]
    assert (
        listed(memory, filter={"branch": "release"})
        == listed(memory, filter={"words": "FRIDAY push"})
        == [rule["text"]]
    )
    assert listed(memory, filter={"trust": Enum("AGENT")}) == listed(memory, filter={"source": "git"}) == []
    assert memory.read("memory", fields, filter={"kind": Enum("RULE")})["choices"] == page["choices"]

    curate(memory, "RETRACT", ids[0])
    curate(memory, "KEEP", ids[1])
    assert len(listed(memory, after=page["pageInfo"]["endCursor"], **since)) == page["total"] - 3 == 2
    assert listed(memory, filter={"only": Enum("NEW")}, **since) == []


def test_reinstating_undoes_a_retraction_with_all_its_effects_and_no_past_answer_changes(
    client, project, cli, tmp_path
):
    memory = Memory(client, project)
    memory.state("app database MySQL", exclusive=True, validFrom="2026-01-01")
    said = memory.state("app database Postgres", exclusive=True, validFrom="2026-03-01")
    fields = "id text validFrom validTo standing { pinned } replaces { text }"
    curate(memory, "PIN", *said["ids"])
    before = memory.facts(fields)
    at = curate(memory, "RETRACT", *said["ids"])["recordedAt"]
    cli("export", "--project", project, str(tmp_path / "then.jsonl"))

    def then():
        changes = memory.read("changes", "nodes { kind }", since=said["recordedAt"], known_at=at)
        return memory.texts(known_at=at), sorted(each["kind"] for each in changes["nodes"])

    assert (past := then()) == (["app database MySQL"], ["CORRECTED", "RETRACTED"])
    for _ in range(2):
        curate(memory, "REINSTATE", *said["ids"])
        assert (memory.facts(fields), then()) == (before, past)
    cli("import", "--project", project, str(tmp_path / "then.jsonl"))
    assert memory.facts(fields) == before


def test_nothing_is_done_if_one_of_the_facts_is_missing_or_approved(daemon, client, project):
    memory, work = Memory(client, project), Work(reviewer_client(daemon.home), project)
    (plain,) = memory.remember("Invoices are numbered by year.")["ids"]
    work.decide(work.propose("Use tabs."))
    (approved,) = {fact["id"] for fact in memory.facts("id")} - {plain}
    refused(lambda: curate(memory, "RETRACT", plain, approved), "FORBIDDEN")
    refused(lambda: curate(memory, "RETRACT", plain, "fact_" + "0" * 20), "NOT_FOUND")
    refused(lambda: memory.mutate("markTold", id=approved, verdict=Enum("WRONG")), "FORBIDDEN")
    refused(lambda: memory.mutate("markTold", id=approved, verdict=Enum("UNHELPFUL")), "BAD_INPUT")
    assert len(memory.texts()) == 2


def test_keeping_a_fact_vouches_for_it_against_the_changes_to_its_code_so_far(client, project):
    memory, stale = Memory(client, project), {"only": Enum("STALE")}
    fact = {"text": "Retries are set in src/retry.py.", "about": ["src/retry.py"], "validFrom": "2026-01-01"}
    gone = {"subject": "src/retry.py", "predicate": "file status", "value": "deleted", "validFrom": "2026-02-01"}
    own, _ = memory.remember(fact, gone | {"rule": "git history", "host": "git"})["ids"]
    assert listed(memory, filter=stale) == [fact["text"]]
    standing = memory.read("why", "standing { kept weight confirmedAt }", id=own)
    curate(memory, "KEEP", own)
    assert listed(memory, filter=stale) == []
    assert memory.read("why", "standing { weight }", id=own)["standing"]["weight"] > standing["standing"]["weight"]
    curate(memory, "UNKEEP", own)
    assert listed(memory, filter=stale) == [fact["text"]]
    assert memory.read("why", "standing { kept weight confirmedAt }", id=own) == standing
