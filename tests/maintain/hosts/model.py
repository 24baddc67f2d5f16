"""A scripted model on loopback. It is also the hosts' proxy, and refuses whatever they would send elsewhere."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from .dialects import DIALECTS, Answer, Tool, tools_in

SHELL = "shell"
_SHELLS = ("Bash", "bash", "exec", "exec_command", "run_commands", "run_shell_command", "terminal")
# OpenClaw defers every server's tools, with no exception for one, and has them called through this.
_RELAY = "tool_call"
# A reply, or a tool with its arguments.
Step = str | tuple[str, dict[str, Any]]


@dataclass(frozen=True)
class Request:
    body: dict[str, Any]
    # The step that answered it. None for one on the side, such as for a session's title.
    step: Step | None

    @property
    def text(self) -> str:
        return json.dumps(self.body, ensure_ascii=False)

    def tool(self, wanted: str) -> Tool | None:
        for tool in tools_in(self.body.get("tools") or []):
            is_ours = "everwhen" in f"{tool.namespace}{tool.name}"
            if tool.name in _SHELLS if wanted == SHELL else is_ours and tool.name.endswith(wanted):
                return tool
        return next((tool for tool in tools_in(self.body.get("tools") or []) if tool.name == _RELAY), None)


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.steps: list[Step] = []
        self.requests: list[Request] = []
        # What it says once the script has run out, or to a request on the side.
        self.aside = "Nothing more."
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def answer(self, body: dict[str, Any]) -> Answer:
        """A step whose tool the host does not offer is left out."""
        request, step = Request(body, None), None
        while self.steps and request.tool(SHELL) and step is None:
            step = self.steps.pop(0)
            step = step if isinstance(step, str) or request.tool(step[0]) else None
        self.requests.append(Request(body, step))
        if not isinstance(step, tuple):
            # Without a terminal, Cline goes on until the model hands in its reply.
            for tool in tools_in(body.get("tools") or []):
                if tool.name == "submit_and_exit":
                    return Answer(tool=tool, arguments={"summary": step or self.aside, "verified": True})
            return Answer(step or self.aside)
        tool = request.tool(step[0])
        if tool.name == _RELAY:
            return Answer(tool=tool, arguments={"id": f"everwhen__{step[0]}", "args": step[1]})
        return Answer(tool=tool, arguments=_shell_arguments(tool, **step[1]) if step[0] == SHELL else step[1])

    def handle_error(self, request: object, client_address: object) -> None:
        """Hosts hang up when they exit."""


def _shell_arguments(tool: Tool, command: str) -> dict[str, Any]:
    forms = {"command": command, "cmd": command, "commands": [command], "description": "Run the check"}
    return {name: value for name, value in forms.items() if name in tool.schema["properties"]}


class _Handler(BaseHTTPRequestHandler):
    server: ScriptedModel

    def do_POST(self) -> None:
        given = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.removeprefix(self.server.url).partition("?")[0]
        dialect = next((each for ending, each in DIALECTS.items() if path.endswith(ending)), None)
        if dialect is None or not path.startswith("/"):
            return self.send_error(404)
        body = json.loads(given)
        streamed = bool(body.get("stream")) or ":stream" in path
        events = dialect(self.server.answer(body), streamed)
        lines = [
            (f"event: {each['type']}\n" if "type" in each else "") + f"data: {json.dumps(each)}" for each in events
        ]
        lines += ["data: [DONE]"] if path.endswith("/completions") else []
        answer = ("\n\n".join([*lines, ""]) if streamed else json.dumps(events[0])).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)
        return None

    def do_GET(self) -> None:
        self.send_error(404)

    do_CONNECT = do_HEAD = do_GET

    def log_message(self, format: str, *arguments: object) -> None:
        pass
