import click

from ..switching import chosen_scope, report, scope_options


@click.command()
@scope_options
def command(project: str | None, everywhere: bool, as_json: bool) -> None:
    """End a pause, or opt a project in.

    --all ends the pause that `pause --all` began; projects that were paused by name stay paused.
    """
    from ....graph.home import Home
    from ...switch import Switch

    home, scope = Home(), chosen_scope(project, everywhere)
    Switch(home).resume(scope)
    report(home, scope, as_json)
