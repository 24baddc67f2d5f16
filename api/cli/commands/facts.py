from typing import Any

import click

from ...client import FACT_FIELDS, Client
from ..common import as_of_options, json_option, note, plain, print_json, project_option
from ..showing import KINDS, PAGE_INFO, TIERS, print_fact, take, upper

_FACTS = f"""query($project: String!, $subject: String, $predicate: String, $object: String, $negated: Boolean,
  $kinds: [FactKind!], $tiers: [Tier!], $tags: [String!], $asOf: AsOf, $first: Int!, $after: String) {{
  facts(project: $project, subject: $subject, predicate: $predicate, object: $object, negated: $negated, kinds: $kinds,
    tiers: $tiers, tags: $tags, asOf: $asOf, first: $first, after: $after) {{
      nodes {{ {FACT_FIELDS} }} {PAGE_INFO} }} }}"""


@click.command()
@project_option
@click.option("--subject", help="Only facts with this subject.")
@click.option("--predicate", help="Only facts with this predicate.")
@click.option("--object", help="Only facts with this entity or value as their object.")
@click.option("--negated/--affirmed", default=None, help="Only negated, or only affirmed facts.")
@click.option("--kind", "kinds", type=KINDS, multiple=True, help="Only this kind.")
@click.option("--tier", "tiers", type=TIERS, multiple=True, help="Only this tier.")
@click.option("--tag", "tags", multiple=True, help="Only facts with this label.")
@as_of_options
@click.option("--limit", "-n", type=click.IntRange(1), help="The most facts to show. Default: all.")
@json_option
def command(project: str, as_of: dict[str, Any], limit: int | None, as_json: bool, **wanted: Any) -> None:
    """List the facts that hold, now or at a point on both clocks."""
    wanted |= {name: upper(wanted[name]) for name in ("kinds", "tiers")}
    facts = take(Client(), _FACTS, "facts", limit, project=project, asOf=as_of, **wanted)
    if as_json:
        print_json(facts)
        return
    for fact in facts:
        print_fact(fact)
    if not facts:
        note(f"No such facts in {plain(project)}. Add one with `everwhen remember`.")
