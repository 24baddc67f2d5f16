"""Search memory."""

import sys
from typing import Any

import click

from ....schema.errors import NotFound
from ...client import EXCHANGE_LINKS, FACT_FIELDS, OBSERVATION_FIELDS, RECALL_FIELDS, Client
from ..options import (
    KINDS,
    ROLES,
    TIERS,
    TIME,
    argument_or_stdin,
    as_of_options,
    choice_of,
    json_option,
    limit_option,
    project_option,
    upper,
)
from ..showing import highlighted, interval, origin, print_fact, print_notices, print_observation, stale_mark
from ..terminal import dim, indented, note, plain, print_json, short_time

_RECALL = """query($project: String!, $query: String!, $limit: Int!, $asOf: AsOf, $filter: RecallFilter,
  $lanes: [Lane!], $all: Boolean!) {
  recall(project: $project, query: $query, limit: $limit, asOf: $asOf, filter: $filter, lanes: $lanes,
    allProjects: $all) { %s } status { notices } }"""
_BESIDE = " hits { revisited reply { id text } replyTo { id text } }"


@click.command()
@click.argument("query", nargs=-1, required=True)
@project_option
@click.option("--all-projects", is_flag=True, help="Search every project.")
@limit_option("hits", 10, int)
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
def recall_command(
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
    warning = click.style("outdated ", fg="red") if hit["outdated"] else stale_mark(fact) or doubt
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


_LAYERED = """query($project: String!, $query: String!, $budget: Int!, $format: TextFormat!, $asOf: AsOf) {
  layered(project: $project, query: $query, budgetTokens: $budget, format: $format, asOf: $asOf) { text degraded } }"""


@click.command(short_help="Search, and fit the best excerpts into a token budget.")
@click.argument("query")
@project_option
@click.option("--budget", type=click.IntRange(0, 1_000_000), default=2_000, show_default=True, help="The most tokens.")
@click.option("--format", "form", type=choice_of("markdown text json"), default="markdown", help="Default: markdown.")
@as_of_options
@json_option
def layered_command(query: str, project: str, budget: int, form: str, as_of: dict[str, Any], as_json: bool) -> None:
    """Search within a token budget: the best facts, and excerpts of the best exchanges and documents."""
    form = "json" if as_json else form
    variables = {"project": project, "query": query, "budget": budget, "format": form.upper(), "asOf": as_of}
    found = Client().execute(_LAYERED, **variables)["layered"]
    if found["degraded"]:
        note("Neo4j cannot be reached, so this may be incomplete.")
    if found["text"] or form == "json":
        click.echo(plain(found["text"]) or "[]")
    else:
        note("Nothing was found, or nothing fits the budget.")


_RECORD = f"""query($project: String!, $id: ID!, $asOf: AsOf, $around: Int!) {{ record(project: $project,
  id: $id, asOf: $asOf) {{
  __typename id
  ... on Fact {{ {FACT_FIELDS} }}
  ... on Observation {{ {OBSERVATION_FIELDS} outdated before(count: $around) {{ ...Turn }}
    after(count: $around) {{ ...Turn }} }}
  ... on Entity {{ name entityKind: kind aliases }}
  ... on Exchange {{ exchangeKind: kind session commit startedAt lastAt touched {{ name }}
    {" ".join(f"{link} {{ id }}" for link in EXCHANGE_LINKS)} observations(first: 1000) {{ ...Turn }} }}
  ... on Session {{ sessionKey: key host startedAt lastAt observationCount opening }} }} }}
fragment Turn on Observation {{ {OBSERVATION_FIELDS} }}"""
# GraphQL needs other names for fields whose types differ between the kinds of record.
_ALIASES = {"entityKind": "kind", "exchangeKind": "kind", "sessionKey": "key"}
_TOOL_CHARS = 200


@click.command(short_help="Show one record in full.")
@click.argument("record_id", metavar="ID")
@project_option
@click.option("--around", type=int, default=0, help="With an observation, also show this many turns on each side.")
@as_of_options
@json_option
def show_command(record_id: str, project: str, around: int, as_of: dict[str, Any], as_json: bool) -> None:
    """Show one record in full: an observation, fact, entity, exchange or session."""
    record = Client().execute(_RECORD, project=project, id=record_id, asOf=as_of, around=around)["record"]
    if record is None:
        raise NotFound(f"The record {record_id!r} was not found in project {project!r}.")
    record = {_ALIASES.get(name, name): value for name, value in record.items()}
    if as_json:
        print_json(record)
    elif record["__typename"] == "Fact":
        print_fact(record)
    elif record["__typename"] == "Observation":
        for observation in (*record["before"], record, *record["after"]):
            print_observation(observation)
    elif record["__typename"] == "Exchange":
        _print_exchange(record)
    elif record["__typename"] == "Entity":
        click.echo(plain(f"The entity {record['name']}. `everwhen entity` shows its facts."))
    else:
        span = f"{short_time(record['startedAt'])} to {short_time(record['lastAt'])}"
        heading = f"Session {record['key']}, {span}, {record['observationCount']:,} observations"
        click.echo(plain(f"{heading}\n{record['opening'] or ''}"))


def _print_exchange(exchange: dict[str, Any]) -> None:
    for observation in exchange["observations"]:
        print_observation(observation, most_chars=_TOOL_CHARS if observation["role"] == "TOOL" else None)
    related = {"touched": [each["name"] for each in exchange["touched"]]}
    related |= {words: [each["id"] for each in exchange[link]] for link, words in EXCHANGE_LINKS.items()}
    for words, names in related.items():
        if names:
            click.echo(dim(plain(f"{words.capitalize()}: {', '.join(names)}")))


_FIXES = """query($project: String!, $error: String, $first: Int!) {
  fixes(project: $project, error: $error, first: $first) {
    id at error advice failure { id command session host } changes { id tool command files } } }"""


@click.command()
@click.argument("error", required=False)
@project_option
@limit_option("fixes", 10, click.IntRange(0))
@json_option
def fixes_command(error: str | None, project: str, limit: int, as_json: bool) -> None:
    """Show how an error was fixed before. Give its output, or `-` to pipe it in; without it, the newest fixes."""
    output = error and argument_or_stdin(error, "error")
    fixes = Client().execute(_FIXES, project=project, error=output, first=limit)["fixes"]
    if as_json:
        print_json(fixes)
        return
    for fix in fixes:
        click.echo(dim(plain(f"{fix['id']} · {fix['failure']['command'].splitlines()[0][:100]}")))
        click.secho(indented(plain("\n".join(fix["error"])), "  "), fg="red")
        click.echo(indented(plain(fix["advice"]), "  "))
    if not fixes:
        click.echo("No fix is known." if error else "No fixed error has been captured yet.")
