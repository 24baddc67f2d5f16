"""Look up files and entities."""

from typing import Any

import click

from ....schema.errors import NotFound
from ....schema.limits import ROWS_PER_PAGE
from ...client import FACT_FIELDS, OBSERVATION_FIELDS, Client
from ..options import as_of_options, choice_of, json_option, limit_option, project_option
from ..showing import (
    PAGE_INFO,
    RECEIPT_FIELDS,
    print_each,
    print_fact,
    print_facts,
    print_observations,
    print_receipt,
    stale_mark,
    take,
)
from ..terminal import dim, note, plain, print_json, print_table
from ..why import CODE_FIELDS, from_root, print_code

_FILE = f"""query($project: String!, $path: String!, $asOf: AsOf, $first: Int!) {{
  file(project: $project, path: $path, asOf: $asOf, first: $first) {{ entities {{ id name }}
    facts {{ {FACT_FIELDS} }} folderFacts {{ {FACT_FIELDS} }} observations {{ {OBSERVATION_FIELDS} }} }} }}"""
_OBSERVATION_CHARS = 300


@click.command(short_help="Show what is known of a file or folder.")
@click.argument("path")
@limit_option("of each kind", 10, click.IntRange(1, ROWS_PER_PAGE))
@project_option
@as_of_options
@json_option
def file_command(path: str, limit: int, project: str, as_of: dict[str, Any], as_json: bool) -> None:
    """Show what is known of a file or folder: facts, and what was said or done."""
    known = Client().execute(_FILE, project=project, path=from_root(path), asOf=as_of, first=limit)["file"]
    if as_json:
        print_json(known)
        return
    print_facts("Facts:", known["facts"])
    print_facts("About its folders:", known["folderFacts"])
    print_observations("Said or done:", known["observations"], _OBSERVATION_CHARS)
    if not any(known.values()):
        note(f"Nothing in {plain(project)} names {plain(path)}.")


_ENTITY = f"""query($project: String!, $name: String!, $asOf: AsOf, $first: Int!) {{
  entity(project: $project, name: $name, asOf: $asOf) {{ id name kind aliases
    facts(first: $first) {{ nodes {{ {FACT_FIELDS} }} {PAGE_INFO} }} mentions(first: 5) {{
      {OBSERVATION_FIELDS} }} }} }}"""
_MENTION_CHARS = 200


@click.command(short_help="Show an entity's aliases, facts and latest mentions.")
@click.argument("name")
@project_option
@as_of_options
@limit_option("facts", 100, int)
@json_option
def entity_command(name: str, project: str, as_of: dict[str, Any], limit: int, as_json: bool) -> None:
    """Show an entity: its aliases, its facts and its latest mentions."""
    entity = Client().execute(_ENTITY, project=project, name=name, asOf=as_of, first=limit)["entity"]
    if entity is None:
        raise NotFound(f"The entity {name!r} was not found in project {project!r}. Try `everwhen recall`.")
    if as_json:
        print_json(entity)
        return
    details = [entity["kind"], entity["aliases"] and f"also {', '.join(entity['aliases'])}", entity["id"]]
    click.echo(f"{click.style(plain(entity['name']), bold=True)} {dim(plain(' · '.join(filter(None, details))))}")
    for fact in entity["facts"]["nodes"]:
        print_fact(fact, "  ")
    if entity["facts"]["pageInfo"]["hasNextPage"]:
        note("There are more facts. Raise --limit, or use `everwhen facts`.")
    print_observations("Latest mentions:", entity["mentions"], _MENTION_CHARS)


_ENTITIES = f"""query($project: String!, $prefix: String!, $kind: String, $asOf: AsOf, $first: Int!, $after: String) {{
  entities(project: $project, prefix: $prefix, kind: $kind, asOf: $asOf, first: $first, after: $after) {{
    nodes {{ id name kind aliases }} {PAGE_INFO} }} }}"""
_DESCRIBE = f"""mutation($project: String!, $name: String!, $kind: String, $aliases: [String!]) {{
  describeEntity(project: $project, name: $name, kind: $kind, aliases: $aliases) {{ {RECEIPT_FIELDS} }} }}"""
