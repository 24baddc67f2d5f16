from everwhen.schema.drafts import FactDraft
from support.work import Work


def test_work_travels_in_an_export_and_a_later_export_brings_it_up_to_date(work, reviewer, daemon, project, tmp_path):
    copy = Work(work.client, f"{project}-copy")

    def carry_over(name):
        daemon.cli("export", tmp_path / name, "--project", project)
        daemon.cli("import", tmp_path / name, "--project", copy.project)

    fact = work.client.remember(project, [FactDraft("The queue is SQS", rule="test")]).ids[0]
    work.add("a")
    work.add("b", blockers=["a"], facts=[fact])
    goal_id = work.start("Make it fast", task="a")
    reviewer.decide(work.propose("Money is stored as integer cents."))
    carry_over("first.jsonl")
    before = copy.update("a", note="Seen in the copy")["recordedAt"]
    assert copy.ready() == copy.ready(validAt="2999-01-01") == ["a"]
    assert copy.task("b", "facts { project }") == {"facts": [{"project": copy.project}]}
    assert [entry["text"] for entry in copy.ledger()] == ["Money is stored as integer cents."]
    work.update("a", status="CLOSED")
    work.step(goal_id, "ACT", "Added an index")
    carry_over("second.jsonl")
    assert (copy.ready(), copy.ready(knownAt=before)) == (["b"], ["a"])
    assert [item["text"] for item in copy.rehydrate()["steps"]] == ["1. Did: Added an index"]
    assert work.task("a", "notes { text }") == {"notes": []}
