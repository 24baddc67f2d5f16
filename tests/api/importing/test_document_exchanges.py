"""Commits and decision records as exchanges."""

from support.exchanges import RETRIES, exchanges, turns
from support.memory import Enum, Memory

COMMITS = [Enum("COMMIT")]


def test_a_commit_keeps_its_exchange_when_a_later_import_finds_it_reverted(client, project, repository, take):
    memory = Memory(client, project)
    sha = repository.commit("2024-01-01", "Cache prices for an hour", {"src/prices.py": "ttl = 3600\n"})
    take(repository.path)
    (made,) = exchanges(memory, "id commit touched { name }", kinds=COMMITS)
    assert made["commit"] == sha and {"name": "src/prices.py"} in made["touched"]
    known_at = memory.observe("A note")["recordedAt"]

    repository.git("revert", "--no-edit", sha, day="2024-02-01")
    take(repository.path)
    fields = "id reverts { id } revertedBy { id } revisits { id } observations { tags }"
    undone, revert = exchanges(memory, fields, kinds=COMMITS)
    assert (undone["id"], undone["observations"]) == (made["id"], [{"tags": ["commit", "reverted"]}])
    assert (undone["revertedBy"], revert["reverts"]) == ([{"id": revert["id"]}], [{"id": made["id"]}])
    assert revert["revisits"] == []
    (then,) = exchanges(memory, fields, kinds=COMMITS, known_at=known_at)
    assert (then["revertedBy"], then["observations"]) == ([], [{"tags": ["commit"]}])


def test_talk_leads_to_its_commit_whichever_arrives_first(client, project, repository, take):
    memory, subject = Memory(client, project), "Retry failed webhook deliveries of the payment client with backoff"
    sha = repository.commit("2024-01-01T10:05:00Z", f"{subject}\n\n{RETRIES[3]}", {"src/retry.py": ""})

    def talk(session, command, output, **more):
        call = {"role": "TOOL", "session": session, "at": "2024-01-01T10:05:02Z", "command": command, "text": output}
        memory.observe(*turns(RETRIES, session, "2024-01-01"))
        memory.observe(call | more)

    talk("before", f'git commit -qm "{subject}"', "git commit")
    talk("failed", f'git commit -qm "{subject}"', "The hook refused.", failed=True)
    take(repository.path)
    talk("after", "git commit -F message.txt", f"[main {sha[:7]}] Retry")
    talk("other", "git commit -m 'Fix a typo'", "[main 0000000] Fix a typo")
    memory.observe({"text": "No hash", "role": "DOCUMENT", "tags": ["commit"], "at": "2024-01-01T10:06:00Z"})
    made, unnamed = exchanges(memory, "commit ledFrom { session ledTo { commit } } revisits { session }", kinds=COMMITS)
    assert sorted(each["session"] for each in made["ledFrom"]) == ["after", "before"]
    assert made["ledFrom"][0]["ledTo"] == [{"commit": sha}]
    assert not {"after", "before"} & {each["session"] for each in made["revisits"]}
    assert (unnamed["commit"], unnamed["ledFrom"]) == (None, [])


def test_forgetting_a_decision_records_exchange_takes_its_earlier_versions(client, project, repository, take):
    memory = Memory(client, project)
    record = (
        "# 1. Queue\n\nDate: 2024-01-01\n\n## Status\n\nAccepted\n\n## Context\n\n%s\n\n## Decision\n\nUse Kafka.\n"
    )
    seen = []
    for context in ("Quince needs replay.", "Plum needs replay."):
        repository.commit("2024-01-01", "Write", {"docs/adr/0001-queue.md": record % context, "docs/a.md": "# Other"})
        take(repository.path / "docs")
        seen += exchanges(memory, "id kind observations { text }")
    first, second = seen
    assert (second["id"], second["kind"], len(second["observations"])) == (first["id"], "DECISION_RECORD", 1)
    assert "Plum" in second["observations"][0]["text"]
    memory.mutate("forget", ids=[first["id"]])
    assert memory.stored_anywhere("quince") == memory.stored_anywhere("plum") == []
