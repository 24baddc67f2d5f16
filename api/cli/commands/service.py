from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from ....graph.home import Home
from ....schema.errors import SetupError
from ..common import json_option, note, print_json

if TYPE_CHECKING:
    from ...daemon.login_service import LoginService


@click.group()
def command() -> None:
    """Start the daemon at login, through systemd, launchd or the Startup folder."""


@command.command()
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


@command.command()
@json_option
def uninstall(as_json: bool) -> None:
    """Stop starting this home's daemon at login."""
    service = _service()
    was_installed = service.path.exists()
    if was_installed:
        if failure := _run_all(service.disable):
            note(f"Note: {failure}")
        service.path.unlink()
    if as_json:
        print_json({"path": str(service.path), "removed": was_installed})
    else:
        click.echo(f"Removed {service.path}." if was_installed else "No service is installed for this home.")


def _service() -> LoginService:
    from pathlib import Path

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
