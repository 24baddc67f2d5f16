"""What one step of a session becomes, from a hook or a transcript alike."""

import pytest

from everwhen.extractors.fence import wrap
from everwhen.extractors.ignored import IgnoredPaths
from everwhen.extractors.sources.entries import PROMPT, REPLY, TOOL, Dropped, Entry, step_of
from everwhen.extractors.sources.tool_calls import OUR_TOOLS


def stored(kind, text="", **more):
    entry = Entry(kind, text, cwd="/src/shop/api", **more)
    return step_of(entry, "claude-code", "/src/shop", IgnoredPaths().__contains__).fields


def shell(command, output="", failed=False):
    return stored(TOOL, output, tool="Bash", tool_input={"command": command}, failed=failed)


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ("<system-reminder>x</system-reminder>\nfix it\n<system-reminder>y</system-reminder>", "fix it"),
        ("<ide_selection>lines 1 to 2</ide_selection>\nwhy?", "why?"),
        ("<command-name>/review</command-name><command-args>the cart</command-args>", "/review the cart"),
        ("<timestamp>Mon</timestamp>\n<user_query>\nfix it\n</user_query>", "fix it"),
        ('Sender (untrusted metadata):\n```json\n{"id": 1}\n```\n\n[Mon 2026-04-01 09:00 GMT+8] fix it', "fix it"),
        (f"{wrap('- we use pnpm')}\nfix it", "fix it"),
        ("drop <system-reminder> tags from the log", "drop <system-reminder> tags from the log"),
        ("/etc/hosts", "/etc/hosts"),
    ],
)
def test_a_prompt_is_what_the_person_said(given, said):
    assert stored(PROMPT, given)["text"] == said


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        (PROMPT, "<task-notification>done</task-notification>"),
        (PROMPT, "<command-name>/clear</command-name><command-args></command-args>"),
        (PROMPT, "/model opus"),
        (PROMPT, "[Request interrupted by user]"),
        (PROMPT, "<private>all of it</private>"),
        (REPLY, wrap("- we use pnpm")),
        (REPLY, "HEARTBEAT_OK"),
    ],
)
def test_notices_and_injected_text_are_dropped(kind, text):
    with pytest.raises(Dropped):
        stored(kind, text)


def test_a_failure_keeps_the_lines_that_tell():
    noise = "compiling another module of the shop\n" * 300
    output = f"Exit code 1\n{noise}\x1b[31mKeyError: 'sku'\x1b[0m\n{noise}1 failed, 40 passed"
    text = shell("pytest", output, failed=True)["text"]
    assert text.startswith("$ pytest\nFailed: Exit code 1\n")
    assert "\nKeyError: 'sku'\n" in text
    assert text.endswith("1 failed, 40 passed")
    assert len(text) < 1_000


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("echo $DB_PASSWORD", "passed"),
        ("kubectl get secret db -o jsonpath={.data.password}", "c3dvcmRmaXNo"),
        ("op read op://shop/db/login", "swordfish"),
        ("vault kv get secret/db", "Key    Value\n---    -----\nroot    swordfish"),
        ("./show-login.sh", "4471"),
        ("./show-login.sh | tail -1", "done: swordfish"),
    ],
)
def test_output_that_is_not_known_to_be_harmless_is_not_kept(command, output):
    assert shell(command, output)["text"] == f"$ {command}"


@pytest.mark.parametrize(
    "line",
    ["=== 4 passed, 1 skipped in 0.3s ===", "Tests: 9 passed, 9 total", "ok  \tshop/cart\t0.1s", "All checks passed!"],
)
def test_a_count_is_kept_from_among_the_last_lines(line):
    assert shell("make", f"compiling\n{line}\nsaved as swordfish")["text"] == f"$ make\n{line}"


def test_an_error_loses_whatever_could_be_a_secret_and_keeps_its_names():
    error = "Error: Int32Array in left-pad@1.3.0 at src/cart2.ts:14 (0x104bf5500) was refused for {}"
    for secret in ("0123456789abcdef" * 2, "x7k2m9q4w8z3n5b6v1c0", "kQ7zLp2x"):
        assert shell("make", error.format(secret), failed=True)["text"].endswith(error.format("[REDACTED]"))
    printed = shell("echo $DB_PASSWORD; make", "swordfish\nmake: no such file", failed=True)["text"]
    assert printed.endswith("Failed: make: no such file")


