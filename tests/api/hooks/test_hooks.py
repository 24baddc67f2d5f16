"""The installed hook with no daemon behind it: what reaches the outbox, and what it prints."""

import contextlib
import json
import os
import socket
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import pytest

from everwhen.api.capture_settings import DEFAULTS
from everwhen.api.client import Client, Receipt
from everwhen.api.control.state import State, take_home
from everwhen.api.hooks.notes import last_fired
from everwhen.api.importing.run import plan_paths, run
from everwhen.api.importing.sink import Sink
from everwhen.api.project import default_project
from everwhen.api.switch import EVERYWHERE, Switch
from everwhen.graph.context.ready import brief_path
from everwhen.graph.outbox.append import append_observations
from everwhen.schema.limits import OBSERVATION_BYTES
from everwhen.schema.settings import Capture
from support.homes import ScratchHome, program
from support.sessions import ClaudeSession, Reading, fire, repository, write_lines


@pytest.fixture
def scratch(tmp_path):
    """Holding the daemon's lock keeps hooks from starting one."""
    scratch = ScratchHome(tmp_path)
    lock = take_home(scratch.home)
    yield scratch
    os.close(lock)


@pytest.fixture
def session(tmp_path):
    (tmp_path / "shop").mkdir()
    return ClaudeSession(tmp_path / "shop")


def queued(scratch):
    if not os.path.exists(scratch.home.outbox_path):
        return []
    with contextlib.closing(sqlite3.connect(scratch.home.outbox_path)) as outbox:
        rows = outbox.execute("SELECT project, body FROM events WHERE kind = 'observe' ORDER BY position")
        return [{"project": project, **json.loads(body)} for project, body in rows]


def texts(scratch):
    return [body["text"] for body in queued(scratch)]


def prompt(session, text, **more):
    return session.event("UserPromptSubmit", prompt=text, **more)


def keep_brief(scratch, session, lines):
    path = Path(brief_path(scratch.home, default_project(session.cwd)))
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({"items": [{"heading": "Rules", "line": line, "until": None} for line in lines]}))


def injected(printed):
    return json.loads(printed)["hookSpecificOutput"]["additionalContext"] if printed else ""


def test_hooks_and_an_import_give_each_step_the_same_key_and_text(scratch, session, tmp_path):
    session.prompt("go").tool("Bash", {"command": "pytest"}, "Exit code 1\nKeyError", failed=True)
    session.tool("Edit", {"file_path": f"{session.cwd}/cart.py"}).tool("Bash", {"command": "pytest"}, "4 passed")
    session.tool("mcp__everwhen__recall", {"query": "x"}, "results").reply("Done.").prompt("go").reply("Done.")
    for payload in session.payloads:
        fire(scratch, payload)
    imported = Reading(session.write(tmp_path / "s.jsonl"))
    assert len(imported.drafts) == 7
    assert [(body["key"], body["text"]) for body in queued(scratch)] == [(d.key, d.text) for d in imported.drafts]
    assert {body["project"] for body in queued(scratch)} == set(imported.summary.projects)


def test_a_prompt_that_an_imported_session_had_before_is_stored_again(scratch, session, tmp_path):
    class Importing(Client):
        def observe(self, project, drafts, **options):
            append_observations(self.home, project, [{"key": each.key, "text": each.text} for each in drafts])
            return Receipt("QUEUED", [], None, [])

    def import_it():
        sink = Sink(Importing(scratch.home))
        run(plan_paths([session.write(tmp_path / "s.jsonl")], sink), sink)

    session.prompt("go").reply("Done.").prompt("go").reply("Done.")
    import_it()
    for _ in range(2):
        fire(scratch, session.prompt("go").payloads[-1])
    assert texts(scratch).count("go") == 4
    import_it()
    assert texts(scratch).count("go") == 4
    # An import that sees a step of a running session just before its hook does.
    session.record("user", "go", timestamp=datetime.now(UTC).isoformat())
    import_it()
    fire(scratch, prompt(session, "go"))
    assert texts(scratch).count("go") == 5


