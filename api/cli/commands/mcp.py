import os
import sys

import click


@click.command()
@click.option("--project", "-p", metavar="NAME", help="The project. Default: that of the host's folder.")
@click.option("--folder", metavar="PATH", help="The host's folder, if it starts the server elsewhere.")
def command(project: str | None, folder: str | None) -> None:
    """Serve MCP on standard input and output. Agents run this; `everwhen install` tells them to."""
    # Before any import, keep the protocol's streams to ourselves: whatever else is printed goes to stderr.
    requests = os.fdopen(os.dup(0), encoding="utf-8", errors="replace")
    responses = os.fdopen(os.dup(1), "w", encoding="utf-8", errors="replace", newline="\n")
    os.dup2(2, 1)

    from ....graph.home import Home
    from ...mcp.stdio import serve

    serve(Home(), project, folder, requests, responses)
    # The host has gone. A call that is still waiting for the daemon must not keep this process alive.
    sys.stderr.flush()
    os._exit(0)
