"""Each host's transcript, read without a daemon."""

import gzip
import json
import re

import pytest
import zstandard
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from everwhen.api.project import default_project
from everwhen.schema.times import parse_instant
from support.data import shared_data
from support.sessions import ClaudeSession, Reading, write_lines
from support.transcripts import (
    COMMAND,
    ERROR,
    LINE_FORMATS,
    STAMP,
    claude,
    codex,
    hermes,
    openclaw,
    opencode_1,
    opencode_2,
    pi,
    rollout,
)

# Every host's sample tells this story.
STORY = [("USER", "run the tests"), ("TOOL", "$ pytest\nFailed: KeyError: 'sku'"), ("ASSISTANT", "One fails.")]


def assert_tells_the_story(reading, host, cwd):
    assert [(role, re.sub(r"Exit code 1\n", "", text)) for role, text in reading.said] == STORY
    assert {draft.host for draft in reading.drafts} == {host}
    assert reading.drafts[0].at == parse_instant(STAMP)
    assert (reading.drafts[1].command, reading.drafts[1].failed) == ("pytest", True)
    assert reading.summary.projects == {default_project(str(cwd)): 3}


@pytest.mark.parametrize(("host", "records"), LINE_FORMATS)
def test_a_session_file_is_known_by_its_content(tmp_path, host, records):
    path = write_lines(tmp_path / "anything.txt", records("/src/shop"))
    assert_tells_the_story(Reading(path), host, "/src/shop")


@pytest.mark.parametrize(
    ("host", "make"), [("opencode", opencode_1), ("opencode", opencode_2), ("openclaw", openclaw), ("hermes", hermes)]
)
def test_a_host_database_is_read_and_left_as_it_was(tmp_path, host, make):
    path = make(tmp_path / "what? #1.db", "/src/shop")
    before = path.read_bytes()
    assert_tells_the_story(Reading(path), host, "/src/shop")
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)


def test_a_cursor_transcript_finds_its_folder_and_its_time(tmp_path):
    shop = tmp_path / "my.shop-v2"
    shop.mkdir()
    slug = re.sub(r"[^A-Za-z0-9]+", "-", str(shop)).strip("-")
    prompt = "<timestamp>Sunday, Mar 1, 2026, 3:30 PM (UTC+5:30)</timestamp>\n<user_query>run the tests</user_query>"
    reply = [
        {"type": "text", "text": "Running.\n\n[REDACTED]"},
        {"type": "tool_use", "name": "Shell", "input": COMMAND},
    ]
    records = [{"role": "user", "message": {"content": prompt}}, {"role": "assistant", "message": {"content": reply}}]
    reading = Reading(write_lines(tmp_path / slug / "agent-transcripts" / "c1" / "c1.jsonl", records))
    assert reading.said == [("USER", "run the tests"), ("ASSISTANT", "Running."), ("TOOL", "$ pytest")]
    assert {(draft.at, draft.session) for draft in reading.drafts} == {(parse_instant(STAMP), "c1")}
    assert reading.summary.projects == {default_project(str(shop)): 3}


@pytest.mark.parametrize(
    "save",
    [
        lambda text: gzip.compress(text.encode()),
        lambda text: zstandard.compress(text[:300].encode()) + zstandard.compress(text[300:].encode()),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
    ],
)
def test_compression_and_encoding_change_nothing(tmp_path, save):
    path = write_lines(tmp_path / "s.jsonl", claude("/src/shop"))
    keys = Reading(path).keys
    path.write_bytes(save(path.read_text()))
    assert Reading(path).keys == keys


def test_a_bad_line_is_counted_with_its_number_and_the_rest_goes_in(tmp_path):
    records = claude("/src/shop")
    path = write_lines(tmp_path / "s.jsonl", ["{broken", *records[:3], "[1]", *records[3:], '{"type": "us'])
    reading = Reading(path)
    assert reading.said == STORY
    assert reading.summary.places["not a JSON object"] == [f"{path}:{line}" for line in (1, 5, len(records) + 3)]


@pytest.mark.parametrize("records", [claude, codex, pi])
def test_a_growing_file_only_ever_gains_observations(tmp_path, records):
    lines = records("/src/shop")
    whole = Reading(write_lines(tmp_path / "s.jsonl", lines)).drafts
    for count in range(1, len(lines)):
        so_far = Reading(write_lines(tmp_path / "s.jsonl", lines[:count])).drafts
        assert so_far == whole[: len(so_far)]


def test_a_result_that_was_written_before_its_call_is_paired_with_it(tmp_path):
    session = ClaudeSession("/src/shop").tool("Bash", COMMAND, ERROR, failed=True)
    assert Reading(write_lines(tmp_path / "s.jsonl", reversed(session.records))).said == [STORY[1]]


