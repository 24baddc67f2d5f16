"""The pages that are written from the code: `make docs`."""

import dataclasses
import inspect
import itertools
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import click

from everwhen.api.cli.main import cli
from everwhen.graph import settings

from .claude_plugin import plugin_files

DOCS = Path(__file__).parents[2] / "docs"
SETTINGS_MARK = "<!-- The rest is written by `make docs` from schema/settings.py. -->\n"
_WIDTH = 100
_USES_OF_A_COMMON_OPTION = 10

# Its flags, and its help.
Option = tuple[str, str]


def cli_page() -> str:
    top, *commands = _contexts(cli, "everwhen", None)
    uses = Counter(option for context in commands for option in _options(context))
    common = [option for option, count in uses.most_common() if count >= _USES_OF_A_COMMON_OPTION]
    parts = [
        "# Commands\n\n<!-- Written by `make docs` from the commands' own help. -->\n",
        f"```text\n{top.get_help()}\n```\n",
        "## Common options\n\nEvery command takes `--help`. Those that take any of these name them under `Also`.\n",
        f"```text\n{_listed(common)}```\n",
    ]
    parts += (_command_section(context, common) for context in commands)
    return "\n".join(parts)


def schema_page() -> str:
    from everwhen.api.graphql.schema import schema

    return f"# Written by `make docs` from api/graphql.\n\n{schema.as_str()}\n"


def settings_page() -> str:
    introduction = (DOCS / "settings.md").read_text(encoding="utf-8").partition(SETTINGS_MARK)[0]
    return introduction + SETTINGS_MARK + "".join(map(_settings_table, settings.all_sections().values()))


PAGES: dict[str, Callable[[], str]] = {"cli.md": cli_page, "schema.graphql": schema_page, "settings.md": settings_page}


def setting_descriptions(section: type) -> dict[str, str]:
    """The comment above each field."""
    lines = [line.strip() for line in inspect.getsource(section).splitlines()]
    described = {}
    for field in dataclasses.fields(section):
        index = next(index for index, line in enumerate(lines) if line.startswith(f"{field.name}: "))
        above = itertools.takewhile(lambda line: line.startswith("#"), reversed(lines[:index]))
        described[field.name] = " ".join(line.removeprefix("# ") for line in reversed(list(above)))
    return described


def _options(context: click.Context) -> list[Option]:
    options = (each for each in context.command.get_params(context) if isinstance(each, click.Option))
    records = (each.get_help_record(context) for each in options if "--help" not in each.opts)
    return [record for record in records if record]


def _listed(options: list[Option]) -> str:
    formatter = click.HelpFormatter(width=_WIDTH)
    formatter.write_dl(options)
    return formatter.getvalue()


def _command_section(context: click.Context, common: list[Option]) -> str:
    """A group does not list its commands, since their sections follow."""
    formatter = click.HelpFormatter(width=_WIDTH)
    pieces = context.command.collect_usage_pieces(context)
    formatter.write_usage(context.command_path, " ".join(each for each in pieces if each != "[OPTIONS]"), prefix="")
    context.command.format_help_text(context, formatter)
    options = _options(context)
    own = [option for option in options if option not in common]
    also = ", ".join(re.findall(r"--[\w-]+", flags)[0] for flags, text in options if (flags, text) in common)
    context.command.format_epilog(context, formatter)
    blocks = (formatter.getvalue(), own and _listed(own), also and f"Also: {also}\n")
    level = "###" if context.parent and context.parent.parent else "##"
    return f"{level} {context.command_path}\n\n```text\n" + "\n".join(filter(None, blocks)) + "```\n"


def _settings_table(section: type) -> str:
    rows = ""
    for key, description in setting_descriptions(section).items():
        default = getattr(section(), key)
        shown = "unset" if default is None else f"`{json.dumps(default, ensure_ascii=False)}`"
        rows += f"| `{key}` | {shown} | {description.replace('|', '&#124;')} |\n"
    heading = f"\n## `[{settings.section_name(section)}]`\n\n{inspect.getdoc(section)}\n\n"
    return f"{heading}| Key | Default | Meaning |\n|---|---|---|\n{rows}"


def _contexts(command: click.Command, name: str, parent: click.Context | None) -> Iterator[click.Context]:
    context = click.Context(command, parent, name, terminal_width=_WIDTH, **command.context_settings)
    yield context
    if isinstance(command, click.Group):
        for child_name in command.list_commands(context):
            child = command.get_command(context, child_name)
            if child and not child.hidden:
                yield from _contexts(child, child_name, context)


if __name__ == "__main__":
    for file_name, write in PAGES.items():
        (DOCS / file_name).write_text(write(), encoding="utf-8", newline="\n")
    for path, text in plugin_files().items():
        (DOCS.parent / path).parent.mkdir(parents=True, exist_ok=True)
        (DOCS.parent / path).write_text(text, encoding="utf-8", newline="\n")
