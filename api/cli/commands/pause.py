import time

import click

from ..switching import chosen_scope, report, scope_options


@click.command()
@scope_options
@click.option("--minutes", type=click.IntRange(1, 1_000_000), help="Resume by itself after this long.")
def command(project: str | None, everywhere: bool, minutes: int | None, as_json: bool) -> None:
    """Stop capture, import and injection.

    What is said during a pause is also left out of later imports. `remember` and `recall` go on working.
    """
    from ....graph.home import Home
    from ....schema.times import SECOND
    from ...switch import Switch

    home, scope = Home(), chosen_scope(project, everywhere)
    Switch(home).pause(scope, until=int((time.time() + minutes * 60) * SECOND) if minutes else None)
    report(home, scope, as_json)
