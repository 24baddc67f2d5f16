"""The valid inputs that the fuzzer starts from. A sample is the content of each of its files."""

import json
import tempfile
from collections.abc import Callable
from pathlib import Path

from support import transcripts
from support.sessions import ClaudeSession

Sample = dict[str, bytes]
DAY, LATER = "2025-01-01T09:00:00Z", "2025-03-01T09:00:00Z"
CWD = "/src/shop"


def texts(name: str, *contents: str) -> list[Sample]:
    return [{name: content.encode()} for content in contents]


def lines(*records: object) -> bytes:
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def stored(write: Callable[[Path], Path]) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        return write(Path(folder, "a.db")).read_bytes()


def tables(**rows: list[dict]) -> bytes:
    return stored(lambda path: transcripts.database(path, **rows))


BODY = """# Shop

See [the guide](docs/a.md "A") and ![it](b.png), [ADR 1][one]. <!-- note --> It is _small_, e.g. `a`. ~~Old.~~

## Never

**In git**

Do not do these:

- Force-push
  1. to main
     > or a tag

| Area | Owner |
|---|---|
| ADR-2 | Kim |

Run:
```sh
make
```
<rules if="a">
- [Notes](a.md) — more
</rules>
<!-- everwhen:begin -->
Ours.
<!-- everwhen:end -->

[one]: docs/adr/0001-a.md
"""
PAGES = [
    *texts("docs/a.md", BODY),
    *texts("a.rst", "=====\nShop\n=====\n\n:date: 2021\n\nNever\n~~~~~\n\n- `a <b>`_ :doc:`c`\n"),
    *texts("a.adoc", "= Shop\n:date: 2021\n\n== Never\n\n* link:a.adoc[b]\n\n----\ncode\n----\n"),
]
INSTRUCTIONS = [
    *texts("web/CLAUDE.md", BODY),
    *texts(".claude/rules/a.md", '---\npaths:\n  - "src/**/*.{ts,tsx}"\n  - "!a/[b]*"\n---\n- Use zod.\n'),
    *texts(".cursor/rules/a.mdc", "---\ndescription: a: b\nglobs: *.ts, [a]\nalwaysApply: false\n---\nUse zod.\n"),
    *texts("a.md", "---\nname: a\ndescription: 2026-03-01 — b\nmeta: {type: user}\n---\n**Why:** c:\n\n- d\n"),
]
NYGARD = """# 1. Use a queue

Date: 4 March 2021

## Status

Accepted, then superseded by [ADR 2](0002-b.md) and [[0003-c]] on 2022-08-01

## Context

This amends ADRs 2 and 3 (in part).

## Decision

We weighed the options:

- a queue

We chose it, like this:

    code
"""
MADR = """---
status: proposed
supersedes: [0001]
---
# ADR-2: Pick

| Status | Date |
|---|---|
| Superseded [0001](0001-a.md) | 2022-05-06 |

* Deprecated: 2023-01-02

## Considered Options

* SQS
* Kafka

## Decision Outcome

Chosen option: "SQS", because it is managed.
"""
RECORDS = [{"adr/0001-a.md": NYGARD.encode(), "adr/0002-b.md": MADR.encode()}]
LEDGERS = texts(
    "facts.md",
    "# Facts\n\n<!-- everwhen ledger, as known at 2026-01-01 -->\n\n## A\n\n- <!-- fact_0a -->\n  Use SQL.\n",
    "---\na: b\n---\n## rules\nNever:\n- Use SQL.\n  - Why: x\n  - Since: 3 May 2026\n  - Replaces: No [fact_0b]\n",
    BODY,
)


def sessions(host: str) -> list[Sample]:
    samples = [{"s.jsonl": lines(*make(CWD))} for name, make in transcripts.LINE_FORMATS if name == host]
    databases = {
        "opencode": (transcripts.opencode_1, transcripts.opencode_2),
        "pi": (transcripts.openclaw,),
        "hermes": (transcripts.hermes,),
    }
    samples += [{"s.db": stored(lambda path, write=write: write(path, CWD))} for write in databases.get(host, ())]
    if host == "claude-code":
        session = ClaudeSession(CWD).prompt("<command-name>/a</command-name><command-args>b</command-args>")
        session.tool("Edit", {"file_path": "a.py", "new_string": "b"}, "3 passed")
        session.record("user", "again", parentUuid="s1-0").record("user", "Summary: a", isCompactSummary=True)
        samples.append({"s.jsonl": lines(*session.records)})
    if host == "cursor":
        stamped = "<timestamp>Saturday, May 23, 2026, 10:15 AM (UTC+2)</timestamp><user_query>go</user_query>"
        blocks = [{"type": "text", "text": "Done."}, {"type": "tool_use", "name": "Shell", "input": {"command": "ls"}}]
        turns = (
            {"role": role, "message": {"content": said}} for role, said in (("user", stamped), ("assistant", blocks))
        )
        samples.append({"s.jsonl": lines(*turns)})
    return samples


