"""The `everwhen` command. Each subcommand is a module in `commands`, imported only when it is run."""

import gc
import importlib
import io
import os
import sys

import click

from ...schema.errors import EverwhenError
from . import commands


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        from ...schema.discovery import module_names

        return [name.rstrip("_").replace("_", "-") for name in module_names(commands)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        stem = cmd_name.replace("-", "_")
        for name in (stem, stem + "_"):  # A keyword such as `import` takes a trailing underscore.
            if stem.isidentifier() and stem[0] != "_" and os.path.exists(f"{commands.__path__[0]}/{name}.py"):
                command: click.Command = importlib.import_module(f"{commands.__name__}.{name}").command
                command.name = cmd_name
                return command
        return None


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
