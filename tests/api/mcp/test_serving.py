"""The SDK's own client drives every tool, over both transports and in both eras of the protocol."""

import contextlib
import json
import re
import subprocess
from datetime import datetime

import anyio
import httpx2
import pytest
from mcp import Client, StdioServerParameters, types
from mcp.client.streamable_http import streamable_http_client

from everwhen.api.control.lifecycle import running_url
from everwhen.api.mcp.server import TOOLS
from everwhen.api.project import default_project
from everwhen.extractors.fence import strip
from everwhen.graph.folders import note_folder
from everwhen.schema.drafts import ObservationDraft
from support.homes import program


@contextlib.asynccontextmanager
async def connect(daemon, transport, mode, project=None, token=None):
    if transport == "stdio":
        server = StdioServerParameters(command=program("everwhen"), args=["mcp", "-p", project], env=daemon.env)
        async with Client(server, mode=mode) as client:
            yield client
        return
    headers = {"Authorization": f"Bearer {token or daemon.home.token()}"}
    url = f"{daemon.url}/mcp" + (f"?project={project}" if project else "")
    async with (
        httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False) as http,
        Client(streamable_http_client(url, http_client=http), mode=mode) as client,
    ):
        yield client


class Agent:
    def __init__(self, client):
        self.client, self.used = client, set()

    async def __call__(self, tool, fails=False, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error == fails and result.structured_content is None, result.content
        self.used.add(tool)
        return result.content[0].text


def id_in(text, prefix="fact"):
    return re.search(rf"{prefix}_\w+", text)[0]


async def work_with_facts(call):
    slot = {"subject": "CI", "predicate": "runs on"}
    old = id_in(
        await call(
            "remember",
            text="CI runs on Jenkins",
            **slot,
            object="Jenkins",
            valid_from="2024-01-01",
            valid_to="2025-01-01",
        )
    )
    new = id_in(await call("remember", text="CI runs on Buildkite", **slot, object="Buildkite", kind="decision"))
    found = await call("recall", query="where does CI run", kinds="facts,decisions")
    assert new in found and old not in found and strip(found) == ""
    assert old in await call("recall", query="where does CI run", valid_at="2024-06-01")
    assert new in await call("recall", kinds=["DECISION"])
    assert "Buildkite" in await call("context") and "Jenkins" not in await call("context", query="CI runs on")

    details = json.loads((await call("get", id=old)).split("\n")[2])
    assert details["holds"] is False
    assert all(datetime.fromisoformat(details[name]).tzinfo for name in ("validFrom", "validTo", "recordedFrom"))
    assert new in await call("graph", question="around", entity="ci")
    assert new in await call("graph", question="path", entity="Buildkite", to="CI")
    assert old in await call("graph", question="history", entity="CI")
    assert new in await call("graph", question="changes", since="2020-01-01")
    assert new in await call("graphql", query="query($project: String!) { facts(project: $project) { nodes { id } } }")
    assert "validAt" in await call("graphql", query="AsOf")

    await call("correct", id=new, action="rate", score=1)
    await call("correct", id=new, action="end")
    await call("correct", id=old, action="retract")
    assert await call("recall", valid_at="2024-06-01") == await call("recall") == "No such facts."
    await call("forget", id=new)
    assert "not found" in await call("get", id=new, fails=True)


async def work_with_the_rest(call):
    [passage] = json.loads((await call("extract")).split("\n")[2])
    fact = {"text": "Marta owns the ledger service", "quote": "Marta looks after the ledger service"}
    await call(
        "extract", commit=[{"observationId": passage["observationId"], "hash": passage["hash"], "facts": [fact]}]
    )
    assert fact["text"] in await call("recall") and "No passage" in await call("extract")
    assert '"observations":1' in await call("stats")
    listed = await call("graphql", query="query($project: String!) { exchanges(project: $project) { nodes { id } } }")
    assert "\nuser: Marta looks after" in await call("get", id=id_in(listed, "exc"))
    await call("tasks", action="add", title="Fix login")
    assert "Fix login" in await call("tasks", action="ready")
    await call("progress", action="checkpoint", text="Parser done", next="Wire it up")
    assert "Parser done" in await call("progress", action="rehydrate")


@pytest.mark.parametrize(
    ("transport", "mode", "version"),
    [
        ("stdio", "legacy", "2025-11-25"),
        ("http", "auto", "2026-07-28"),
        pytest.param("stdio", "auto", "2026-07-28", marks=pytest.mark.slow),
        pytest.param("http", "legacy", "2025-11-25", marks=pytest.mark.slow),
    ],
)
def test_every_tool_works(daemon, project, transport, mode, version):
    daemon.client.observe(
        project, [ObservationDraft("Marta looks after the ledger service, doesn't she?", session="s")], wait=True
    )

    async def session():
        async with connect(daemon, transport, mode, project) as client:
            assert client.protocol_version == version
            call = Agent(client)
            await work_with_facts(call)
            await work_with_the_rest(call)
            assert call.used == {tool.name for tool in (await client.list_tools()).tools}

    anyio.run(session)


def test_a_mistake_is_an_error_that_says_what_to_do(daemon, project):
    async def session():
        async with connect(daemon, "http", "auto") as client:
            call = Agent(client)
            assert "?project=" in await call("recall", query="x", fails=True)
            assert "The tools are" in await call("nonsense", fails=True)
            for tool, arguments, message in [
                ("recall", {"since": "2026-01-01"}, "`since` cannot be used without a query"),
                ("recall", {"query": "x", "valid_at": "03/04/2026"}, "ambiguous"),
                ("graph", {"question": "path", "entity": "a"}, "`to` is needed"),
                ("correct", {"id": "fact_0", "action": "end"}, "not found"),
                ("graphql", {"query": "{ nothing }"}, "BAD_INPUT"),
                ("graphql", {"query": "{ status { pending } }", "variables": "[1"}, "not JSON"),
            ]:
                assert message in await call(tool, project=project, fails=True, **arguments)

    anyio.run(session)


def test_http_needs_the_token_and_refuses_a_foreign_origin(daemon):
    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    accept = {"Accept": "application/json, text/event-stream"}
    assert daemon.http().post("/mcp", json=listing, headers=accept).status_code == 200
    assert daemon.http(token="").post("/mcp", json=listing, headers=accept).status_code == 401
    foreign = {**accept, "Origin": "https://other.example"}
    assert daemon.http().post("/mcp", json=listing, headers=foreign).status_code == 403


class Wire:
    """A host that speaks the protocol by hand, so that it can send what the SDK would not."""

    def __init__(self, env, cwd):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.process = subprocess.Popen([program("everwhen"), "mcp"], env=env, cwd=cwd, **pipes)
        client = {"name": "codex-mcp-client", "version": "1"}
        self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self.process.stdin.write(b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\n')

    def ask(self, method, **params):
        message = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}, ensure_ascii=False)
        self.process.stdin.write(message.encode("utf-8", "backslashreplace") + b"\n")
        self.process.stdin.flush()
        return json.loads(self.process.stdout.readline())["result"]

    def call(self, tool, **arguments):
        result = self.ask("tools/call", name=tool, arguments=arguments)
        assert not result.get("isError"), result
        return result["content"][0]["text"]

    def hang_up(self):
        rest, errors = self.process.communicate(timeout=60)
        assert (self.process.returncode, rest) == (0, b"")
        return errors.decode()


