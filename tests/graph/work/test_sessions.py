"""The detectors and the error links on captured sessions."""

import json

import pytest

from everwhen.extractors.loops.detectors import detect
from everwhen.extractors.loops.fixes import find_fixes
from everwhen.extractors.loops.moves import move_of, unpacked
from everwhen.extractors.loops.signatures import same_error, signature
from everwhen.extractors.sources.tool_calls import ToolCall
from support.sites import settle
from support.work import Work

MISSING = "ModuleNotFoundError: No module named 'yaml'"
PROMPT = {"role": "USER", "text": "Try again, I started the database"}


def run(command, error=None):
    return ToolCall("Bash", {"command": command}).fields(error or "ok", bool(error))


def edit(path):
    return ToolCall("Edit", {"file_path": path}).fields("", False)


FAILS = run("pytest", MISSING)


@pytest.mark.parametrize(
    ("observations", "expected"),
    [
        ([FAILS, FAILS], "blind retry"),
        ([FAILS, run("cat a.py | grep 'x > y'"), FAILS], "blind retry"),
        ([FAILS, edit("a.py"), FAILS], None),
        ([FAILS, run("sed -i s/a/b/ a.py"), FAILS], None),
        ([FAILS, run("echo x > a.py"), FAILS], None),
        ([FAILS, PROMPT, FAILS], None),
        ([FAILS, run("pytest")], None),
        ([run("sleep 5; curl localhost", "connection refused here")] * 3, None),
        ([FAILS, edit("a.py"), FAILS, edit("a.py"), FAILS], "phantom progress"),
        ([FAILS, edit("a.py"), run("pytest", "KeyError: 'port'"), edit("a.py"), FAILS], None),
        ([FAILS, edit("a.py"), FAILS, run("git commit -m x"), edit("a.py"), FAILS], None),
        ([FAILS, edit("a.py"), FAILS, edit("b.py"), FAILS, edit("c.py"), FAILS], "pivot exhaustion"),
        ([FAILS, edit("a.py"), FAILS, edit("b.py"), run("pytest"), edit("c.py"), FAILS], None),
    ],
)
def test_what_the_last_call_sets_off(observations, expected):
    found = detect([unpacked(move_of(each).packed()) for each in observations])
    assert (found and found[0]) == expected


def test_a_signature_ignores_folders_lines_and_times_but_not_the_cause():
    error = "{}/db.go:{}: undefined: {}\n--- FAIL: TestOpen ({}s)\nFAIL"
    first = signature(error.format("/home/a/app", "12:3", "cfg", "0.01"))
    assert first == signature(error.format("src", "98:1", "cfg", "2.50"))
    assert not same_error(first, signature(error.format("src", "12:3", "pool", "0.01")))
    assert signature("Exit code 1") == []


def test_each_error_is_linked_to_what_came_before_it_went():
    session = [FAILS, run("ls"), run("pip install pyyaml"), run("pytest -x", "KeyError: 'port'"), edit("a.py")]
    assert list(find_fixes(session)) == []
    fixes = find_fixes([*session, run("pytest -q 2>&1 | tail -3")])
    assert [(fix.failure, fix.changes) for fix in fixes] == [(0, [2]), (3, [4])]
    assert list(find_fixes([FAILS, run("pytest")])) == []
    assert [fix.changes for fix in find_fixes([FAILS, run("PYTHONPATH=lib pytest")])] == [[1]]


def test_hooks_warn_once_offer_the_earlier_fix_and_leave_a_checkpoint(daemon, tmp_path):
    from everwhen.api.project import default_project

    work, calls = Work(daemon.client, default_project(str(tmp_path))), iter(range(100))

    def hook(session, name, **payload):
        payload |= {"session_id": session, "cwd": str(tmp_path), "hook_event_name": name}
        return daemon.cli("claude-code", command="everwhen-hook", input=json.dumps(payload)).stdout

    def bash(session, command, error=None):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": f"call{next(calls)}"}
        outcome = {"error": f"Exit code 1\n{error}"} if error else {"tool_response": {"stdout": "ok"}}
        return hook(session, "PostToolUseFailure" if error else "PostToolUse", **call, **outcome)

    hook("one", "UserPromptSubmit", prompt="Please get the import tests to pass")
    told = [bash("one", "pytest", MISSING) for _ in range(3)]
    assert ["Blind retry" in each for each in told] == [False, True, False]
    bash("one", "pip install pyyaml")
    bash("one", "pytest")
    hook("one", "PreCompact", trigger="auto")
    hook("one", "SessionEnd", reason="other")
    hook("empty", "SessionEnd", reason="other")
    settle(daemon.client)
    (fix,) = work.read(f'fixes(error: "{MISSING}", asOf: $asOf) {{ failure {{ id }} }}')
    assert "running `pip install pyyaml`" in bash("two", "python app.py", MISSING)
    assert "pyyaml" not in bash("two", "python other.py", MISSING)
    checkpoints = work.read("checkpoints(asOf: $asOf) { nodes { cause asked } }")["nodes"]
    asked = "Please get the import tests to pass"
    assert checkpoints == [{"cause": "SESSION_END", "asked": asked}, {"cause": "COMPACTION", "asked": asked}]
    work.forget(fix["failure"]["id"])
    assert not work.nodes_holding("signature")
