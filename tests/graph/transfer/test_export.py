import json
from pathlib import Path

import pytest

from everwhen.graph.queries.view import PROBE_PREFIX
from everwhen.schema.errors import BadInput
from everwhen.schema.export_format import decoded, encoded, header, readable, stored
from everwhen.schema.times import OPEN
from support.memory import Memory, refused

VERSIONS = (
    "nodes { text validFrom validTo recordedFrom recordedTo evidence { text } replaces { text } subject { aliases } }"
)


def fill(memory):
    memory.observe(
        {"text": "We use pnpm here. 日本語", "session": "s", "key": "k"}, {"text": "wallaby", "session": "s"}
    )
    early = memory.state("app database MySQL", exclusive=True, validFrom="2026-01-01")
    memory.state("app database Postgres", exclusive=True, validFrom="2026-03-01")
    memory.mutate("describeEntity", name="app", aliases=["the app"])
    return early


def test_an_empty_project_takes_an_export_with_both_clocks(memory, daemon, tmp_path):
    early, copy = fill(memory), Memory(memory.client, memory.project + "-copy")
    daemon.cli("export", tmp_path / "out.jsonl.gz", "-p", memory.project)
    daemon.cli("import", tmp_path / "out.jsonl.gz", "--project", copy.project)
    for subject in ("the app", "project"):
        assert (
            copy.read("history", VERSIONS, subject=subject)
            == memory.read("history", VERSIONS, subject=subject)
            != {"nodes": []}
        )
    assert copy.texts(subject="app", known_at=early["recordedAt"]) == ["app database MySQL"]
    assert copy.recalled("kangaroo")[0] == "wallaby"
    copy.state("app database SQLite", exclusive=True)
    assert (copy.texts(subject="app"), memory.texts(subject="app")) == (
        ["app database SQLite"],
        ["app database Postgres"],
    )


def test_a_project_with_history_records_an_export_on_arrival_and_only_once(memory, daemon, tmp_path):
    fill(memory)
    target = Memory(memory.client, memory.project + "-b")
    before = target.state("app database Oracle", exclusive=True, validFrom="2026-02-01")["recordedAt"]
    daemon.cli("export", tmp_path / "out.jsonl", "-p", memory.project)
    states, summaries = [], []
    for _ in range(2):
        summaries.append(daemon.json("import", tmp_path / "out.jsonl", "--project", target.project))
        states.append(
            (
                target.read("history", VERSIONS, subject="app"),
                target.read("observations", "nodes { id }"),
                target.facts("statements { id } evidence { id }"),
            )
        )
    assert states[0] == states[1]
    assert summaries[0]["taken"] == summaries[1]["known"] != summaries[1]["taken"] == {}
    assert len(states[0][1]["nodes"]) == 2
    assert target.texts(known_at=before) == ["app database Oracle"]
    assert [target.texts(subject="the app", valid_at=f"2026-0{month}-15") for month in (1, 2, 3)] == [
        [f"app database {name}"] for name in ("MySQL", "Oracle", "Postgres")
    ]


def test_an_older_export_does_not_bring_back_what_was_forgotten(memory, daemon, tmp_path):
    memory.observe("Hello. We decided to use Kafka because QUINCE-41 needs replay.")
    secret = memory.state("Orion codename PLUM-73")
    daemon.cli("export", tmp_path / "old.jsonl", "-p", memory.project)
    memory.mutate("forget", ids=[*secret["ids"], *(fact["id"] for fact in memory.facts("id"))])
    daemon.cli("import", tmp_path / "old.jsonl")
    assert memory.stored_anywhere("plum") == memory.stored_anywhere("quince") == []


def test_a_damaged_export_changes_nothing(memory, daemon, tmp_path):
    fill(memory)
    whole = daemon.cli("export", "-", "-p", memory.project).stdout
    (tmp_path / "bad.jsonl").write_text(whole.replace("Postgres", "Oracle"), encoding="utf-8")
    failed = daemon.cli("import", tmp_path / "bad.jsonl", "--project", memory.project + "-b", check=False)
    assert failed.returncode == 1
    assert "altered" in failed.stderr + failed.stdout
    assert Memory(memory.client, memory.project + "-b").stored_anywhere("") == []