CALL = {"tool_name": "Bash", "tool_input": {"command": "cat .env | pytest -q 'a b'"}, "tool_use_id": "c"}
PATCH = {"tool_name": "apply_patch", "tool_input": {"command": "*** Begin Patch\n*** Update File: a.py\n"}}
PAYLOADS = [
    {"payload.json": lines({"session_id": "s", "cwd": CWD, "hook_event_name": name, **fields})}
    for name, fields in (
        ("UserPromptSubmit", {"prompt": "<ide_selection>a</ide_selection> use <private>b</private> pnpm"}),
        ("Stop", {"last_assistant_message": "<everwhen-memory>\nRecalled memory</everwhen-memory> Done."}),
        ("PostToolUse", CALL | {"tool_response": {"stdout": "3 passed in 1.0s"}}),
        ("PostToolUse", PATCH | {"tool_response": "Exit code: 0"}),
        ("PostToolUseFailure", CALL | {"error": 'Traceback\n  File "a.py", line 1\nKeyError: 1'}),
        ("postToolUse", CALL | {"cursor_version": "3", "workspace_roots": ["/c:/a"], "tool_output": '{"exitCode": 1}'}),
        ("AfterTool", CALL | {"tool_response": {"llmContent": "Output: a\nExit Code: 1", "error": {"message": "b"}}}),
        ("post_tool_call", CALL | {"extra": {"result": '{"output": "a", "exit_code": 2}', "user_message": "b"}}),
        ("", {"agent_action_name": "post_run_command", "tool_info": {"command_line": "ls", "user_prompt": "a"}}),
    )
]

ITEM = {"id": "a", "content": "A", "createdAt": DAY, "project": "shop", "tags": ["t"], "strength": 7}
AGENTMEMORY = {
    "version": "1",
    "exportedAt": LATER,
    "sessions": [{"id": "s", "project": "shop", "cwd": CWD, "startedAt": DAY}],
    "observations": {"s": [{"id": "o", "timestamp": DAY, "title": "Bash", "narrative": "b", "files": ["a.py"]}]},
    "memories": [ITEM | {"sourceObservationIds": ["o"]}, ITEM | {"id": "b", "createdAt": LATER, "supersedes": ["a"]}],
    "routines": [{"id": "r", "name": "R", "steps": [{"title": "one"}]}],
    "summaries": [{"sessionId": "s", "narrative": "c"}],
    "graphNodes": [{"id": "n", "name": "cart"}],
    "graphEdges": [{"id": "e", "sourceNodeId": "n", "targetNodeId": "n", "type": "uses", "tvalid": DAY}],
    "facets": [{"targetId": "a", "dimension": "d", "value": "v"}],
    "actions": [{"id": "x", "title": "X", "priority": 5, "createdAt": DAY}, {"id": "y", "parentId": "x"}],
    "actionEdges": [{"sourceActionId": "x", "type": "requires", "targetActionId": "y"}],
}
MEMMESH_ITEM = {"id": "a", "content": "A", "status": "superseded", "supersededById": "b", "learnedAt": DAY}
AOMS_RECORD = {"id": "a", "kind": "fact", "content": {"text": "A"}, "created_at": DAY, "provenance": {}, "scope": "a"}
PEERS = {
    "agentmemory": [{"a.json": lines(AGENTMEMORY)}, {"a.json": lines({"mem:memories": {"a": ITEM}})}],
    "memmesh": [
        {"a.json": lines([MEMMESH_ITEM | {"platformId": "p", "importance": 5, "projectId": "shop"}])},
        {
            "a.db": tables(
                clawdbot_memory_item=[MEMMESH_ITEM, MEMMESH_ITEM | {"id": "b", "status": "active"}],
                memory_entity=[{"id": "e", "canonicalName": "shop", "aliases": "[]", "description": "d"}],
                memory_edge=[{"id": "g", "subjectId": "e", "predicate": "is", "objectLiteral": "b", "validTo": DAY}],
                project_bindings=[{"project_id": "shop", "cwd": CWD}],
            )
        },
    ],
    "aoms": [
        {
            "modules/memory/semantic/facts.jsonl": lines(
                {"id": "1", "ts": 1e9, "subject": "a", "predicate": "b", "object": "c"}
            )
        },
        {
            "manifest.json": lines({"format": "aoms-portable-export", "format_version": 1, "files": {}}),
            "records.jsonl": lines(AOMS_RECORD | {"supersedes": "a", "scope_workspace_id": CWD}),
        },
        {"a.db": tables(memories=[{"record_json": json.dumps(AOMS_RECORD)}])},
        {
            "index/cortex_tiers.db": tables(
                documents=[{"doc_id": "d", "l2_file_path": "/l2_docs/a.md", "l0_abstract": "A", "tags": "[]"}]
            )
        },
    ],
    "agentmesh": [
        {
            "sync-ledger.jsonl": lines(
                {"event_id": "e", "session_id": "s", "first_ts": DAY, "entities": [{"name": "a"}]}
            ),
            "checkpoints/g__loop1.json": lines({"goal_id": "g", "status": "done", "next_step": "a", "updated_at": DAY}),
            "main.sqlite": tables(
                chunks=[
                    {"id": "a", "path": "episode:s", "text": "[user] a\n[assistant] b", "updated_at": 1.8e12},
                    {"id": "b", "path": "episode:loop:1", "text": '{"loop_id": 1, "step": "a"}', "updated_at": 1},
                ],
                files=[{"path": "a"}],
            ),
        }
    ],
    "beads": [
        {
            "issues.jsonl": lines(
                {"id": "a", "title": "A", "issue_type": "task", "status": "closed", "priority": 1, "closed_at": DAY},
                {
                    "id": "b",
                    "title": "B",
                    "labels": ["c"],
                    "comments": [{"text": "d", "created_at": DAY}],
                    "dependencies": [{"depends_on_id": "a", "type": "waits-for", "metadata": "{}", "created_at": DAY}],
                },
                {"_type": "memory", "key": "k", "value": "v"},
            )
        }
    ],
    "mneme": [
        {
            ".ledger/facts/invariants.md": b"# A\n\n## B\n\n- Use SQL.\n",
            ".ledger/proposals/a.json": lines(
                {"content": "Use SQL.", "status": "approved", "created": DAY, "file": "a"}
            ),
        }
    ],
}
EXPORTS = [
    {"a.jsonl": b"".join((Path(__file__).parents[1] / "formats/1/export.jsonl").read_bytes().splitlines(True)[:6])}
]

