from typing import Any

import click

from ...client import OBSERVATION_FIELDS, Client
from ..common import TIME, as_of_options, json_option, note, print_json, project_option
from ..showing import PAGE_INFO, ROLES, TIERS, print_observation, take, upper

_OBSERVATIONS = f"""query($project: String!, $session: String, $since: DateTime, $until: DateTime, $roles: [Role!],
  $tiers: [Tier!], $newest: Boolean!, $asOf: AsOf, $first: Int!, $after: String) {{
  observations(project: $project, session: $session, since: $since, until: $until, roles: $roles, tiers: $tiers,
    newestFirst: $newest, asOf: $asOf, first: $first, after: $after) {{
      nodes {{ {OBSERVATION_FIELDS} }} {PAGE_INFO} }} }}"""
_SHOWN_CHARS = 600


@click.command()
@project_option
@click.option("--session", help="Only this session, by its key.")
@click.option("--since", type=TIME, help="Only from this time on.")
@click.option("--until", type=TIME, help="Only before this time.")
@click.option("--role", "roles", type=ROLES, multiple=True, help="Only what this role said.")
@click.option("--tier", "tiers", type=TIERS, multiple=True, help="Only this tier.")
@click.option("--newest-first", "newest", is_flag=True, help="Start from the end.")
@as_of_options
@click.option("--limit", "-n", type=click.IntRange(1), default=50, show_default=True, help="The most to show.")
@json_option
def command(as_of: dict[str, Any], limit: int, as_json: bool, **variables: Any) -> None:
    """List observations in order of time."""
    variables |= {name: upper(variables[name]) for name in ("roles", "tiers")}
    observations = take(Client(), _OBSERVATIONS, "observations", limit, asOf=as_of, **variables)
    if as_json:
        print_json(observations)
        return
    for observation in observations:
        print_observation(observation, most_chars=_SHOWN_CHARS)
    if not observations:
        note("No such observations.")