def test_neither_a_probe_nor_a_forgotten_project_counts_as_one_of_an_exports_projects(memory, daemon, tmp_path):
    gone, probe = (Memory(memory.client, prefix + memory.project) for prefix in ("gone-", PROBE_PREFIX))
    for each in (memory, gone, probe):
        each.observe("wallaby")
    gone.mutate("forgetProject")
    assert probe.project not in daemon.cli("projects").stdout
    daemon.cli("export", tmp_path / "out.jsonl", "-p", memory.project, "-p", gone.project)
    summary = daemon.json("import", tmp_path / "out.jsonl", "--project", "other", "--dry-run")
    assert summary["projects"] == {"other": 1}


def test_a_backup_to_a_missing_folder_is_refused_before_anything_is_stopped(daemon, tmp_path):
    assert "does not exist" in daemon.cli("backup", tmp_path / "no" / "b.zip", check=False).stderr


def test_the_ordinary_token_cannot_restore(memory):
    refused(
        lambda: memory.mutate("restore", checksum="x", asIs=True, newIds=False, lines=[]), "FORBIDDEN", "review token"
    )


def test_markdown_lists_what_holds_and_what_ended_with_text_as_text(memory, daemon, tmp_path):
    fill(memory)
    memory.remember({"text": "<b>Never</b>\n# push to [main](x)", "kind": "RULE"})
    memory.remember({"text": "10. is no list"})
    assert " kB)" in daemon.cli("export", tmp_path / "out.md", "-p", memory.project).stderr
    current, ended = (tmp_path / "out.md").read_text(encoding="utf-8").split("## No longer true")
    assert r"- \<b\>Never\</b\> \# push to \[main\](x)" in current
    assert r"- 10\. is no list" in current
    assert "app database MySQL (2026-01-01 to 2026-03-01" in ended


LINES = list(encoded([header(1, 0), {"project": "p"}, {"node": "Fact", **readable({"text": "é"})}]))


@pytest.mark.parametrize(
    "lines", [LINES[:-1], LINES[1:], [LINES[0], *LINES[2:]], [*LINES, LINES[1]], [*LINES[:2], LINES[2][:9]], []]
)
def test_every_kind_of_damage_is_noticed(lines):
    with pytest.raises(BadInput, match="damaged"):
        list(decoded(lines))


def test_copying_the_file_between_systems_is_not_damage():
    copied = [b"\xef\xbb\xbf" + LINES[0], *(line.replace(b"\n", b"\r\n") for line in LINES[1:]), b"\r\n"]
    assert list(decoded(copied)) == list(decoded(LINES))


def test_times_are_readable_and_exact():
    properties = {"at": -1, "valid_to": OPEN, "recorded_at": 1_767_225_600_000_001, "position": 7}
    line = json.loads(json.dumps(readable(properties)))
    assert line["times"]["recorded_at"] == "2026-01-01T00:00:00.000001+00:00"
    assert stored(line) == properties


def test_a_fact_still_points_at_its_sentence_when_an_older_export_is_masked(memory, daemon, tmp_path):
    lead, sentence = "The password for staging is plum7-Xy9-and-much-longer. ", "We use pnpm here."
    text = f"{lead}{sentence} That is all."
    old = list(decoded((Path(__file__).parents[2] / "formats/1/export.jsonl").read_bytes().splitlines(keepends=True)))
    link = next(line for line in old if line.get("link") == "SAID_IN")
    for line in old:
        if line.get("node") == "Observation" and line["properties"]["id"] == link["to"][1]:
            line["properties"]["text"] = text
        elif line.get("node") == "Assertion" and line["properties"]["id"] == link["from"][1]:
            line["properties"]["span"] = [len(lead), len(lead + sentence)]
    (tmp_path / "old.jsonl").write_bytes(b"".join(encoded(line for line in old if "end" not in line)))
    daemon.cli("import", tmp_path / "old.jsonl", "--project", memory.project)
    found = memory.facts("id evidence { id text }", valid_at="2026-01-15")
    fact, said = next((fact, each) for fact in found for each in fact["evidence"] if sentence in each["text"])
    memory.mutate("forget", ids=[fact["id"]])
    kept = memory.read("record", "... on Observation { text }", id=said["id"])["text"]
    assert kept == "The password for staging is [REDACTED]. [forgotten] That is all."
