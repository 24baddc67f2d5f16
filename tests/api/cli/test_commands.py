import os
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from everwhen.api.cli.moments import read_moment
from everwhen.schema.errors import BadInput


def test_each_read_has_a_command_that_takes_both_clocks(daemon, memory):
    at = ("--project", memory.project)
    slot = ("--subject", "app", "--predicate", "database", "--exclusive")
    old = daemon.json("remember", *slot, "--object", "MySQL", "--valid-from", "2026-01-01", "--tag", "infra", *at)
    assert (
        "It replaces: app database MySQL"
        in daemon.cli("remember", *slot, "--object", "Postgres", "--valid-from", "2026-03-01", *at).stdout
    )
    then = (*at, "--valid-at", "2026-04-01", "--known-at", old["recordedAt"])
    for command in (
        ["facts", "--tag", "infra"],
        ["recall", "app"],
        ["entity", "app"],
        ["around", "app"],
        ["paths", "app", "MySQL"],
        ["history", "app"],
        ["why", *old["ids"]],
        ["show", *old["ids"]],
        ["changes"],
    ):
        printed = daemon.cli(*command, *then).stdout
        assert "MySQL" in printed, command
        assert "Postgres" not in printed, command
    bars = [
        line.split()[0]
        for line in daemon.cli("history", "app", "database", *at).stdout.splitlines()
        if "app database" in line
    ]
    assert [(bar[0], bar[-1]) for bar in bars] == [("░", "▶"), ("█", "█"), ("█", "▶")]
    daemon.cli("retract", *old["ids"], *at)
    daemon.cli("end", memory.facts("id")[0]["id"], "--at", "2026-05-01", *at)
    assert memory.texts() == memory.texts(valid_at="2026-02-01") == []


def test_relative_times_count_back_from_now():
    ago = datetime.now(UTC) - datetime.fromisoformat(read_moment("3 days ago"))
    assert abs(ago - timedelta(days=3)) < timedelta(minutes=5)
    assert read_moment("2 years ago")[:4] == str(datetime.now(UTC).year - 2)


def test_a_git_revision_stands_for_its_commit_time(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    when = {"GIT_COMMITTER_DATE": "2026-02-03T04:05:06+01:00"}
    for command in (["init"], ["commit", "--allow-empty", "-m", "x"], ["tag", "-a", "1.2.3", "-m", "x"]):
        identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
        subprocess.run(["git", *identity, *command], env=os.environ | when, check=True, capture_output=True)
    assert read_moment("HEAD") == read_moment("1.2.3") == when["GIT_COMMITTER_DATE"]
    for text, phrase in (("03/04/2026", "ambiguous"), ("--all", "not a time"), ("999999 years ago", "year 1")):
        with pytest.raises(BadInput, match=phrase):
            read_moment(text)
