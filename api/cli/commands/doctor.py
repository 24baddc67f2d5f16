from dataclasses import asdict

import click

from ....graph.home import Home
from ...graphql.doctor.check import FAILED, OK, WARNING, Check
from ..common import dim, json_option, note, plain, print_json, project_option

_MARKS = {OK: ("ok", "green"), WARNING: ("note", "yellow"), FAILED: ("FAIL", "red")}


@click.command()
@click.option("--fix", is_flag=True, help="Mend what is safe to: downloads, indexes, parked writes, a hung daemon.")
@click.option("--trace", "text", metavar="TEXT", help="Show where a memory that holds these exact words stopped.")
@project_option
@json_option
def command(fix: bool, text: str | None, project: str, as_json: bool) -> None:
    """Check everything, with a real write and read. Exits 0 only when healthy.

    Each failure comes with the command that mends it.
    """
    from ..doctor import examine, trace_capture

    home, mended = Home(), []
    if text is not None:
        if fix or not text.strip():
            raise click.UsageError("--trace needs some words, and does not go with --fix.")
        checks = trace_capture.follow(home, project, text)
    else:
        checks = examine.examine(home)
        if fix and (mended := examine.mend(home, checks)):
            checks = examine.examine(home)
    healthy = all(check.status != FAILED for check in checks)
    if as_json:
        print_json({"healthy": healthy, "checks": [asdict(check) for check in checks], "mended": mended})
    else:
        for each in mended:
            note(f"Ran: {each}")
        _print(checks)
    if not healthy:
        raise SystemExit(1)


def _print(checks: list[Check]) -> None:
    width = max(len(check.name) for check in checks)
    for check in checks:
        mark, colour = _MARKS[check.status]
        click.echo(f"{click.style(mark.ljust(4), fg=colour)}  {check.name.ljust(width)}  {plain(check.detail)}")
        if check.fix:
            click.echo(f"{' ' * (width + 8)}{dim('run:')} {plain(check.fix)}")
