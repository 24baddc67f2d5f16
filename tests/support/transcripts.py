"""One short session, as each host would store it."""

import hashlib
import json
import sqlite3
from contextlib import closing

import zstandard

from .sessions import ClaudeSession

STAMP = "2026-03-01T10:00:00.000Z"
MILLISECONDS = 1_772_359_200_000
ERROR = "KeyError: 'sku'"
COMMAND = {"command": "pytest"}


def claude(cwd):
    session = ClaudeSession(cwd).prompt("run the tests").record("user", "Caveat", isMeta=True)
    session.record("assistant", [{"type": "thinking", "thinking": "hm"}]).tool("Bash", COMMAND, ERROR, failed=True)
    session.record("assistant", "API Error", isApiErrorMessage=True).reply("One fails.")
    return [{"type": "summary", "summary": "Title", "leafUuid": "x"}, *session.records]


def rollout(cwd, *payloads, **meta):
    lines = [("session_meta", {"id": "s1", "cwd": str(cwd), **meta}), *payloads]
    return [{"timestamp": STAMP, "type": kind, "payload": payload} for kind, payload in lines]


def codex_call(call_id, name, arguments, output):
    yield (
        "response_item",
        {"type": "function_call", "name": name, "arguments": json.dumps(arguments), "call_id": call_id},
    )
    yield "response_item", {"type": "function_call_output", "call_id": call_id, "output": output}


def codex(cwd):
    return rollout(
        cwd,
        ("response_item", {"type": "message", "role": "user", "content": [{"text": "run the tests"}]}),
        ("event_msg", {"type": "user_message", "message": "run the tests"}),
        *codex_call("c1", "exec_command", {"cmd": "pytest"}, "Process running with session ID 7\nOutput:\n"),
        *codex_call("c2", "write_stdin", {"session_id": 7}, f"Process exited with code 1\nOutput:\n{ERROR}"),
        ("event_msg", {"type": "agent_message", "message": "One fails."}),
    )


def newer_codex(cwd):
    run = {"type": "CommandExecution", "id": "c1", "command": ["/bin/zsh", "-lc", "pytest"], "exit_code": 1}
    items = [
        {"type": "UserMessage", "content": [{"type": "text", "text": "run the tests"}]},
        {**run, "aggregated_output": ERROR},
        {"type": "AgentMessage", "content": [{"type": "Text", "text": "One fails."}]},
    ]
    return rollout(cwd, *(("event_msg", {"type": "item_completed", "item": item}) for item in items))


def pi(cwd):
    messages = [
        {"role": "user", "content": "run the tests"},
        {"role": "assistant", "content": [{"type": "toolCall", "id": "c1", "name": "bash", "arguments": COMMAND}]},
        {"role": "toolResult", "toolCallId": "c1", "isError": True, "content": [{"type": "text", "text": ERROR}]},
        {"role": "assistant", "content": [{"type": "thinking", "thinking": "hm"}, {"text": "One fails."}]},
    ]
    header = {"type": "session", "id": "s1", "cwd": str(cwd), "timestamp": STAMP}
    return [header, *({"type": "message", "timestamp": STAMP, "message": message} for message in messages)]


def gemini(cwd):
    result = [{"functionResponse": {"response": {"error": ERROR}}}]
    call = {"id": "c1", "name": "run_shell_command", "args": COMMAND, "status": "error", "result": result}
    return [
        {"sessionId": "s1", "projectHash": hashlib.sha256(str(cwd).encode()).hexdigest()},
        {"id": "1", "timestamp": STAMP, "type": "user", "content": [{"text": "run the tests"}]},
        {"id": "2", "timestamp": STAMP, "type": "gemini", "content": ""},
        {"id": "2", "timestamp": STAMP, "type": "gemini", "content": "", "toolCalls": [call]},
        {"id": "3", "timestamp": STAMP, "type": "user", "content": f"undo me in {cwd}/a.py"},
        {"$rewindTo": "3"},
        {"id": "4", "timestamp": STAMP, "type": "gemini", "content": "One fails."},
        {"$set": {"lastUpdated": STAMP}},
    ]