ROW = {"subject": "a", "predicate": "uses", "value": 3.1, "valid_from": "2020-03", "tags": ["a"], "negated": False}
TABLES = [
    *texts("a.csv", 'Title\nsubject,predicate,object,from,to (UTC),confidence\na,uses,"b, c",2020-03,4 May 2021,50%\n'),
    *texts("a.tsv", "text\tkind\tweight\tdate\nUse SQL\trule\t1,5\t25/12/2006\n"),
    {"a.jsonl": lines(ROW, ROW)},
    {"a.json": lines([ROW, ROW])},
]
DATES = texts(
    "date", "2021-03-04T10:00:00+01:00", "19##-##-##", "4th of March 2021, 10:00 PM GMT+2", "25/12/2006", "3 days ago"
)
MANIFESTS = [
    {"package.json": lines({"dependencies": {"a": "1"}, "devDependencies": {"b": {"version": "2"}}})},
    *texts(
        "pyproject.toml", '[project]\ndependencies = ["a[b]>=1; os_name==\'c\'"]\n[tool.poetry.dependencies]\nd = "1"\n'
    ),
    *texts("requirements.txt", "a==1 --hash=b \\\nc @ file:///d # e\n"),
    *texts("Cargo.toml", '[dependencies]\na = {version = "1"}\n[target.b.dev-dependencies]\nc = "2"\n'),
    *texts("go.mod", "require a v1\nrequire (\n\tb v2 // indirect\n\tc v3\n)\n"),
    *texts("Gemfile", "gem 'a', '1'\n"),
    *texts("build.gradle", "implementation 'a:b:1'\n"),
    *texts("pom.xml", '<?xml version="1.0" encoding="UTF-8"?><a><dependency><groupId>b</groupId></dependency></a>'),
    *texts("a.csproj", '<Project><PackageReference Include="a" Version="1"/></Project>'),
]
COMMITS = texts(
    "commit",
    "author Dana <d@example.com> 1700000000 +0000\ncommitter Kim <k@example.com> 1700000001 +0000\n\n"
    'Revert "a"\n\nThis reverts commit abcdef1, which must not\nmake it.\n\n- a\n  b\n\nSigned-off-by: Dana\n',
)
QUERIES = texts(
    "query",
    'what did Dana say about "retry.py" and C++ in March 2024?',
    "root cause between 2021-03-04 and 5 May 2022, last week, 注文 +a:b",
)
SECRETS = texts(
    "text",
    "export DB_PASSWORD='made-up'; curl -u a:b -H \"Authorization: Bearer abc123\" https://a:b@example.com/?token=c",
    '{"password": "made\\"up"}\n- name: API_KEY\n  value: made-up\nthe password for staging is made-up-1\n',
    "a <private>b</private> -----BEGIN " + "PRIVATE KEY-----\nmadeUp\n-----END PRIVATE KEY----- mysql -pmadeup",
)
CONFIGURATIONS = [
    *texts("settings", '{\n  // note\n  "hooks": {"Stop": [{"a": "\\u00e9", b: 1.5e3,}], /* c */ "d": null}\n}\n'),
]
