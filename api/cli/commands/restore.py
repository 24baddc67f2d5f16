import sys
from pathlib import Path

import click

from ....schema.errors import BadInput
from ..common import json_option, print_json


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--yes", "-y", is_flag=True, help="Do not ask before replacing a store.")
@json_option
def command(file: Path, yes: bool, as_json: bool) -> None:
    """Replace the private store with the backup FILE.

    What this home's outbox still holds, by default the last week of writes, is then applied again.
    """
    from ....graph.home import Home
    from ....graph.server.installation import neo4j_folder
    from ....graph.transfer.backup import opened_backup, restore_backup
    from ...client import Client
    from ...control.lifecycle import running_url
    from ..offline import store_to_itself

    with opened_backup(file) as archive:
        if not yes and (neo4j_folder(Home()) / "data").exists():
            if not sys.stdin.isatty():
                raise BadInput(f"This would replace the store in {Home().path}. Add --yes to go ahead.")
            click.confirm(f"Replace the store in {Home().path}?", abort=True, err=True)
        with store_to_itself("restore") as home:
            restore_backup(home, archive)
    if running_url(home):
        # Until then, what was written or forgotten since the backup is missing or back.
        Client(home).wait_until_applied()
    print_json({"restored": str(file)}) if as_json else click.echo(f"Restored {file}.")