@pytest.mark.skipif(sys.platform == "win32", reason="It has no limit on the size of files")
def test_on_a_full_disk_prompts_are_spooled_and_once_that_fails_the_user_is_told(scratch, session):
    import resource

    def say(text, room):
        """A limit on the size of files fails writes as a full disk does, and harms nobody else."""
        return subprocess.run(
            [program("everwhen-hook"), "claude-code"],
            input=json.dumps(prompt(session, text)).encode(),
            env=scratch.env,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
            capture_output=True,
            check=True,
        ).stdout

    fire(scratch, prompt(session, "before"))
    say("spooled", room=2_000)
    assert scratch.json("status")["notices"] == []
    told = json.loads(say("lost", room=0))
    assert "was not stored" in told["systemMessage"] and "was not stored" in injected(json.dumps(told))
    assert "was not stored" in scratch.cli("status").stdout
    assert ["was not stored" in fire(scratch, prompt(session, text)) for text in ("after", "later")] == [True, False]
    assert texts(scratch) == ["before", "spooled", "after", "later"]


def test_an_event_sent_to_two_hosts_hooks_at_once_is_stored_once(scratch, session):
    cursor = {"cursor_version": "3.20", "conversation_id": "c1", "workspace_roots": [session.cwd]}
    for _ in range(2):
        payload = (
            b"\xef\xbb\xbf" * 2
            + json.dumps({**cursor, "hook_event_name": "beforeSubmitPrompt", "prompt": "go"}).encode()
        )
        with ThreadPoolExecutor() as pool:
            list(pool.map(fire, [scratch] * 2, [payload] * 2, ["cursor", "claude-code"]))
    assert [(body["text"], body["host"]) for body in queued(scratch)] == [("go", "cursor")] * 2
    assert set(last_fired(scratch.home)) == {"cursor", "claude-code"}


def test_twenty_hooks_at_once_with_everything_down_lose_nothing(scratch, session):
    for number in range(10):
        session.prompt(f"go {number}").tool("Bash", {"command": f"make {number}"})
    with ThreadPoolExecutor(20) as pool:
        list(pool.map(fire, [scratch] * 20, session.payloads))
    assert len(set(texts(scratch))) == 20


def test_an_event_with_an_id_that_is_delivered_again_is_stored_once(scratch, session):
    prompt(session, "go", prompt_id="p1")
    for payload in session.tool("Bash", {"command": "make"}).payloads * 2:
        fire(scratch, payload)
    assert texts(scratch) == ["go", "$ make"]


@pytest.mark.parametrize(
    ("host", "payload"),
    [
        *(
            (host, {"hook_event_name": "UserPromptSubmit", "prompt": "go"})
            for host in ("codex", "opencode", "openclaw")
        ),
        ("gemini-cli", {"hook_event_name": "BeforeAgent", "prompt": "go"}),
        ("windsurf", {"agent_action_name": "pre_user_prompt", "tool_info": {"user_prompt": "go"}}),
        ("hermes", {"hook_event_name": "pre_llm_call", "extra": {"user_message": "go"}}),
    ],
)
def test_every_host_is_captured(scratch, host, payload):
    fire(scratch, payload, host)
    assert [(body["text"], body["role"], body["host"]) for body in queued(scratch)] == [("go", "USER", host)]


def test_a_codex_failure_is_taken_from_the_rollout(scratch, session, tmp_path):
    ended = {"type": "event_msg", "payload": {"type": "exec_command_end", "call_id": "c1", "exit_code": 2}}
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": "c1", "tool_response": "no rule"}
    path = write_lines(tmp_path / "rollout.jsonl", [ended])
    fire(scratch, session.event("PostToolUse", transcript_path=str(path), **call), "codex")
    assert texts(scratch) == ["$ make\nFailed: no rule"]


def test_the_project_and_the_branch_come_from_the_events_folder(scratch, tmp_path):
    one, two = repository(tmp_path / "one" / "api"), repository(tmp_path / "two" / "api")
    (one / "src").mkdir()
    for folder in (one / "src", two):
        fire(scratch, prompt(ClaudeSession(folder), "go"))
    expected = [(default_project(str(folder)), "main") for folder in (one, two)]
    assert [(body["project"], body["branch"]) for body in queued(scratch)] == expected
    assert sorted(path.name for path in one.rglob("*") if ".git" not in path.parts) == ["src"]