def opencode(cwd):
    times = {"created": MILLISECONDS, "completed": MILLISECONDS}
    state = {"status": "completed", "input": COMMAND, "output": ERROR, "metadata": {"exit": 1}}
    turns = [
        ("user", [{"type": "text", "text": "run the tests"}, {"type": "text", "text": "file", "synthetic": True}]),
        ("assistant", [{"type": "tool", "tool": "bash", "callID": "c1", "state": state}]),
        ("assistant", [{"type": "text", "text": "One fails."}]),
    ]
    messages = [{"info": {"role": role, "time": times}, "parts": parts} for role, parts in turns]
    return [{"info": {"id": "ses_1", "directory": str(cwd)}, "messages": messages}]


LINE_FORMATS = [
    *(("claude-code", claude), ("codex", codex), ("codex", newer_codex)),
    *(("pi", pi), ("gemini-cli", gemini), ("opencode", opencode)),
]


def database(path, **tables):
    with closing(sqlite3.connect(path)) as connection, connection:
        for name, rows in tables.items():
            connection.execute(f"CREATE TABLE {name} ({', '.join(rows[0])})")
            for row in rows:
                connection.execute(
                    f"INSERT INTO {name} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", (*row.values(),)
                )
    return path


def opencode_1(path, cwd):
    messages = list(enumerate(opencode(cwd)[0]["messages"]))
    return database(
        path,
        session=[{"id": "ses_1", "directory": str(cwd)}],
        message=[{"id": n, "session_id": "ses_1", "data": json.dumps(each["info"])} for n, each in messages],
        part=[
            {"id": n, "message_id": n, "session_id": "ses_1", "data": json.dumps(part)}
            for n, each in messages
            for part in each["parts"]
        ],
    )


def opencode_2(path, cwd):
    times = {"created": MILLISECONDS, "completed": MILLISECONDS}
    state = {"status": "error", "input": COMMAND, "error": {"type": "tool", "message": ERROR}}
    rows = [
        ("user", {"text": "run the tests", "time": times}),
        ("synthetic", {"text": "reminder", "time": times}),
        ("assistant", {"content": [{"type": "tool", "id": "c1", "name": "shell", "state": state}], "time": times}),
        ("assistant", {"content": [{"type": "text", "text": "One fails."}], "time": times}),
        ("assistant", {"content": [{"type": "text", "text": "Half a sen"}], "time": {"created": MILLISECONDS}}),
    ]
    messages = [
        {"session_id": "ses_1", "seq": n, "type": row[0], "data": json.dumps(row[1])} for n, row in enumerate(rows)
    ]
    return database(path, session_v2=[{"id": "ses_1", "directory": str(cwd)}], session_message=messages)


def openclaw(path, cwd):
    rows = []
    for number, text in enumerate(map(json.dumps, pi(cwd))):
        plain, packed = (text, None) if number % 2 else (None, zstandard.compress(text.encode()))
        rows.append({"session_id": "s1", "seq": number, "event_json": plain, "event_zstd": packed, "created_at": 1})
    return database(path, transcript_events=rows)


def hermes(path, cwd):
    calls = json.dumps([{"id": "c1", "function": {"name": "terminal", "arguments": json.dumps(COMMAND)}}])
    common = {
        "session_id": "s1",
        "timestamp": MILLISECONDS / 1_000,
        "tool_calls": None,
        "tool_call_id": None,
        "active": 1,
    }
    rows = [
        {"role": "user", "content": "run the tests"},
        {"role": "assistant", "content": None, "tool_calls": calls},
        {"role": "tool", "content": json.dumps({"output": ERROR, "exit_code": 1}), "tool_call_id": "c1"},
        {"role": "user", "content": "undone", "active": 0},
        {"role": "assistant", "content": "One fails."},
    ]
    return database(path, sessions=[{"id": "s1", "cwd": str(cwd)}], messages=[common | row for row in rows])
