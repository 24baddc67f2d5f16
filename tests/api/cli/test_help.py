import importlib
import pkgutil
import subprocess
import sys

import click
import pytest
from click.testing import CliRunner

from everwhen.api.cli import commands
from everwhen.api.cli.main import cli


def run(*arguments, **options):
    return CliRunner().invoke(cli, arguments, terminal_width=78, **options)


def every_command(group=cli, path=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield (*path, name), command
        if isinstance(command, click.Group):
            yield from every_command(command, (*path, name))


def test_the_table_names_every_command_and_help_gives_each_a_whole_line():
    modules = [
        importlib.import_module(each.name) for each in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}.")
    ]
    defined = {
        value.name
        for module in modules
        for name, value in vars(module).items()
        if name.endswith("_command") and name[0] != "_"
    }
    assert defined == set(cli.list_commands(click.Context(cli)))
    for path, command in every_command():
        lines = [line.split() for line in run(*path[:-1], "--help").output.splitlines()]
        assert [path[-1], *command.get_short_help_str(500).split()] in lines, path
    assert "Search memory:\n  recall " in run("--help").output


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("search", "recall"),
        ("list", "facts"),
        ("stop", "down"),
        ("config", "settings"),
        ("brief", "context"),
        ("remeber", "remember"),
        ("serach", "recall"),
        ("xyzzy", None),
    ],
)
def test_an_unknown_command_suggests_the_right_one(typed, meant):
    result = run(typed)
    assert result.exit_code == 2
    assert f"Did you mean `everwhen {meant}`" in result.stderr if meant else "Did you mean" not in result.stderr


def test_flags_that_mean_the_same_have_the_same_spelling():
    usual = {
        "--limit": "-n",
        "--label": "--tag",
        "--remove-label": "--remove-tag",
        "--supersedes": "--replaces",
        "--max-hops": "--hops",
        "--everything": "--all",
        "--project": "-p",
        "--yes": "-y",
    }
    for path, command in every_command():
        for parameter in command.params:
            assert {usual[flag] for flag in parameter.opts if flag in usual} <= set(parameter.opts), path


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("reca", "recall"),
        ("recall --val", "--valid-at"),
        ("task cla", "claim"),
        ("settings set general.z", "general.zone"),
    ],
)
def test_the_shell_is_told_how_a_line_can_go_on(line, offered):
    assert "_EVERWHEN_COMPLETE=zsh_complete" in run("completion", "zsh").output
    asked = {"COMP_WORDS": f"everwhen {line}", "COMP_CWORD": str(len(line.split()))}
    assert run(env=asked | {"_EVERWHEN_COMPLETE": "bash_complete"}).output.split() == [f"plain,{offered}"]


@pytest.mark.parametrize("arguments", [["--help"], ["recall", "--help"]])
def test_help_loads_no_heavy_library(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "everwhen.api.cli.main", *arguments]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in printed.splitlines()}
    assert "click" in loaded
    assert not loaded & {"neo4j", "numpy", "httpx", "rich", "tomlkit", "psutil", "strawberry", "sqlite3"}
