import click

from ....graph.home import Home
from ..common import json_option, note, print_json


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Print Neo4j's address, user and password, for cypher-shell, Neo4j Browser or a driver.

    The managed server is started if need be. Read with these as you like, but write only through everwhen.
    """
    from ....graph import settings
    from ....graph.server.installation import private_address
    from ....graph.server.ports import kept_port
    from ....schema.settings.neo4j import Neo4j
    from ..readiness import wait_until_ready

    home = Home()
    given = settings.load(home, Neo4j)
    if not given.uri:
        wait_until_ready(home, managed=True)
    port = kept_port(home, "bolt")
    server = private_address(home, port) if port and not given.uri else given
    details = {"uri": server.uri, "user": server.user, "password": server.password, "database": server.database}
    if as_json:
        print_json(details)
        return
    for name, value in details.items():
        click.echo(f"{name:<8}  {value}")
    note("Whoever has these can read and change every project.")
