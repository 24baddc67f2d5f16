import os
import shlex
import shutil
import sys

import click

from ....graph.home import Home
from ..common import note


@click.command()
def command() -> None:
    """Load a small sample history into a scratch home, and ask it a few questions.

    The scratch home is the folder `demo` in your home, made anew each time. Your own memory is not touched.
    """
    from ....graph.server.jars import locked_jars
    from ...client import Client
    from ...control.downloads import fetch_jars, fetch_models
    from ..demo.scratch import scratch_home
    from ..demo.tour import give_tour
    from ..readiness import wait_until_ready

    owner = Home()
    owner.ensure()
    with scratch_home(owner, owner.file("demo")) as home:
        fetch_jars(home, locked_jars())
        for failure in fetch_models(home):
            note(f"Note: the demo goes on without one model. {failure}")
        note("Starting Neo4j...")
        wait_until_ready(home, managed=True)
        give_tour(Client(home), _run_and_show)
        _say_what_next(home)
        if sys.stdin.isatty() and sys.stdout.isatty() and click.confirm("\nExplore it in a browser now?", default=True):
            _explore(home)


def _run_and_show(*arguments: str) -> None:
    from ..main import cli

    click.secho(f"$ everwhen {shlex.join(arguments)}", fg="cyan")
    cli.main(list(arguments), "everwhen", standalone_mode=False)


def _say_what_next(home: Home) -> None:
    # `make demo` runs us from an environment that is not on the path.
    on_path = shutil.which("everwhen")
    ours = os.path.abspath(sys.argv[0])
    program = "everwhen" if on_path and os.path.samefile(on_path, shutil.which(ours) or on_path) else shlex.quote(ours)
    in_demo = f"EVERWHEN_HOME={shlex.quote(home.path)} {program}"
    click.secho("\nWhere to go from here", bold=True)
    if sys.platform == "win32":
        click.echo(f"With EVERWHEN_HOME set to {home.path}, the first three work on the sample.")
        in_demo = program = "everwhen"
    for purpose, line in (
        ("Explore the sample", f"{in_demo} open"),
        ("GraphQL playground", f"{in_demo} open --playground"),
        ("Stop it afterwards", f"{in_demo} down"),
        ("Connect your agents", f"{program} install"),
    ):
        click.echo(f"  {purpose + ':':<21}{line}")


def _explore(home: Home) -> None:
    from ..browser import sign_in_link
    from .open import show_link

    show_link(sign_in_link(home), open_browser=True)
    click.pause("Press any key to stop the demo.")
