"""Reads what later releases keep, as its users meet it, one promise a line. It needs no daemon and no Neo4j.

At a release, `python -m maintain.record_surface` adds what is new to `tests/project/surface`. No line is ever removed.
"""

import enum
import importlib
import inspect
import re
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path

import anyio
import click
import graphql
import mcp
from fastapi.openapi.utils import get_openapi

from everwhen.api.cli.main import cli
from everwhen.api.graphql.schema import schema
from everwhen.api.hosts.install.catalogue import known_hosts
from everwhen.api.http.activity import Activity
from everwhen.api.http.app import create_app
from everwhen.api.importing.catalogue import all_importers
from everwhen.api.mcp.server import build_server
from everwhen.api.runtime import Runtime
from everwhen.extractors.plugins import ENTRY_POINT_GROUP
from everwhen.graph import settings
from everwhen.graph.apply.handlers.table import HANDLERS
from everwhen.graph.home import Home
from everwhen.graph.store.address import Neo4jAddress

RECORDED = Path(__file__).parents[1] / "project" / "surface"
# A line with this word is a demand on the caller, so on something that existed it may go but never come.
NEEDS = " needs "
_PUBLIC_MODULES = ("api.client", "schema.drafts", "schema.errors", "schema.kinds", "schema.times")


def recorded(part: str) -> set[str]:
    path = RECORDED / f"{part}.txt"
    return set(path.read_text(encoding="utf-8").splitlines()) if path.exists() else set()


def graphql_schema() -> graphql.GraphQLSchema:
    return graphql.build_schema(schema.as_str())


def commands(command: click.Command = cli, name: str = "everwhen") -> Iterator[str]:
    yield name
    context = click.Context(command, **command.context_settings)
    position = 0
    for parameter in command.get_params(context):
        if isinstance(parameter, click.Option):
            spellings = [*parameter.opts, *parameter.secondary_opts]
            takes = "" if parameter.is_flag or parameter.count else " VALUE"
        else:
            position += 1
            spellings, takes = [f"argument {position}"], ""
        for spelling in spellings:
            yield f"{name} {spelling}{takes}"
            if parameter.multiple or parameter.nargs == -1:
                yield f"{name} {spelling} repeats"
            if isinstance(parameter.type, click.Choice):
                choices = (parameter.type.normalize_choice(choice, context) for choice in parameter.type.choices)
                yield from (f"{name} {spelling} = {choice}" for choice in choices)
        if parameter.required:
            yield f"{name}{NEEDS}{max(spellings, key=len)}"
    if isinstance(command, click.Group):
        for child in command.list_commands(context):
            yield from commands(command.get_command(context, child), f"{name} {child}")


def mcp_tools() -> Iterator[str]:
    async def listed():
        async with mcp.Client(build_server(connect=None)) as client:
            return (await client.list_tools()).tools

    for tool in anyio.run(listed):
        yield tool.name
        yield from (f"{tool.name}{NEEDS}{name}" for name in tool.input_schema.get("required", ()))
        for name, shape in tool.input_schema["properties"].items():
            yield f"{tool.name} {name}: {shape['type']}"
            yield from (f"{tool.name} {name} = {choice}" for choice in shape.get("items", shape).get("enum", ()))


def setting_keys() -> Iterator[str]:
    for name, section in settings.all_sections().items():
        for key, kind in settings.key_types(section).items():
            yield f"[{name}] {key}: {kind.__name__} ({settings.variable_name(name, key)})"
            if kind.__name__ == "Literal":
                yield from (f"[{name}] {key} = {choice}" for choice in kind.__args__)


def python_names() -> Iterator[str]:
    yield f"entry point group {ENTRY_POINT_GROUP}"
    for module in (importlib.import_module(f"everwhen.{name}") for name in _PUBLIC_MODULES):
        for name, value in vars(module).items():
            is_constant = name.isupper() and isinstance(value, int | str)
            if name[0] != "_" and getattr(value, "__module__", None) == module.__name__:
                yield from _definition(f"{module.__name__.removeprefix('everwhen.')}.{name}", value)
            elif name[0] != "_" and is_constant and module.__name__ == "everwhen.schema.times":
                yield f"schema.times.{name} = {value!r}"


def _definition(name: str, value: object) -> Iterator[str]:
    yield name
    if isinstance(value, enum.EnumType):
        yield from (f"{name}.{member.name} = {member.value!r}" for member in value)
    elif isinstance(value, type) and issubclass(value, Exception):
        yield f"{name}.code = {value.code!r}"
        yield from (f"{name} is a {base.__name__}" for base in value.__mro__[1:] if hasattr(base, "code"))
    elif callable(value):
        for position, parameter in enumerate(inspect.signature(value).parameters.values()):
            place = f" at {position}" if parameter.kind <= parameter.POSITIONAL_OR_KEYWORD else ""
            yield f"{name} takes {parameter.name}{place}"
            if parameter.default is parameter.empty and "VAR" not in parameter.kind.name:
                yield f"{name}{NEEDS}{parameter.name}"
        taken = {field.name for field in fields(value)} if is_dataclass(value) else set()
        for member, inner in vars(value).items() if isinstance(value, type) else ():
            if member[0] != "_" and member not in taken:
                yield from _definition(f"{name}.{member}", inner)


def event_kinds() -> Iterator[str]:
    return iter(HANDLERS)


def programs() -> Iterator[str]:
    """What installed hooks, login services and scripts name."""
    for script in distribution("everwhen").entry_points.select(group="console_scripts"):
        if callable(script.load()):
            yield f"{script.name} = {script.value}"
    if find_spec("everwhen.api.daemon.__main__"):
        yield "python -m everwhen.api.daemon"
    yield from (f"host {name}" for name in known_hosts())
    yield from (f"import format {importer.name}" for importer in all_importers())


def http_routes() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        # It is never started, so it connects to nothing.
        runtime = Runtime(Home(folder), Neo4jAddress("bolt://127.0.0.1:1", "", "", "", managed=False))
        app = create_app(runtime, Activity(runtime.sleep, runtime.resume))
        runtime.stop()
    while not hasattr(app, "routes"):
        app = app._app
    described = get_openapi(title="everwhen", version="1", routes=app.routes)
    for path, operations in described["paths"].items():
        for method, operation in operations.items():
            yield (route := f"{method.upper()} {path}")
            if body := operation.get("requestBody"):
                model = body["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
                shape = described["components"]["schemas"][model]
                yield from (f"{route} takes {name}" for name in shape["properties"])
                yield from (f"{route}{NEEDS}{name}" for name in shape.get("required", ()))
    for route in app.routes:
        if path := getattr(route, "path", None):
            yield from (f"{method} {path}" for method in getattr(route, "methods", ["WEBSOCKET"]) or ["ANY"])


PARTS: dict[str, Callable[[], Iterator[str]]] = {
    "commands": commands,
    "event_kinds": event_kinds,
    "http_routes": http_routes,
    "mcp_tools": mcp_tools,
    "programs": programs,
    "python_names": python_names,
    "settings": setting_keys,
}


def _without_descriptions(text: str) -> str:
    bare = re.sub(r'""".*?"""', "", text, flags=re.DOTALL)
    return graphql.print_ast(graphql.parse(bare)) + "\n"


if __name__ == "__main__":
    (RECORDED / "schema.graphql").write_text(_without_descriptions(schema.as_str()), encoding="utf-8", newline="\n")
    for part, read in PARTS.items():
        lines = sorted({line for line in recorded(part) if NEEDS not in line} | set(read()))
        (RECORDED / f"{part}.txt").write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")
