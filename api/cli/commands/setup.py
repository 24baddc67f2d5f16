"""Set up."""

from __future__ import annotations

import json
import os
import sys
from string import Template

import click

from ....graph.home import Home
from ....schema.errors import SetupError
from ...client import Client
from ...project import root_of
from ..installing import fail_if_untouched, host_options, hosts_to_install, project_folder, show
from ..options import json_option, project_option
from ..terminal import note, print_result


@click.command(short_help="Try it on a small sample history.")
def demo_command() -> None:
    """Load a small sample history into a scratch home, and ask it a few questions.

    The scratch home is the folder `demo` in your home, made anew each time. Your own memory is not touched.
    """
    from ....graph.server.jars import locked_jars
    from ...control.downloads import fetch_jars, fetch_models
    from ..browser import show_link, sign_in_link
    from ..demo.scratch import scratch_home
    from ..demo.tour import give_tour, say_what_next
    from ..waiting import wait_until_ready

    owner = Home()
    owner.ensure()
    with scratch_home(owner, owner.file("demo")) as home:
        fetch_jars(home, locked_jars())
        for failure in fetch_models(home):
            note(f"Note: the demo goes on without one model. {failure}")
        note("Starting Neo4j...")
        wait_until_ready(home, managed=True)
        give_tour(Client(home))
        say_what_next(home)
        if sys.stdin.isatty() and sys.stdout.isatty() and click.confirm("\nExplore it in a browser now?", default=True):
            show_link(sign_in_link(home), open_browser=True)
            click.pause("Press any key to stop the demo.")


@click.command(short_help="Give your coding agents memory.")
@host_options
@click.option("--mcp-only", is_flag=True, help="Only the MCP server: no hooks and no skill.")
@click.option("--no-hooks", is_flag=True, help="The MCP server and the skill, so nothing is captured or injected.")
@click.option("--force", is_flag=True, help="Replace an everwhen entry or file that you wrote or edited.")
def install_command(
    tools: tuple[str, ...], scope: str, dry_run: bool, mcp_only: bool, no_hooks: bool, force: bool
) -> None:
    """Give your coding agents memory: an MCP server, hooks and a skill.

    Your own entries, comments and formatting stay as they are. Running it again is safe.
    """
    from ...hosts.install.catalogue import place_for
    from ...hosts.install.installer import converge
    from ...hosts.install.plan import Part

    home, project = Home(), project_folder(scope)
    place = place_for(home, project)
    parts = {Part.MCP} if mcp_only else set(Part) - ({Part.HOOKS} if no_hooks else set())
    outcomes = [
        converge(home, host, place, parts, force=force, dry_run=dry_run) for host in hosts_to_install(tools, project)
    ]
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


@click.command(short_help="Take everwhen out of your coding agents.")
@host_options
@click.option("--force", is_flag=True, help="Also remove a skill or plugin of ours that you have edited.")
def uninstall_command(tools: tuple[str, ...], scope: str, dry_run: bool, force: bool) -> None:
    """Take everwhen out of your coding agents and restore what was there. Memories are kept."""
    from ...hosts.install.catalogue import known_hosts, named_hosts, place_for
    from ...hosts.install.installer import converge

    home, project, known = Home(), project_folder(scope), known_hosts()
    place = place_for(home, project)
    outcomes = [
        converge(home, host, place, set(), force=force, dry_run=dry_run)
        for host in (named_hosts(tools) if tools else known)
        if project is None or known[host].HAS_PROJECT_SCOPE
    ]
    touched = [
        outcome for outcome in outcomes if any(f.before != f.after or f.kept or f.problem for f in outcome.files)
    ]
    show(touched, dry_run=dry_run, removing=True)
    if not touched:
        click.echo(f"Nothing of everwhen's is installed at {scope} scope.")
    fail_if_untouched(outcomes)


@click.command(short_help="Tell agents in AGENTS.md how to use tasks and the ledger.")
@click.option("--file", type=click.Path(dir_okay=False), help="Default: AGENTS.md at the top of the repository.")
@click.option("--remove", is_flag=True, help="Take the section out again.")
@click.option("--dry-run", is_flag=True, help="Only print the section.")
def init_command(file: str | None, remove: bool, dry_run: bool) -> None:
    """Add a short marked section to AGENTS.md that tells agents how to use tasks, goals and the ledger."""
    from .. import agents_file

    path = file or os.path.join(root_of(os.getcwd()), "AGENTS.md")
    before, after = agents_file.before_and_after(path, remove)
    if after == before:
        click.echo(f"{path} {'has no such section' if remove else 'is up to date'}.")
    elif dry_run:
        click.echo(f"Would {'remove from' if remove else 'write to'} {path}:\n{agents_file.SECTION}")
    else:
        agents_file.write(path, after)
        click.echo(f"{'Removed the section from' if remove else 'Wrote the section to'} {path}.")


@click.command(short_help="Print instructions for an agent that has no integration.")
@project_option
def guide_command(project: str) -> None:
    """Print instructions, with working examples, for an agent that has no integration."""
    from importlib import resources
    from urllib.parse import quote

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


@click.command(short_help="Download all that is needed to work offline.")
@click.option("--allow-missing-models", is_flag=True, help="Only warn when a model cannot be downloaded.")
@click.option("--no-start-cache", is_flag=True, help="Skip the minute that shortens every later start of Neo4j.")
@json_option
def fetch_command(allow_missing_models: bool, no_start_cache: bool, as_json: bool) -> None:
    """Download Neo4j, the browser libraries and the models, so that everwhen works offline.

    Damaged jars are replaced. With a full cache this uses no network.
    """
    from ....graph.server.jars import locked_jars
    from ...control.downloads import fetch_jars, fetch_models
    from ..demo.rehearsal import shorten_starts

    home = Home()
    fetched_jars = fetch_jars(home, locked_jars())
    failures = fetch_models(home)
    if not no_start_cache:
        shorten_starts(home)
    if failures and not allow_missing_models:
        raise SetupError(" ".join(failures) + " Everything else is in the cache, and everwhen runs without these.")
    for failure in failures:
        note(f"Note: {failure}")
    text = f"The cache {home.cache} {'lacks only those models' if failures else 'is complete'}."
    print_result(as_json, {"cache": home.cache, "fetched_jars": fetched_jars, "complete": not failures}, text)


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion_command(context: click.Context, shell: str) -> None:
    """Print the script that completes commands and flags in a shell.

    Save it, and `source` that file in your shell's start-up file.
    """
    from click.shell_completion import shell_complete

    shell_complete(context.find_root().command, {}, "everwhen", "_EVERWHEN_COMPLETE", f"{shell}_source")


@click.command()
@click.option("--project", "-p", metavar="NAME", help="The project. Default: that of the host's folder.")
@click.option("--folder", metavar="PATH", help="The host's folder, if it starts the server elsewhere.")
def mcp_command(project: str | None, folder: str | None) -> None:
    """Serve MCP on standard input and output. Agents run this; `everwhen install` tells them to."""
    # Before the server's imports, keep the protocol's streams to ourselves: whatever else is printed goes to stderr.
    requests = os.fdopen(os.dup(0), encoding="utf-8", errors="replace")
    responses = os.fdopen(os.dup(1), "w", encoding="utf-8", errors="replace", newline="\n")
    os.dup2(2, 1)

    from ...mcp.stdio import serve

    serve(Home(), project, folder, requests, responses)
    # The host has gone. A call that is still waiting for the daemon must not keep this process alive.
    sys.stderr.flush()
    os._exit(0)
