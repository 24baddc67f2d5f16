import gzip
import json

from support.beads import Scan, differences
from support.data import shared_data


def issue(key, *dependencies, **fields):
    links = [{"issue_id": key, "depends_on_id": target, "type": kind} for kind, target in dependencies]
    times = dict.fromkeys(("created_at", "updated_at"), "2025-03-01T08:00:00.123456789-08:00")
    return {"id": key, "title": key, "status": "open", "issue_type": "task", "dependencies": links, **times, **fields}


def write(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def test_real_beads_issues_agree_with_a_plain_scan(daemon, project, tmp_path):
    with gzip.open(shared_data("beads", "issues.jsonl.gz"), "rt", encoding="utf-8") as file:
        records = [json.loads(line) for line in file]
    # The benchmark takes them all.
    records = [each for place, each in enumerate(records) if place < 200 or each["status"] in ("open", "hooked")]
    daemon.cli("import", write(tmp_path / "issues.jsonl", records), "--project", project)
    scan, moment = Scan(records), "2025-11-05T00:00:00+00:00"
    assert all((scan.links, scan.ready(), scan.open_on(moment)))
    assert not any(differences(scan, daemon, project, [moment]).values())


def test_a_later_beads_export_brings_tasks_up_to_date_and_keeps_local_work(work, daemon, project, tmp_path):
    records = [
        issue("waits", ("waits-for", "epic")),
        issue("epic"),
        issue("part", ("parent-child", "epic"), comments=[{"author": "ann", "text": "Begun"}]),
        issue("linked", ("blocks", "pin"), ("Blocks ", "epic"), priority="P1"),
        issue("pin", status="pinned"),
        issue("gone"),
        issue("bad", priority=9),
        {"_type": "memory", "key": "db", "value": "Backups run at night"},
    ]
    path = write(tmp_path / "issues.jsonl", records)
    summary = daemon.json("import", path, "--project", project)
    assert (summary["taken"]["tasks"], summary["taken"]["facts"], len(summary["skipped"])) == (6, 1, 1)
    assert set(work.ready()) == {"epic", "part", "gone"}
    work.update("part", title="Renamed here")
    later = {"updated_at": "2025-04-01T00:00:00Z"}
    records[2] |= later | {"status": "closed", "closed_at": "2025-03-20T00:00:00Z", "title": "Renamed there"}
    records[3] = issue("linked", **later)
    records[5]["status"] = "tombstone"
    assert daemon.json("import", write(path, records), "--project", project)["taken"]["tasks"] == 2
    assert set(work.ready()) == {"waits", "epic", "linked"}
    assert set(work.ready(validAt="2025-03-10")) == {"epic", "part", "gone"}
    assert work.task("part", "title notes { text }") == {"title": "Renamed here", "notes": [{"text": "Begun"}]}


def test_a_mneme_ledger_comes_in_approved_only_when_it_is_named(work, daemon, project, tmp_path):
    root = tmp_path / ".ledger"
    (root / "proposals").mkdir(parents=True)
    (root / "facts").mkdir()
    (root / "facts" / "invariants.md").write_text("# Invariants\n\n<!--\nExample:\n\n1. Not a fact\n-->\n")
    (root / "facts" / "performance_rules.md").write_text(
        "# Performance\n\n## Queries\n\n1. **No N+1**\n   - Fix: batch them\n\nPages hold 50 rows.\n"
    )
    for status, content in (("approved", "Pages hold 50 rows."), ("pending", "Cache it."), ("rejected", "Guess.")):
        dates = {"created": "2025-02-01T12:00:00Z", "reviewed": "2025-02-02T12:00:00Z"}
        proposal = {"file": "performance_rules.md", "content": content, "reason": "Measured", "status": status}
        (root / "proposals" / f"p-{status}.json").write_text(json.dumps(proposal | dates))
    daemon.cli("import", tmp_path, "--project", project)
    assert work.ledger() == []
    daemon.cli("import", root, "--project", project)
    assert daemon.json("import", root, "--project", project)["taken"] == {}
    entries = work.ledger()
    assert [entry["text"] for entry in entries] == ["Pages hold 50 rows.", "Queries: **No N+1**\n- Fix: batch them"]
    assert (entries[0]["topic"], entries[0]["approvedAt"][:7]) == ("performance", "2025-02")
    assert work.read("proposals(asOf: $asOf) { nodes { text } }")["nodes"] == [{"text": "Cache it."}]
