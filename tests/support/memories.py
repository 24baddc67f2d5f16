"""One project's memories, written days in the past and read through GraphQL with little ceremony."""

import json
import time

from everwhen.api.client import Client
from everwhen.schema.drafts import FactDraft, ObservationDraft
from everwhen.schema.kinds import Role
from everwhen.schema.times import DAY, SECOND, format_instant


def days_ago(days: float) -> int:
    return time.time_ns() // 1_000 - round(days * DAY)


def call(command: str, error: str | None = None) -> dict:
    text = f"$ {command}" + (f"\nFailed: {error}" if error else "")
    return {"text": text, "role": Role.TOOL, "tool": "Bash", "command": command, "failed": error is not None}


def edit(path: str) -> dict:
    return {"text": f"Edit {path}", "role": Role.TOOL, "tool": "Edit", "files": (path,), "failed": False}


def user(text: str) -> dict:
    return {"text": text, "role": Role.USER}


def agent(text: str) -> dict:
    return {"text": text, "role": Role.ASSISTANT}


class Memories:
    def __init__(self, client: Client, project: str) -> None:
        self.client, self.project = client, project

    def session(self, key: str, days: float, *turns: dict) -> list[str]:
        start = days_ago(days)
        drafts = [ObservationDraft(**turn, session=key, at=start + n * SECOND) for n, turn in enumerate(turns)]
        return self.client.observe(self.project, drafts, wait=True).ids

    def observe(self, text: str, days: float = 0, **fields) -> str:
        return self.client.observe(self.project, [ObservationDraft(text, at=days_ago(days), **fields)], True).ids[0]

    def remember(self, text: str | None = None, days: float = 0, **fields) -> str:
        return self.client.remember(self.project, [FactDraft(text, said_at=days_ago(days), **fields)]).ids[0]

    def read(self, field: str, selection: str, **arguments):
        return self._run("query", field, selection, arguments)

    def write(self, field: str, selection: str = "recordedAt", **arguments):
        return self._run("mutation", field, selection, arguments)

    def moment(self) -> dict[str, str]:
        """Both clocks now, as an `asOf`."""
        recorded = self.client.observe(self.project, [ObservationDraft(str(time.time_ns()), Role.TOOL)], True)
        return {"validAt": format_instant(days_ago(0)), "knownAt": recorded.recorded_at}

    def recall(self, query: str, **arguments) -> list[str]:
        return [hit["id"] for hit in self.read("recall", "hits { id }", query=query, **arguments)["hits"]]

    def facts(self, **arguments) -> list[str]:
        return sorted(fact["text"] for fact in self.read("facts", "nodes { text }", **arguments)["nodes"])

    def standing(self, record_id: str, **arguments) -> dict:
        """Of a fact. Unlike `record`, this does not count as opening it."""
        fields = "standing { weight decay occasions pinned }"
        return self.read("why", fields, id=record_id, **arguments)["standing"]

    def _run(self, operation: str, field: str, selection: str, arguments: dict):
        listed = _literal({"project": self.project, **arguments})[1:-1]
        return self.client.execute(f"{operation} {{ {field}({listed}) {{ {selection} }} }}")[field]


def _literal(value) -> str:
    """A string in capitals stands for an enum value."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name}: {_literal(each)}" for name, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_literal, value)) + "]"
    return value if isinstance(value, str) and value.isalpha() and value.isupper() else json.dumps(value)
