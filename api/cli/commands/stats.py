from typing import Any

import click

from ...client import Client
from ..common import as_of_options, json_option, plain, print_json

_BREAKDOWNS = {"tiers": "Tier", "kinds": "Kind", "hosts": "Host", "projects": "Project", "growth": "Month"}
_STATS = f"""query($project: String, $asOf: AsOf) {{ stats(project: $project, asOf: $asOf) {{
  observations facts sessions folds textMegabytes diskBytes injections tokensInjected tokensInjectedRecently
  {" ".join(f"{name} {{ name count }}" for name in _BREAKDOWNS)} }} }}"""
_MOST_ROWS = 12
_BAR_CHARS = 24


@click.command()
@click.option("--project", "-p", metavar="NAME", help="Only this project. Default: all.")
@as_of_options
@json_option
def command(project: str | None, as_of: dict[str, Any], as_json: bool) -> None:
    """Count memories by tier, kind, host, project and month, with disk use and the tokens given to agents."""
    stats = Client().execute(_STATS, project=project, asOf=as_of)["stats"]
    if as_json:
        print_json(stats)
        return
    click.echo(", ".join(f"{name}: {stats[name]:,}" for name in ("observations", "facts", "sessions", "folds")))
    click.echo(f"text: {stats['textMegabytes']:,.1f} MB, home on disk: {stats['diskBytes'] / 1e6:,.1f} MB")
    click.echo(
        f"tokens injected: {stats['tokensInjected']:,.0f} in {stats['injections']:,} injections, "
        f"{stats['tokensInjectedRecently']:,.0f} in the last 30 days"
    )
    for name, heading in _BREAKDOWNS.items():
        if stats[name] and not (name == "projects" and project):
            _print_breakdown(
                heading, stats[name][::-1] if name == "growth" else stats[name], name in ("tiers", "kinds")
            )


def _print_breakdown(heading: str, counts: list[dict[str, Any]], lower: bool) -> None:
    rows = [(plain(each["name"].lower() if lower else each["name"]), each["count"]) for each in counts[:_MOST_ROWS]]
    if rest := counts[_MOST_ROWS:]:
        rows.append((f"{len(rest):,} more", sum(each["count"] for each in rest)))
    width, most = max(len(name) for name, _ in rows), max(count for _, count in rows) or 1
    click.echo("\n" + click.style(heading, bold=True))
    for name, count in rows:
        click.echo(f"  {name:<{width}} {count:>9,}  {'#' * round(_BAR_CHARS * count / most)}".rstrip())
