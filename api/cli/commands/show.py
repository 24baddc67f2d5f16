from typing import Any

import click

from ....schema.errors import NotFound
from ...client import EXCHANGE_LINKS, FACT_FIELDS, OBSERVATION_FIELDS, Client
from ..common import as_of_options, dim, json_option, plain, print_json, project_option, short_time
from ..showing import print_fact, print_observation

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


@click.command()
@click.argument("record_id", metavar="ID")
@project_option
@click.option("--around", type=int, default=0, help="With an observation, also show this many turns on each side.")
@as_of_options
@json_option
def command(record_id: str, project: str, around: int, as_of: dict[str, Any], as_json: bool) -> None:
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
        click.echo(
            plain(
                f"Session {record['key']}, {span}, {record['observationCount']:,} "
                f"observations\n{record['opening'] or ''}"
            )
        )


def _print_exchange(exchange: dict[str, Any]) -> None:
    for observation in exchange["observations"]:
        print_observation(observation, most_chars=_TOOL_CHARS if observation["role"] == "TOOL" else None)
    related = {"touched": [each["name"] for each in exchange["touched"]]}
    related |= {words: [each["id"] for each in exchange[link]] for link, words in EXCHANGE_LINKS.items()}
    for words, names in related.items():
        if names:
            click.echo(dim(plain(f"{words.capitalize()}: {', '.join(names)}")))
