from typing import Any

import click

from ....schema.errors import NotFound
from ...client import FACT_FIELDS, OBSERVATION_FIELDS, Client
from ..common import as_of_options, json_option, plain, print_json, project_option, short_time
from ..showing import print_fact, print_observation

_RECORD = f"""query($project: String!, $id: ID!, $asOf: AsOf, $around: Int!) {{ record(project: $project,
  id: $id, asOf: $asOf) {{
  __typename id
  ... on Fact {{ {FACT_FIELDS} }}
  ... on Observation {{ {OBSERVATION_FIELDS} outdated before(count: $around) {{ ...Turn }}
    after(count: $around) {{ ...Turn }} }}
  ... on Entity {{ name entityKind: kind aliases }}
  ... on Session {{ sessionKey: key host startedAt lastAt observationCount opening }} }} }}
fragment Turn on Observation {{ {OBSERVATION_FIELDS} }}"""


@click.command()
@click.argument("record_id", metavar="ID")
@project_option
@click.option("--around", type=int, default=0, help="With an observation, also show this many turns on each side.")
@as_of_options
@json_option
def command(record_id: str, project: str, around: int, as_of: dict[str, Any], as_json: bool) -> None:
    """Show one record in full: an observation, fact, entity or session."""
    record = Client().execute(_RECORD, project=project, id=record_id, asOf=as_of, around=around)["record"]
    if record is None:
        raise NotFound(f"The record {record_id!r} was not found in project {project!r}.")
    # GraphQL needs other names for fields whose types differ between the kinds of record.
    record = {{"entityKind": "kind", "sessionKey": "key"}.get(name, name): value for name, value in record.items()}
    if as_json:
        print_json(record)
    elif record["__typename"] == "Fact":
        print_fact(record)
    elif record["__typename"] == "Observation":
        for observation in (*record["before"], record, *record["after"]):
            print_observation(observation)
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