_MERGE = f"""mutation($project: String!, $name: String!, $into: String!) {{
  mergeEntities(project: $project, name: $name, into: $into) {{ {RECEIPT_FIELDS} }} }}"""
_UNMERGE = f"""mutation($project: String!, $name: String!) {{
  unmergeEntity(project: $project, name: $name) {{ {RECEIPT_FIELDS} }} }}"""


@click.group()
def entities_command() -> None:
    """List, describe, merge and part entities. Earlier --known-at answers stay as they were."""


@entities_command.command("list")
@click.argument("prefix", default="")
@project_option
@click.option("--kind", help="Only this kind, such as file.")
@as_of_options
@limit_option("entities", 200)
@json_option
def list_(as_of: dict[str, Any], limit: int, as_json: bool, **variables: Any) -> None:
    """List the entities, or those whose name starts with PREFIX."""
    entities = take(Client(), _ENTITIES, "entities", limit, asOf=as_of, **variables)
    if as_json:
        print_json(entities)
    else:
        print_table(("Name", "Kind", "Aliases"), [(e["name"], e["kind"], ", ".join(e["aliases"])) for e in entities])


@entities_command.command()
@click.argument("name")
@project_option
@click.option("--kind", help="What it is, such as service.")
@click.option("--alias", "aliases", multiple=True, help="Another name for it. Repeat it for several.")
@json_option
def describe(as_json: bool, **variables: Any) -> None:
    """Give an entity a kind or aliases."""
    print_receipt(Client().execute(_DESCRIBE, **variables)["describeEntity"], as_json, "Done.")


@entities_command.command()
@click.argument("name")
@click.argument("into")
@project_option
@json_option
def merge(name: str, into: str, project: str, as_json: bool) -> None:
    """Make NAME an alias of INTO, with all its facts."""
    receipt = Client().execute(_MERGE, project=project, name=name, into=into)["mergeEntities"]
    print_receipt(receipt, as_json, plain(f"{name} is now an alias of {into}."))


@entities_command.command(short_help="Make NAME an entity of its own again.")
@click.argument("name")
@project_option
@json_option
def unmerge(name: str, project: str, as_json: bool) -> None:
    """Make NAME an entity of its own again, with the facts that were stated under that name."""
    receipt = Client().execute(_UNMERGE, project=project, name=name)["unmergeEntity"]
    print_receipt(receipt, as_json, plain(f"{name} stands alone again."))


_LINKS = "links { kind why to { ... on Record { id } ... on Task { id } } }"
_via_option = click.option(
    "--via",
    type=choice_of("triple about code supersedes task fix commit changed evidence exchange mention"),
    multiple=True,
    callback=lambda _context, _parameter, kinds: [kind.upper() for kind in kinds] or None,
    help="Follow only this kind of link. Repeat it for several.",
)
_AROUND = f"""query($project: String!, $name: String!, $direction: Direction!, $predicates: [String!], $hops: Int!,
  $via: [LinkKind!], $asOf: AsOf, $first: Int!) {{
  neighbourhood(project: $project, name: $name, direction: $direction, predicates: $predicates, hops: $hops,
    via: $via, asOf: $asOf, first: $first) {{
    entities {{ id name }} facts {{ {FACT_FIELDS} }} {_LINKS} truncated }} }}"""


@click.command(short_help="Show what lies within some hops of an entity.")
@click.argument("name")
@project_option
@click.option(
    "--direction", type=choice_of("out in both"), default="both", show_default=True, help="Out is subject to object."
)
@click.option("--predicate", "predicates", multiple=True, help="Follow only this predicate.")
@click.option("--hops", type=int, default=1, show_default=True, help="How far to go.")
@_via_option
@as_of_options
@limit_option("facts", 100, int, "first")
@json_option
def around_command(direction: str, as_of: dict[str, Any], as_json: bool, **variables: Any) -> None:
    """Show the neighbourhood of an entity: the facts, turns, commits and tasks near it, nearest first."""
    found = Client().execute(_AROUND, direction=direction.upper(), asOf=as_of, **variables)["neighbourhood"]
    if not (found["entities"] or found["links"]):
        raise NotFound(f"The entity {variables['name']!r} was not found in project {variables['project']!r}.")
    if as_json:
        print_json(found)
        return
    facts, shown = {fact["id"]: fact for fact in found["facts"]}, {entity["id"] for entity in found["entities"]}
    for link in found["links"]:
        if (reached := link["to"]["id"]) not in shown:
            shown.add(reached)
            if reached in facts and link["kind"] in ("TRIPLE", "ABOUT"):
                print_fact(facts[reached])
            else:
                click.echo(f"{plain(link['why'])}\n  {stale_mark(facts.get(reached))}{dim(reached)}")
    if found["truncated"]:
        note("There is more. Raise --limit, or narrow it with --via or --predicate.")