def test_tools_are_listed_with_nothing_running_and_stray_output_goes_to_stderr(make_home, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\n"
        "def noise(event, arguments):\n"
        "    if event == 'import' and arguments[0] == 'mcp':\n"
        "        print('loading'); os.write(1, b'native noise')\n"
        "sys.addaudithook(noise)\n"
    )
    scratch = make_home()
    wire = Wire(scratch.env | {"PYTHONPATH": str(tmp_path)}, tmp_path)
    assert len(wire.ask("tools/list")["tools"]) == len(TOOLS)
    assert "native noise" in wire.hang_up() and running_url(scratch.home) is None


def test_text_survives_any_locale_and_lands_in_the_project_of_the_hosts_folder(daemon, tmp_path, project):
    (folder := tmp_path / project).mkdir()
    wire = Wire(daemon.env | {"PYTHONIOENCODING": "cp1252", "CLAUDE_PROJECT_DIR": str(folder)}, tmp_path)
    wire.call("recall", query="deploy \ud83d failed")
    wire.call("remember", text="deploy \ud83d failed")
    wire.call("remember", text="Используем café 🎉")
    assert "Используем café 🎉" in (listed := wire.call("recall")) and "codex" in listed
    wire.hang_up()
    assert "deploy \ufffd failed" in [fact["text"] for fact in daemon.client.facts(default_project(str(folder)))]


def test_a_call_sent_just_before_the_input_ends_is_answered(daemon, tmp_path, project):
    params = {"name": "remember", "arguments": {"text": "The last word", "project": project}}
    request = json.dumps({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": params})
    answer, _ = Wire(daemon.env, tmp_path).process.communicate(request.encode() + b"\n", timeout=60)
    assert b"Remembered as" in answer


@pytest.mark.filterwarnings("ignore:.*roots.*")
def test_a_host_that_names_a_root_gets_that_project(daemon, tmp_path, project):
    (folder := tmp_path / f"{project} é").mkdir()

    async def roots(context):
        return types.ListRootsResult(roots=[types.Root(uri=folder.as_uri())])

    async def session():
        arguments = ["mcp", "--folder", "${workspaceFolder}"]
        server = StdioServerParameters(command=program("everwhen"), args=arguments, env=daemon.env, cwd=tmp_path)
        async with Client(server, mode="legacy", list_roots_callback=roots) as client:
            await Agent(client)("remember", text="The root decides")

    anyio.run(session)
    assert len(daemon.client.facts(default_project(str(folder)))) == 1


def test_a_server_started_in_the_home_folder_asks_for_the_project(daemon, project, tmp_path):
    note_folder(daemon.home, default_project(str(tmp_path)), str(tmp_path))
    server = StdioServerParameters(command=program("everwhen"), args=["mcp"], env=daemon.env, cwd=daemon.user_folder)

    async def session():
        async with Client(server) as client:
            call = Agent(client)
            asked = await call("remember", text="Deploys need two approvals", fails=True)
            assert "Name the project" in asked and f"{default_project(str(tmp_path))} ({tmp_path})" in asked
            await call("remember", text="Deploys need two approvals", project=project)

    anyio.run(session)
    assert daemon.client.facts(project) and not daemon.client.facts(default_project(str(daemon.user_folder)))
