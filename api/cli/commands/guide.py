import json
from string import Template

import click

from ..common import project_option


@click.command()
@project_option
def command(project: str) -> None:
    """Print instructions, with working examples, for an agent that has no integration."""
    from importlib import resources
    from urllib.parse import quote

    from ....graph.home import Home
    from ... import cli
    from ...control.lifecycle import running_url

    home = Home()
    guide = Template(resources.files(cli).joinpath("guide.md").read_text(encoding="utf-8"))
    filled = guide.safe_substitute(
        project=json.dumps(project, ensure_ascii=False),
        project_in_url=quote(project, safe=""),
        base=running_url(home) or "http://127.0.0.1:PORT",
        token_file=home.file("token"),
    )
    click.echo(filled, nl=False)