_PATHS = f"""query($project: String!, $source: String!, $target: String!, $hops: Int!, $via: [LinkKind!], $asOf: AsOf,
  $first: Int!) {{
  paths(project: $project, from: $source, to: $target, maxHops: $hops, via: $via, asOf: $asOf, first: $first) {{
    entities {{ id name }} facts {{ {FACT_FIELDS} }} {_LINKS} }} }}"""


@click.command()
@click.argument("source", metavar="FROM")
@click.argument("target", metavar="TO")
@project_option
@click.option(
    "--hops", "--max-hops", "hops", type=int, default=4, show_default=True, help="The longest chain to look for."
)
@_via_option
@as_of_options
@limit_option("chains", 10, int, "first")
@json_option
def paths_command(as_of: dict[str, Any], as_json: bool, **variables: Any) -> None:
    """Show the shortest chains of links between two entities."""
    paths = Client().execute(_PATHS, asOf=as_of, **variables)["paths"]
    print_each(as_json, paths, _print_path, f"No chain of at most {variables['hops']} hops joins them at that time.")


def _print_path(path: dict[str, Any]) -> None:
    if any(link["kind"] != "TRIPLE" for link in path["links"]) or len(path["entities"]) <= len(path["facts"]):
        click.echo(plain(" → ".join(entity["name"] for entity in path["entities"])))
        facts = {fact["id"]: fact for fact in path["facts"]}
        for link in path["links"]:
            mark = stale_mark(facts.get(link["to"]["id"]))
            click.echo(f"  {dim(link['kind'].lower().ljust(10))} {plain(link['why'])} {mark}".rstrip())
        return
    line = path["entities"][0]["name"]
    for fact, entity in zip(path["facts"], path["entities"][1:], strict=True):
        forward = entity["name"].rpartition("/")[2].casefold() == fact["object"]["name"].rpartition("/")[2].casefold()
        line += f" {'─' if forward else '←'}{fact['predicate']}{'→' if forward else '─'} {entity['name']}"
    click.echo(plain(line))


_IMPACT = f"""query($project: String!, $id: ID!, $asOf: AsOf, $first: Int!) {{
  impact(project: $project, id: $id, asOf: $asOf) {{
    fact {{ {FACT_FIELDS} affects {{ id name kind }} {CODE_FIELDS}
      replaces {{ {FACT_FIELDS} }} dependents(first: $first) {{ {FACT_FIELDS} }} }}
    tasks {{ id title status }} revisitedBy {{ id startedAt }} }} }}"""


@click.command()
@click.argument("fact_id", metavar="ID")
@limit_option("dependents", 50, click.IntRange(1, ROWS_PER_PAGE))
@project_option
@as_of_options
@json_option
def impact_command(fact_id: str, limit: int, project: str, as_of: dict[str, Any], as_json: bool) -> None:
    """Show what depends on a decision, or on any other fact."""
    found = Client().execute(_IMPACT, project=project, id=fact_id, asOf=as_of, first=limit)["impact"]
    fact = found.pop("fact") | found
    if as_json:
        print_json(fact)
        return
    print_fact(fact)
    click.echo(plain(f"Affects: {', '.join(entity['name'] for entity in fact['affects']) or 'no entity'}"))
    print_code(fact["code"])
    print_facts("Replaces:", fact["replaces"])
    print_facts("Facts that hang on it:", fact["dependents"])
    for task in fact["tasks"]:
        click.echo(f"Task: {plain(task['title'])}  {dim(task['status'].lower() + ' · ' + task['id'])}")
    for later in fact["revisitedBy"]:
        click.echo(f"Came up again on {later['startedAt'][:10]}  {dim(later['id'])}")
