import sys
from typing import Any

import click

from ...client import RECALL_FIELDS, Client
from ..common import TIME, as_of_options, dim, json_option, note, plain, print_json, project_option
from ..showing import KINDS, ROLES, TIERS, choice_of, highlighted, indented, interval, origin, print_notices, upper

_RECALL = """query($project: String!, $query: String!, $limit: Int!, $asOf: AsOf, $filter: RecallFilter,
  $lanes: [Lane!],
  $all: Boolean!) {
  recall(project: $project, query: $query, limit: $limit, asOf: $asOf, filter: $filter, lanes: $lanes,
    allProjects: $all)
  { %s } status { notices } }"""
_BESIDE = " hits { revisited reply { id text } replyTo { id text } }"


@click.command()
@click.argument("query", nargs=-1, required=True)
@project_option
@click.option("--all-projects", is_flag=True, help="Search every project.")
@click.option("--limit", "-n", type=int, default=10, show_default=True, help="The most hits to show.")
@as_of_options
@click.option("--since", type=TIME, help="Only what happened from this time on.")
@click.option("--until", type=TIME, help="Only what happened before this time.")
@click.option("--kind", "kinds", type=KINDS, multiple=True, help="Only facts of this kind.")
@click.option("--role", "roles", type=ROLES, multiple=True, help="Only what this role said.")
@click.option("--tier", "tiers", type=TIERS, multiple=True, help="Only this tier.")
@click.option("--session", help="Only this session.")
@click.option("--lane", "lanes", type=choice_of("text vector graph"), multiple=True, help="Use only this lane.")
@click.option("--explain", is_flag=True, help="Show each part of the scores.")
@json_option
def command(
    query: tuple[str, ...],
    project: str,
    all_projects: bool,
    limit: int,
    as_of: dict[str, Any],
    lanes: tuple[str, ...],
    explain: bool,
    as_json: bool,
    **narrowing: Any,
) -> None:
    """Search observations and facts."""
    text = " ".join(query)
    answer = Client().execute(
        _RECALL % (RECALL_FIELDS + _BESIDE + (" hits { parts { name value } }" if explain else "")),
        project=project,
        query=text,
        limit=limit,
        asOf=as_of,
        filter=narrowing | {name: upper(narrowing[name]) for name in ("kinds", "roles", "tiers")},
        lanes=upper(lanes),
        all=all_projects,
    )
    found = answer["recall"]
    if as_json:
        print_json(found)
    else:
        for number, hit in enumerate(found["hits"], 1):
            _print_hit(number, hit, text, project)
        if not found["hits"]:
            note(f"Nothing found in {plain(project)}. `everwhen projects` lists the projects.")
    if found["degraded"]:
        note("Note: This answer comes from the local fallback, and may be incomplete.")
    print_notices(answer["status"]["notices"])


def _print_hit(number: int, hit: dict[str, Any], query: str, project: str) -> None:
    fact, observation = hit["fact"], hit["observation"]
    details = [f"{fact['kind'].lower()} {interval(fact)}"] if fact else []
    details += [origin(observation)] if observation else []
    details += [plain(owner)] if (owner := (fact or observation)["project"]) != project else []
    doubt = click.style("may be outdated ", fg="yellow") if hit["revisited"] else ""
    warning = click.style("outdated ", fg="red") if hit["outdated"] else doubt
    click.echo(f"{number}. {warning}{click.style(' · '.join(details), fg='cyan')} {dim(hit['id'])}")
    text = plain(hit["text"])
    if fact and fact["reason"] and fact["reason"] not in text:
        text += plain(f" (because {fact['reason']})")
    if hit["replyTo"]:
        click.echo(indented(f"{dim('In reply to:')} {plain(hit['replyTo']['text'])}", "   │ "))
    click.echo(indented(highlighted(text, query) if sys.stdout.isatty() else text, "   "))
    if hit["reply"]:
        click.echo(indented(f"{dim('The user replied:')} {plain(hit['reply']['text'])}", "   │ "))
    if "parts" in hit:
        parts = " ".join(f"{part['value']:+.2f} {part['name']}" for part in hit["parts"])
        click.echo(dim(f"   score {hit['score']:.2f} = {parts}"))
    click.echo()
