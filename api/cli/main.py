"""The `everwhen` command. A group of commands is imported only when one of them is run."""

import gc
import importlib
import io
import os
import sys

import click

from ...schema.errors import EverwhenError

# In the order of `--help`. A module's docstring is its heading, and the command NAME is its `NAME_command`.
_GROUPS = {
    "recall layered show fixes": ".commands.find",
    "remember observe correct end retract forget pin unpin feedback extract": ".commands.write",
    "context rehydrate checkpoint compact prefetch": ".commands.context",
    "demo install uninstall init guide fetch completion mcp": ".commands.setup",
    "status doctor logs sync": ".commands.health",
    "task goal run auto": ".commands.work",
    "ledger propose review": ".commands.review",
    "share": ".commands.share",
    "facts history changes why conflicts stale": ".commands.facts",
    "file entity entities around paths impact": ".commands.entities",
    "sessions summary timeline observations patterns profile stats": ".commands.sessions",
    "import export backup restore projects rebuild migrate": ".commands.transfer",
    "up down restart settings pause resume serve service": ".commands.daemon",
    "open query cypher token bolt": ".commands.access",
    "consolidate retention secrets audit reembed reextract": ".commands.upkeep",
}
_MODULES = {name: module for names, module in _GROUPS.items() for name in names.split()}
# What other tools call the same job.
_OTHER_WORDS = {
    "search find grep ask": ("recall",),
    "list ls": ("facts", "sessions", "projects", "task list"),
    "add save note": ("remember", "task add"),
    "get": ("show",),
    "delete remove rm": ("forget", "retract"),
    "brief prime": ("context", "rehydrate"),
    "start": ("up",),
    "stop quit kill": ("down",),
    "config configure set": ("settings",),
    "setup": ("install",),
    "ui web": ("open",),
    "help": ("--help",),
    "version": ("--version",),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = importlib.import_module(_MODULES[cmd_name], __package__)
        command: click.Command = getattr(module, f"{cmd_name}_command")
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _MODULES and not args[0].startswith("-") and not ctx.resilient_parsing:
            meant = " or ".join(f"`everwhen {each}`" for each in _probably_meant(args[0].lower()))
            ctx.fail(f"No such command {args[0]!r}." + f" Did you mean {meant}?" * bool(meant))
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _MODULES))
        for names, module_name in _GROUPS.items():
            module = importlib.import_module(module_name, __package__)
            commands = {name: getattr(module, f"{name}_command") for name in names.split()}
            with formatter.section((module.__doc__ or "").removesuffix(".")):
                formatter.write_dl(
                    [(name.ljust(width), each.get_short_help_str(200)) for name, each in commands.items()]
                )


def _probably_meant(word: str) -> tuple[str, ...]:
    from difflib import get_close_matches

    meanings = {other: meant for others, meant in _OTHER_WORDS.items() for other in others.split()}
    meanings |= {name: (name,) for name in _MODULES}
    return next((meanings[close] for close in get_close_matches(word, meanings, n=1, cutoff=0.7)), ())


@click.group(cls=_Commands, name="everwhen", context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="everwhen", prog_name="everwhen")
def cli() -> None:
    """Memory for AI coding agents that knows what was true, when, and when it found out.

    Start with `everwhen demo`, then `everwhen install`.
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")
    try:
        cli()
    except (EverwhenError, OSError) as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(1)
    except Exception as error:
        if os.environ.get("EVERWHEN_DEBUG"):
            raise
        click.echo(f"Error: unexpected {error!r}. Run again with EVERWHEN_DEBUG=1 and report the output.", err=True)
        sys.exit(1)
    finally:
        gc.freeze()  # A process that is ending has no use for a last collection.


if __name__ == "__main__":
    main()