def test_text_arrives_unchanged_in_any_locale_and_broken_text_is_mended(scratch, session):
    fire(scratch, prompt(session, "Используем café 🎉"), env={"PYTHONIOENCODING": "cp1252", "LC_ALL": "C"})
    fire(scratch, json.dumps(prompt(session, "deploy \ud83d failed")).encode())
    assert texts(scratch) == ["Используем café 🎉", "deploy \ufffd failed"]


def test_no_secret_reaches_any_file_of_the_home(scratch, session):
    secret = "DB_PASSWORD=made-up-4471"
    session.prompt(f"staging needs {secret}").tool("Bash", {"command": f"{secret} make"}, secret, failed=True)
    for payload in (*session.payloads, f"not JSON {secret}".encode()):
        fire(scratch, payload)
    assert texts(scratch)[0] == "staging needs DB_PASSWORD=[REDACTED]"
    assert [
        path for path in Path(scratch.home.path).rglob("*") if path.is_file() and b"up-4471" in path.read_bytes()
    ] == []


def test_a_ten_megabyte_prompt_is_cut_and_says_so(scratch, session):
    fire(scratch, prompt(session, "mot clé " * 1_250_000))
    (text,) = texts(scratch)
    assert OBSERVATION_BYTES * 0.99 < len(text.encode()) <= OBSERVATION_BYTES
    assert text.endswith("[cut from 9,999,999 characters]")


@pytest.mark.parametrize(
    ("host", "given"),
    [
        *(("claude-code", given) for given in (b"", b"[1]", b"\xff\x00{", b"[" * 100_000)),
        ("claude-code", b'{"hook_event_name": "PostToolUse", "cwd": "/a\\u0000b", "tool_input": [[]], "error": 3}'),
        ("no-such-host", b"{}"),
        ("../cli/main", b"{}"),
    ],
    ids=range(7),
)
def test_bad_input_is_survived_in_silence(scratch, host, given):
    assert fire(scratch, given, host) == ""


def test_a_fault_is_logged_and_the_host_still_gets_its_answer(scratch, session):
    keep_brief(scratch, session, ["Use pnpm."])
    os.mkdir(scratch.home.outbox_path)
    payload = {
        "hook_event_name": "pre_llm_call",
        "cwd": session.cwd,
        "extra": {"user_message": "go", "is_first_turn": 1},
    }
    assert "Use pnpm." in json.loads(fire(scratch, payload, "hermes"))["context"]
    assert "hermes unable to open database file" in Path(scratch.home.file("logs", "hooks.log")).read_text()
    assert fire(scratch, b"not JSON", "gemini-cli") == "{}"


def test_a_home_that_cannot_be_written_blocks_nothing(scratch, session):
    assert fire(scratch, prompt(session, "go"), env={"EVERWHEN_HOME": scratch.home.file("token", "below")}) == ""


def test_the_brief_is_whole_items_within_the_hosts_cap_and_is_not_captured_back(scratch, session):
    keep_brief(scratch, session, [f"Rule {number}: {'word ' * 60}end." for number in range(300)])
    brief = injected(fire(scratch, session.event("SessionStart", source="startup")))
    items = [line for line in brief.splitlines() if line.startswith("- ")]
    assert 9_000 < len(brief) <= 10_000
    assert items[0].startswith("- Rule 0:")
    assert all(item.endswith("end.") for item in items)
    assert fire(scratch, prompt(session, f"{brief}\ngo")) == ""
    assert texts(scratch) == ["go"]


@pytest.mark.parametrize("start_follows", [True, False])
def test_compaction_goes_ahead_twice_and_brings_the_brief_back_once_each_time(scratch, session, start_follows):
    keep_brief(scratch, session, ["Use pnpm."])
    for _ in range(2):
        assert fire(scratch, session.event("PreCompact", trigger="auto")) == ""
        after = [session.event("SessionStart", source="compact")] if start_follows else []
        after += [session.event("PostCompact", compact_summary="So far."), prompt(session, "go"), prompt(session, "on")]
        assert sum("Use pnpm." in fire(scratch, payload) for payload in after) == 1


def test_the_brief_warns_of_writes_that_are_stuck(scratch, session):
    keep_brief(scratch, session, ["Use pnpm."])
    assert "Sync" not in fire(scratch, session.event("SessionStart"))
    append_observations(scratch.home, "p", [{"key": str(number), "text": "words"} for number in range(25)])
    assert "Sync:\n- Writes waiting: 25," in injected(fire(scratch, session.event("SessionStart")))


