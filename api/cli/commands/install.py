import os

import click

from ....schema.errors import BadInput, NotFound
from ..common import note
from ..installing import fail_if_untouched, host_options, project_folder, show


@click.command()
@host_options
@click.option("--mcp-only", is_flag=True, help="Only the MCP server: no hooks and no skill.")
@click.option("--no-hooks", is_flag=True, help="The MCP server and the skill, so nothing is captured or injected.")
@click.option("--force", is_flag=True, help="Replace an everwhen entry or file that you wrote or edited.")
def command(tools: tuple[str, ...], scope: str, dry_run: bool, mcp_only: bool, no_hooks: bool, force: bool) -> None:
    """Give your coding agents memory: an MCP server, hooks and a skill.

    Your own entries, comments and formatting stay as they are. Running it again is safe.
    """
    from ....graph.home import Home
    from ...hosts.install.catalogue import place_for
    from ...hosts.install.installer import converge
    from ...hosts.install.plan import Part

    home, project = Home(), project_folder(scope)
    place = place_for(home, project)
    parts = {Part.MCP} if mcp_only else set(Part) - ({Part.HOOKS} if no_hooks else set())
    outcomes = [converge(home, host, place, parts, force=force, dry_run=dry_run) for host in _hosts(tools, project)]
    show(outcomes, dry_run=dry_run, removing=False)
    if not dry_run:
        from ...hosts.install.handshake import list_tools

        click.echo(f"MCP handshake succeeded: {len(list_tools(place))} tools. Restart your agents to connect them.")
        if not os.path.isdir(home.cache):
            note("Run `everwhen up` now: the first start downloads Neo4j and a model, and an agent would not wait.")
    if os.environ.get("EVERWHEN_NEO4J_URI"):
        note("Agents may not see your EVERWHEN_NEO4J_* variables. Put them under [neo4j] in the settings file.")
    if f"{os.sep}archive-v0{os.sep}" in place.program:
        note("This copy of everwhen is in uv's cache, which gets cleared. Use `uv tool install`, then run this again.")
    fail_if_untouched(outcomes)


def _hosts(tools: tuple[str, ...], project: str | None) -> list[str]:
    from ...hosts.install.catalogue import detected_hosts, known_hosts, named_hosts

    known = known_hosts()
    names = named_hosts(tools) if tools else detected_hosts()
    if not names:
        raise NotFound(f"No coding agent was found on this machine. Name one with --tool: {', '.join(known)}.")
    able = [name for name in names if project is None or known[name].HAS_PROJECT_SCOPE]
    if unable := " and ".join(known[name].TITLE for name in names if name not in able):
        message = f"There is no project configuration for {unable}. Install there without --scope project."
        if not able:
            raise BadInput(message)
        note(message)
    return able
