import click

from ..installing import fail_if_untouched, host_options, project_folder, show


@click.command()
@host_options
@click.option("--force", is_flag=True, help="Also remove a skill or plugin of ours that you have edited.")
def command(tools: tuple[str, ...], scope: str, dry_run: bool, force: bool) -> None:
    """Take everwhen out of your coding agents and restore what was there. Memories are kept."""
    from ....graph.home import Home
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
