"""Start, stop and configure."""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ....graph import settings
from ....graph.home import Home
from ....schema.errors import Conflict, SetupError
from ....schema.settings import Neo4j
from ....schema.times import SECOND, format_instant
from ...project import default_project
from ...switch import EVERYWHERE, Switch
from ..options import argument_or_stdin, json_option
from ..terminal import dim, note, plain, print_json, print_result, short_time

if TYPE_CHECKING:
    from ...daemon.login_service import LoginService


@click.command(short_help="Start the daemon and its Neo4j in the background.")
@json_option
def up_command(as_json: bool) -> None:
    """Start the daemon and its Neo4j in the background, and wait until they are ready.

    Other commands and hooks start them too, when they need them.
    """
    _start_and_report(Home(), as_json)


def _start_and_report(home: Home, as_json: bool) -> None:
    from ...control.last_server import allow_private_server
    from ...control.lifecycle import stop
    from ...control.state import read_state
    from ..report import status_report
    from ..waiting import wait_until_ready

    settings.check_all(home)
    if read_state(home) and "starting" in (report := status_report(home)) and report["problem"]:
        stop(home)  # It answers, but cannot use its Neo4j. A fetch or a setting may have mended that since.
    if read_state(home) is None and (change := allow_private_server(home)):
        note(f"Note: {change}")
    notices = wait_until_ready(home, managed=not settings.load(home, Neo4j).uri)
    state = read_state(home)
    if state and state.settings_digest != settings.digest(home):
        notices.append("The daemon was started with other settings than these. `everwhen restart` applies them.")
    for notice in notices:
        note(f"Note: {notice}")
    if as_json:
        print_json(status_report(home))
    elif state:
        click.echo(f"everwhen is ready at {state.url}/graphql")


@click.command()
@json_option
def down_command(as_json: bool) -> None:
    """Stop the daemon and its Neo4j. Queued writes are kept.

    The next command or hook starts them again.
    """
    from ...control.lifecycle import stop

    was_running = stop(Home())
    text = "everwhen has stopped." if was_running else "everwhen was not running."
    print_result(as_json, {"stopped": was_running}, text)


@click.command(short_help="Stop and start the daemon, so that changed settings apply.")
@json_option
def restart_command(as_json: bool) -> None:
    """Stop and start the daemon and its Neo4j, so that changed settings apply."""
    from ...control.lifecycle import stop

    home = Home()
    settings.check_all(home)  # A mistake in them must not cost a daemon that works.
    stop(home)
    _start_and_report(home, as_json)


def _setting_names(context: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    from ..settings_file import NAMES

    return [name for name in NAMES if name.startswith(start)]


_name_argument = click.argument("name", shell_complete=_setting_names)


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def settings_command(context: click.Context, as_json: bool) -> None:
    """Show and change the settings.

    Alone, it lists them all with where each value comes from. A NAME is a section and a key, as in general.zone.
    Secrets are masked.
    """
    from ..settings_file import NAMES, path_of, shown

    if context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: {"as_json": as_json}}
        return
    found = [shown(Home(), name) for name in NAMES]
    print_result(as_json, found, "\n".join(map(_setting_line, found)))
    note(f"The file is {path_of(Home())}.")


@settings_command.command("get")
@_name_argument
@json_option
def get_setting(name: str, as_json: bool) -> None:
    """Print the value that applies."""
    from ..settings_file import shown

    value = (setting := shown(Home(), name))["value"]
    print_result(as_json, setting, plain(value if isinstance(value, str) else json.dumps(value)))