def test_injection_can_be_off_while_capture_goes_on(scratch, session):
    keep_brief(scratch, session, ["Use pnpm."])
    scratch.configure({"capture": {"inject": "off"}})
    assert fire(scratch, session.event("SessionStart")) + fire(scratch, prompt(session, "go")) == ""
    assert texts(scratch) == ["go"]
    assert "Use pnpm." in fire(scratch, session.event("SessionStart"), env={"EVERWHEN_CAPTURE_INJECT": "start"})


def test_a_daemon_that_never_answers_is_given_up_on(scratch, session):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        state = State.of_this_process()
        state.url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        state.publish(scratch.home)
        assert fire(scratch, prompt(session, "why pnpm?"), env={"EVERWHEN_CAPTURE_INJECT": "prompt"}) == ""
        with silent.accept()[0] as connection:
            assert b"why pnpm?" in connection.recv(10_000)
    assert texts(scratch) == ["why pnpm?"]


@pytest.mark.parametrize("scope", [[], ["--all"]])
def test_a_pause_stops_capture_injection_and_import_until_resume(scratch, session, tmp_path, scope):
    keep_brief(scratch, session, ["Use pnpm."])
    transcript = session.prompt("before").write(tmp_path / "s.jsonl")
    assert "Paused" in scratch.cli("pause", *scope, cwd=session.cwd).stdout
    assert fire(scratch, session.event("SessionStart")) + fire(scratch, prompt(session, "hidden")) == ""
    fire(scratch, prompt(ClaudeSession(tmp_path, "other"), "elsewhere"))
    assert Reading(transcript, client=scratch.client).said == []
    assert scratch.json("resume", *scope, cwd=session.cwd)["paused"] == []
    fire(scratch, prompt(session, "after"))
    assert texts(scratch) == ([] if scope else ["elsewhere"]) + ["after"]
    assert Reading(transcript, client=scratch.client).said == [("USER", "before")]


def test_what_was_said_during_a_pause_stays_out_of_a_later_import(scratch, session, tmp_path):
    Switch(scratch.home).pause(EVERYWHERE)
    session.prompt("before").record("user", "hidden", timestamp=datetime.now(UTC).isoformat())
    Switch(scratch.home).resume(EVERYWHERE)
    reading = Reading(session.write(tmp_path / "s.jsonl"), client=scratch.client)
    assert (reading.said, reading.summary.skipped) == ([("USER", "before")], {"said while paused": 1})


def test_opt_in_and_ignored_folders_hold_even_while_the_settings_have_a_mistake(scratch, session, tmp_path):
    scratch.configure({"capture": {"opt_in": True, "ignore": ["clients"]}})
    clients = ClaudeSession(tmp_path / "clients" / "acme", "other")
    fire(scratch, prompt(session, "not opted in"))
    scratch.configure({"capture": {"inject": "sometimes"}})
    fire(scratch, prompt(session, "still not"))
    for each in (session, clients):
        Switch(scratch.home).resume(default_project(each.cwd))
        fire(scratch, prompt(each, each.session))
    assert texts(scratch) == ["s1"]


def test_the_hooks_defaults_are_those_of_the_settings():
    assert vars(Capture()) == DEFAULTS


@pytest.mark.parametrize("host", ["claude-code", "cursor", "hermes"])
def test_a_hook_imports_nothing_heavy(scratch, session, host):
    probe = (
        "import sys; from everwhen.graph.home import Home; from everwhen.api.hooks.handle import handle\n"
        "for line in sys.stdin.buffer: handle(Home(), sys.argv[1], line)\nprint(*sys.modules)"
    )
    session.event("SessionStart")
    session.prompt("token: 1").tool("Bash", {"command": "make"}, "error", failed=True).reply("Done.")
    given = "".join(json.dumps(payload) + "\n" for payload in session.payloads)
    program = os.path.basename(sys.executable)
    before = set(scratch.cli("-c", "import sys; print(*sys.modules)", command=program).stdout.split())
    loaded = set(scratch.cli("-c", probe, host, input=given, command=program).stdout.split()) - before
    assert {name.partition(".")[0] for name in loaded} - set(sys.stdlib_module_names) <= {"everwhen"}
    assert loaded & {"typing", "dataclasses", "pathlib", "socket", "subprocess", "tomllib", "inspect"} == set()
