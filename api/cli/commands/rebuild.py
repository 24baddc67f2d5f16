import click

from ..common import json_option, print_json


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Move everything into a fresh store, so that forgotten text is gone from the disk too.

    Ids, both clocks and vectors are kept. It is safe to interrupt, and needs as much free space as the store takes.
    """
    from rich.console import Console
    from rich.progress import Progress

    from ....graph.transfer.rebuild import rebuild
    from ..offline import store_to_itself

    console = Console(stderr=True)
    with (
        store_to_itself("rebuild") as home,
        Progress(console=console, transient=True, disable=not console.is_terminal) as bar,
    ):
        task = bar.add_task("Copying", total=None)
        counts = rebuild(home, lambda done, total: bar.update(task, completed=done, total=total))
    if as_json:
        print_json(counts)
    else:
        click.echo(
            f"Rebuilt the store: {counts['nodes']:,} nodes, {counts['links']:,} links. "
            "Backups and exports are unchanged."
        )
