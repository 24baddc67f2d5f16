"""What a tool is, and what it is given when called."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from ...graph.home import Home
from ...schema.errors import BadInput
from ..branch import said_in, unlanded_branch
from ..client import data_of
from ..project import default_project


@dataclass(frozen=True)
class Parameter:
    """Only what every host and model accepts: a scalar, an enumeration, or a list of strings.

    Anything nested is `json`: a string to the host, and the parsed value to the tool.
    """

    type: Literal["string", "integer", "number", "boolean", "array", "json"] = "string"
    description: str = ""
    choices: tuple[str, ...] = ()
    required: bool = False
    # A list of ids or labels may come as one string with commas; a list of sentences may not.
    splits: bool = True

    def schema(self) -> dict[str, Any]:
        choices = {"enum": list(self.choices)} if self.choices else {}
        shape = {"items": {"type": "string", **choices}} if self.type == "array" else choices
        kind = "string" if self.type == "json" else self.type
        return {"type": kind, **shape, **({"description": self.description} if self.description else {})}


@dataclass(frozen=True)
class Connection:
    """How a transport reaches the GraphQL API, and for whom."""

    home: Home
    # Takes a query and its variables, and gives the whole GraphQL response.
    request: Callable[[str, dict[str, Any]], dict[str, Any]]
    # Raises `BadInput` if the host has not said where it works.
    default_project: Callable[[], str]
    # Where the host works, if it has said.
    folder: str | None = None


@dataclass(frozen=True)
class Call:
    arguments: dict[str, Any]
    connection: Connection
    host: str | None

    @property
    def project(self) -> str:
        return self.arguments.get("project") or self.connection.default_project()

    @property
    def as_of(self) -> dict[str, str | None]:
        branch = unlanded_branch(folder) if (folder := self._folder) else None
        return {"validAt": self.get("valid_at"), "knownAt": self.get("known_at"), "branch": branch}

    def said_here(self) -> dict[str, str | bool]:
        """The branch of a write."""
        return said_in(self.connection.home, self.project, folder) if (folder := self._folder) else {}

    @property
    def _folder(self) -> str | None:
        """Its branches are nothing to another project."""
        folder = self.connection.folder
        return folder if folder and self.project == default_project(folder, self.connection.home) else None

    def get(self, name: str, default: Any = None) -> Any:
        return self.arguments.get(name, default)

    def given(self, *names: str) -> dict[str, Any]:
        return {name: self.arguments[name] for name in names if name in self.arguments}

    def need(self, name: str, purpose: str) -> Any:
        if name not in self.arguments:
            raise BadInput(f"`{name}` is needed {purpose}.")
        return self.arguments[name]

    def only(self, *names: str, purpose: str) -> None:
        """An argument that cannot be honoured is an error, never ignored."""
        if extra := sorted(self.arguments.keys() - {*names, "project"}):
            raise BadInput(f"`{'`, `'.join(extra)}` cannot be used {purpose}. Leave it out.")

    def execute(self, query: str, /, **variables: Any) -> dict[str, Any]:
        """Run an operation that takes `$project`, and return its data."""
        return data_of(self.connection.request(query, {"project": self.project, **variables}))


@dataclass(frozen=True)
class Tool:
    description: str
    parameters: Mapping[str, Parameter]
    run: Callable[[Call], str]
    effect: Literal["reads", "adds", "destroys"]

    def schema(self) -> dict[str, Any]:
        schema = {"type": "object", "properties": {name: p.schema() for name, p in self.parameters.items()}}
        required = [name for name, parameter in self.parameters.items() if parameter.required]
        return {**schema, "required": required} if required else schema


# The server's instructions explain `project` once for all tools.
PROJECT = {"project": Parameter()}
CLOCKS = {"valid_at": Parameter(description="True then"), "known_at": Parameter(description="Known by then")}