def test_a_transcript_that_yields_nothing_is_warned_of(tmp_path):
    path = write_lines(tmp_path / "s.jsonl", rollout("/src/shop", ("event_msg", {"type": "of_a_later_release"})))
    assert "No message was found" in Reading(path).summary.warnings[0]


def test_a_repeated_prompt_and_a_test_that_fails_then_passes_are_two_each(tmp_path):
    session = ClaudeSession("/src/shop").prompt("again").tool("Bash", COMMAND, ERROR, failed=True)
    session.prompt("again").tool("Bash", COMMAND, "4 passed")
    drafts = Reading(session.write(tmp_path / "s.jsonl")).drafts
    assert [draft.failed for draft in drafts] == [None, True, None, False]


@pytest.mark.parametrize("marked", [True, False])
def test_a_fork_adds_only_what_was_said_after_it(tmp_path, marked):
    first, second = (f"{digit * 8}-0000-0000-0000-000000000000" for digit in "ba")
    original = ClaudeSession("/src/shop", first).prompt("one").reply("two")
    fork = ClaudeSession("/src/shop", second, day="2026-03-02")
    for record in original.records:
        mark = {"uuid": "new" + record["uuid"], "forkedFrom": {"sessionId": first}} if marked else {}
        fork.records.append({**record, "sessionId": second, **mark})
    files = [original.write(tmp_path / f"{first}.jsonl"), fork.prompt("three").write(tmp_path / f"{second}.jsonl")]
    assert Reading(files[1]).keys[:2] == Reading(files[0]).keys
    assert [draft.session for draft in Reading(tmp_path).drafts] == [first, first, second]


def test_a_fork_made_after_compaction_repeats_nothing(tmp_path):
    first, second = (f"{digit * 8}-0000-0000-0000-000000000000" for digit in "ba")
    original = ClaudeSession("/src/shop", first).prompt("one").record("user", "So far.", isCompactSummary=True)
    fork = ClaudeSession("/src/shop", second, day="2026-03-02")
    fork.records.append({**original.records[1], "sessionId": second})
    original.prompt("two").write(tmp_path / f"{first}.jsonl")
    fork.prompt("three").write(tmp_path / f"{second}.jsonl")
    assert sorted(text for _, text in Reading(tmp_path).said) == ["So far.", "one", "three", "two"]


def test_a_subagent_and_a_summary_are_not_the_user_and_yield_no_facts(tmp_path):
    session = ClaudeSession("/src/shop").record("user", "Always use tabs", isSidechain=True, agentId="a1")
    session.record("user", "We use npm.", isCompactSummary=True)
    drafts = Reading(session.write(tmp_path / "s.jsonl")).drafts
    assert [(draft.role, draft.extract) for draft in drafts] == [("ASSISTANT", False)] * 2


def test_the_newest_session_comes_first_and_since_leaves_out_the_old(tmp_path):
    for name, day in (("a", "2026-02-01"), ("b", "2026-03-01"), ("c", "2026-01-01")):
        ClaudeSession("/src/shop", name, day).prompt(name).write(tmp_path / f"{name}.jsonl")
    assert [text for _, text in Reading(tmp_path).said] == ["b", "a", "c"]
    assert [text for _, text in Reading(tmp_path, since=parse_instant("2026-01-15")).said] == ["b", "a"]


def places_in(value):
    inner = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [place for key, item in inner for place in ((value, key), *places_in(item))]


@settings(max_examples=150, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.data())
def test_a_value_of_the_wrong_type_never_ends_an_import(tmp_path, data):
    host, make = data.draw(st.sampled_from(LINE_FORMATS))
    records = json.loads(json.dumps(make("/src/shop")))
    holder, key = data.draw(st.sampled_from(places_in(records)))
    holder[key] = data.draw(st.sampled_from([None, True, -1, 1e300, "", "\ud83d\0", [], [None], {}, {"type": {}}]))
    good = ClaudeSession("/src/shop", "other").prompt("still here").write(tmp_path / "good.jsonl")
    write_lines(good.with_name("odd.jsonl"), map(json.dumps, records))
    assert ("USER", "still here") in Reading(tmp_path).said, host


def test_every_real_transcript_is_read_and_no_labelled_evidence_is_lost():
    class Texts(Reading):
        def observe(self, draft, project=None, line=None):
            self.drafts.append(draft)

    reading = Texts(shared_data("transcripts"))
    assert reading.summary.failures == []
    assert {draft.host for draft in reading.drafts} >= {"claude-code", "codex", "opencode", "gemini-cli", "pi"}
    assert reading.summary.skipped["not a JSON object"] == 1
    everything = "\0".join(draft.text for draft in reading.drafts)
    questions = map(json.loads, shared_data("coding", "recall.jsonl").read_text(encoding="utf-8").splitlines())
    assert [text for question in questions for text in question["evidence"] if text not in everything] == []
