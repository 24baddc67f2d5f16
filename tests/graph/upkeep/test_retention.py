import json

import pytest

from everwhen.graph.context.usage import note_injection
from everwhen.schema.errors import BadInput
from everwhen.schema.kinds import Role, Tier
from support.memories import call, user


def stored(memories) -> set[str]:
    return {each["id"] for each in memories.read("observations", "nodes { id }")["nodes"]}


def test_retention_is_off_unless_asked_for(memories):
    memories.observe("an expired scratch note", days=900, tier=Tier.WORKING)
    assert memories.write("applyRetention", "enabled observations") == {"enabled": False, "observations": 0}
    with pytest.raises(BadInput, match="ttl_days"):
        memories.write("applyRetention", "enabled", rules={"ttlDays": -1})


def test_it_previews_spares_what_matters_and_is_logged(memories, cli, project):
    chat, evidence, pinned = memories.session("old", 400, user("hello there"), user("see the wiki"), call("make a"))
    said, output = memories.session("newer", 60, user("how is it going"), call("make quokka"))
    document = memories.observe("# Guide", days=500, role=Role.DOCUMENT, source="guide.md")
    memories.remember("The wiki is the source of truth", evidence=evidence)
    memories.write("pin", id=pinned)
    everything = stored(memories)
    rules = ("retention", "-p", project, "--ttl-days", "365", "--tool-output-days", "30")

    preview = json.loads(cli(*rules, "--json").stdout)
    assert (set(preview["exampleIds"]), preview["spared"], stored(memories)) == ({chat, output}, 3, everything)
    assert "Erased 2 observations" in cli(*rules, "--apply").stdout
    assert stored(memories) == {evidence, pinned, said, document}
    entry = memories.read("auditLog", "nodes { action targets }")["nodes"][0]
    assert (entry["action"], set(entry["targets"])) == ("retention", {chat, output})


def test_the_cap_takes_the_oldest_tool_output_first(memories):
    prompt, oldest, newest = memories.session("s", 5, user("w " * 200), call("a" + " x" * 200), call("b" + " y" * 200))
    report = memories.write("applyRetention", "exampleIds megabytesLeft", rules={"maxMegabytes": 0.001})
    assert report["exampleIds"] == [oldest] and report["megabytesLeft"] <= 0.001
    assert stored(memories) == {prompt, newest}


def test_the_audit_log_names_who_and_what_without_the_text(memories, cli, project):
    old = memories.remember(subject="vault", predicate="code", value="MANGO-1", exclusive=True, days=3)
    new = memories.remember(subject="vault", predicate="code", value="MANGO-2", exclusive=True, days=2)
    ended = memories.remember("The MANGO rollout is frozen", days=1)
    memories.write("endFact", id=ended)
    memories.write("forget", ids=[ended])
    printed = cli("audit", "-p", project, "--json").stdout
    entries = json.loads(printed)
    assert [(each["action"], each["targets"]) for each in entries] == [
        ("forget", [ended]),
        ("end_fact", [ended]),
        ("replace_fact", [old]),
    ]
    assert entries[2]["id"] == new and all(each["recordedBy"] and each["machine"] for each in entries)
    assert "MANGO" not in printed


def test_stats_count_by_kind_host_month_and_tokens(memories, daemon, project):
    memories.observe("hello", days=70, host="codex", session="s")
    memories.observe("ls", role=Role.TOOL, host="cursor")
    note_injection(daemon.home, project, "one of the two")
    stats = daemon.json("stats", "-p", project)
    assert (stats["observations"], stats["sessions"], stats["injections"]) == (2, 1, 1)
    assert {each["name"] for each in stats["hosts"] + stats["kinds"]} == {"codex", "cursor", "USER", "TOOL"}
    assert [each["count"] for each in stats["growth"]] == [1, 1]
    assert stats["tokensInjected"] >= 4 and stats["diskBytes"] > 0