def test_a_success_keeps_its_last_line_unless_it_only_shows_a_file():
    assert shell("pytest", "....\n4 passed\n")["text"] == "$ pytest\n4 passed"
    assert shell("cd api && cat cart.py | head", "FAILED = 1")["text"] == "$ cd api && cat cart.py | head"


def test_a_file_that_a_command_shows_is_among_its_files():
    assert shell("nl -ba cart.py | sed -n '1,80p;s/a.b/c/' && cat ../docs/a.md *.txt")["files"] == [
        "api/cart.py",
        "docs/a.md",
    ]


def test_a_failure_is_seen_through_a_pipe():
    assert shell("pytest | tail", "== 2 failed, 3 passed in 1s ==")["failed"] is True
    assert shell("pytest | tail", "== 0 failed, 3 passed in 1s ==")["failed"] is False


def test_no_line_of_a_key_or_a_private_span_is_picked_as_the_outcome():
    key = "-----BEGIN " + "PRIVATE KEY-----\n" + "QUJDREVGR0hJSktMTU5PUFFS\n" * 900
    assert "QUJD" not in shell("make key", key)["text"]
    assert "plum" not in shell("make", "<private>\n" + "plum error\n" * 40_000 + "</private>", failed=True)["text"]


def test_edits_keep_their_files_relative_to_the_project_and_not_their_content():
    patch = "*** Begin Patch\n*** Update File: cart.py\n+content\n*** Add File: /tmp/new.py\n*** End Patch"
    assert stored(TOOL, tool="apply_patch", tool_input={"command": patch})["files"] == ["api/cart.py", "/tmp/new.py"]
    written = stored(TOOL, tool="Write", tool_input={"file_path": "/src/shop/a.py", "content": "content"})
    assert written["text"] == "Write a.py"


@pytest.mark.parametrize(
    "name",
    [
        *("mcp__everwhen__recall", "mcp__plugin_x_everwhen__remember", "mcp_everwhen_recall", "everwhen_recall"),
        *(f"MCP:{name}" for name in OUR_TOOLS[:2]),
    ],
)
def test_our_own_tools_are_dropped_under_any_prefix(name):
    with pytest.raises(Dropped, match="own tool"):
        stored(TOOL, "results", tool=name, tool_input={"query": "x"})


@pytest.mark.parametrize(
    "command",
    [
        "everwhen recall x",
        "cd api && /opt/bin/everwhen facts --json | jq .",
        "A=1 uv run everwhen remember 'x'",
        "bash -lc 'everwhen context'",
        'echo "$(everwhen recall x)"',
        "python3 -m everwhen.api.cli.main recall x",
        "C:\\bin\\everwhen.exe recall x",
    ],
)
def test_our_own_commands_are_dropped(command):
    with pytest.raises(Dropped, match="own tool"):
        shell(command)


@pytest.mark.parametrize("command", ["cd everwhen && pytest", "pip install everwhen", "grep -r process.env src"])
def test_a_mere_mention_drops_nothing(command):
    assert shell(command)["command"] == command


@pytest.mark.parametrize("given", [{"file_path": "/src/shop/.env.local"}, {"command": "source ../.env; ssh-add k.pem"}])
def test_a_call_that_touches_an_ignored_path_is_dropped(given):
    with pytest.raises(Dropped, match="ignored path"):
        stored(TOOL, tool="Any", tool_input=given)


def test_patterns_match_names_anywhere_or_from_the_top_and_can_be_taken_back():
    ignored = IgnoredPaths(["secrets/", "/clients/acme", "docs/**/draft-?.md", "!public.pem"])
    for path in ("/a/secrets/b/c.txt", "/clients/acme/x", "/a/docs/b/c/draft-1.md", "C:\\a\\.ENV", "/h/.ssh/id_rsa"):
        assert path in ignored
    for path in ("/a/secrets.py", "/a/clients/acme", "/a/public.pem", "/a/.env.example", "/a/id_rsa.pub"):
        assert path not in ignored
