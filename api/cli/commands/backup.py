from pathlib import Path

import click

from ..common import json_option, print_json


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@json_option
def command(file: Path, as_json: bool) -> None:
    """Copy the private store to FILE, vectors included. The daemon stops meanwhile."""
    from ....graph.transfer.backup import write_backup
    from ....graph.transfer.files import require_folder
    from ..offline import store_to_itself
    from ..showing import file_size

    require_folder(file)
    with store_to_itself("backup") as home:
        write_backup(home, file)
    size = file.stat().st_size
    print_json({"file": str(file), "bytes": size}) if as_json else click.echo(f"Wrote {file} ({file_size(size)}).")