# A value may begin with a dash and hold an h, as a Java option does.
@settings_command.command("set", context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@_name_argument
@click.argument("value")
@json_option
def set_setting(name: str, value: str, as_json: bool) -> None:
    """Check a value, and write it to the settings file.

    Text needs no quotes, and a list is separated by commas. A VALUE of - is read from standard input, which keeps a
    secret out of the shell's history.
    """
    _change_setting(name, argument_or_stdin(value, "value").rstrip("\r\n"), as_json)


@settings_command.command("unset")
@_name_argument
@json_option
def unset_setting(name: str, as_json: bool) -> None:
    """Take a setting out of the file, so that its default applies."""
    _change_setting(name, None, as_json)


def _change_setting(name: str, text: str | None, as_json: bool) -> None:
    from ..settings_file import change, shown

    change(Home(), name, text)
    setting = shown(Home(), name)
    print_result(as_json, setting, _setting_line(setting))
    if setting["source"] in ("file", "default"):
        note("A daemon that is running needs `everwhen restart`.")
    else:
        note(f"The file is saved, but {setting['source']} overrides it here.")


def _setting_line(setting: dict[str, Any]) -> str:
    value = json.dumps(setting["value"], ensure_ascii=False)
    return plain(f"{setting['name']} = {value}") + dim(f"  # {setting['source']}")


def _scope_options(command: Callable[..., Any]) -> Callable[..., Any]:
    project = click.option("--project", "-p", metavar="NAME", help="The project. Default: that of the current folder.")
    everywhere = click.option(
        "--all-projects", "--all", "--everywhere", "everywhere", is_flag=True, help="Every project."
    )
    return project(everywhere(json_option(command)))


def _chosen_scope(project: str | None, everywhere: bool) -> str:
    if project is not None and (everywhere or not project.strip()):
        raise click.UsageError("Give either --project with a name, or --all.")
    Home().ensure()  # So that the clone is noted, and the choice outlasts a change of its remote.
    return EVERYWHERE if everywhere else project or default_project(os.getcwd())


def _on_shared_server(home: Home) -> Switch:
    if not (switch := Switch(home)).server:
        raise Conflict("This home's Neo4j is private, so nothing is shared. Name a team's server in [neo4j] uri first.")
    return switch


def _print_pauses(home: Home, scope: str, as_json: bool) -> None:
    switch, zone = Switch(home), settings.zone_of(home)
    ends = {name: end and format_instant(end, zone) for name, end in switch.paused_scopes().items()}
    if as_json:
        paused = [{"project": name or None, "until": end} for name, end in ends.items()]
        opted_in = {"opt_in": switch.settings["opt_in"], "opted_in": switch.opted_in}
        print_json({"paused": paused, **opted_in, "shared_server": switch.server or None, "shared": switch.shared})
        return
    if scope and not switch.is_shared(scope):
        from ..sharing import how_to_share

        click.echo(plain(how_to_share(switch, scope)))
    elif scope not in ends and EVERYWHERE not in ends:
        everywhere = "in the projects that opted in" if switch.settings["opt_in"] else "everywhere else" if ends else ""
        everywhere = "in the projects that are shared" if switch.server else everywhere
        where = f"in {scope}" if scope else everywhere or "everywhere"
        if scope and switch.server:
            where += f". Whoever can read {switch.server} can read what is stored for it"
        click.echo(plain(f"Capture, import and injection are on {where}."))
    for name, end in ends.items():
        where, option = (f"in {name}", f"--project {name}") if name else ("everywhere", "--all")
        until = f"until {short_time(str(end))} or" if end else "until"
        click.echo(plain(f"Paused {where}, {until} `everwhen resume {option}`."))


@click.command()
@_scope_options
@click.option("--minutes", type=click.IntRange(1, 1_000_000), help="Resume by itself after this long.")
@click.option("--unshare", is_flag=True, help="Also stop every other write to a server that others can read.")
def pause_command(project: str | None, everywhere: bool, minutes: int | None, unshare: bool, as_json: bool) -> None:
    """Stop capture, import and injection.

    What is said during a pause is also left out of later imports. `remember` and `recall` go on working.
    """
    home, scope = Home(), _chosen_scope(project, everywhere)
    if unshare:
        _on_shared_server(home).unshare(scope)
    Switch(home).pause(scope, until=int((time.time() + minutes * 60) * SECOND) if minutes else None)
    _print_pauses(home, scope, as_json)


@click.command()
@_scope_options
@click.option("--share", is_flag=True, help="Let this project go to the Neo4j server that others can read.")
def resume_command(project: str | None, everywhere: bool, share: bool, as_json: bool) -> None:
    """End a pause, or opt in or share a project.

    --all-projects ends the pause that `pause --all-projects` began; projects that were paused by name stay paused.
    """
    home, scope = Home(), _chosen_scope(project, everywhere)
    if share:
        from ...reviewer import require_person
        from ..sharing import teams_name_for

        if everywhere:
            raise click.UsageError("Projects are shared one at a time, so --share does not go with --all-projects.")
        require_person("The decision to share a project")
        switch = _on_shared_server(home)
        switch.share(scope := teams_name_for(home, scope, os.getcwd()))
    Switch(home).resume(scope)
    _print_pauses(home, scope, as_json)


@click.command()
@click.option("--bind", metavar="IP", help="Listen on this address instead of loopback.")
@click.option("--port", type=click.IntRange(1, 65_535), help="Listen on this port instead of the home's.")
def serve_command(bind: str | None, port: int | None) -> None:
    """Run the daemon in the foreground, until Ctrl-C."""
    from ...control.downloads import fetch_what_a_start_needs
    from ...control.last_server import allow_private_server
    from ...control.state import take_home
    from ...daemon.process import run

    home = Home()
    for variable, value in (("EVERWHEN_DAEMON_BIND", bind), ("EVERWHEN_DAEMON_PORT", port)):
        if value:
            os.environ[variable] = str(value)
    fetch_what_a_start_needs(home)
    descriptor = take_home(home)
    if descriptor is None:
        raise Conflict(f"A daemon already runs for {home.path}. Stop it first with `everwhen down`.")
    if change := allow_private_server(home):
        note(f"Note: {change}")
    run(home, descriptor, to_terminal=True)


@click.group(short_help="Start the daemon at login.")
def service_command() -> None:
    """Start the daemon at login, through systemd, launchd or the Startup folder."""


@service_command.command()
@click.option("--dry-run", is_flag=True, help="Print the file instead of writing it.")
@json_option
def install(dry_run: bool, as_json: bool) -> None:
    """Start this home's daemon at each login. Running it again updates the file."""
    service = _service()
    if not dry_run:
        Home().ensure()
        service.path.parent.mkdir(parents=True, exist_ok=True)
        service.path.write_bytes(service.content)
        if failure := _run_all(service.enable):
            raise SetupError(f"{service.path} is written but not enabled. {failure} Run that in a login session.")
    if left_out := sorted(name for name in os.environ if name.startswith("EVERWHEN_") and name.count("_") > 1):
        note(f"Note: the service will not see {', '.join(left_out)}. Put those settings in settings.toml.")
    if as_json:
        print_json({"path": str(service.path), "content": service.content.decode(), "installed": not dry_run})
    elif dry_run:
        note(f"This would be written to {service.path}:")
        click.echo(service.content.decode(), nl=False)
    else:
        click.echo(f"everwhen starts at login, by {service.path}.")


@service_command.command()
@json_option
def uninstall(as_json: bool) -> None:
    """Stop starting this home's daemon at login."""
    service = _service()
    was_installed = service.path.exists()
    if was_installed:
        if failure := _run_all(service.disable):
            note(f"Note: {failure}")
        service.path.unlink()
    text = f"Removed {service.path}." if was_installed else "No service is installed for this home."
    print_result(as_json, {"path": str(service.path), "removed": was_installed}, text)


def _service() -> LoginService:
    from ...control.wake import daemon_command
    from ...daemon.login_service import login_service

    home = Home()
    return login_service(sys.platform, Path.home(), os.environ, daemon_command(), home.path, home.cache)


def _run_all(commands: Sequence[Sequence[str]]) -> str | None:
    """What went wrong, if anything."""
    import shlex
    import subprocess

    for arguments in commands:
        try:
            finished = subprocess.run(arguments, capture_output=True, text=True, errors="replace", timeout=60)
        except (OSError, subprocess.TimeoutExpired) as error:
            return f"`{shlex.join(arguments)}` failed: {error}."
        if finished.returncode:
            return f"`{shlex.join(arguments)}` failed: {finished.stderr.strip().rstrip('.')}."
    return None
