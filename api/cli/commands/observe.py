from typing import Any

import click

from ...client import Client
from ..common import TIME, json_option, project_option
from ..showing import RECEIPT_FIELDS, ROLES, TIERS, print_notices, print_receipt
from ..stdin import argument_or_stdin

_OBSERVE = f"""mutation($project: String!, $observation: ObservationInput!, $wait: Boolean!) {{
  observe(project: $project, observations: [$observation], wait: $wait) {{ {RECEIPT_FIELDS} }} }}"""


@click.command()
@click.argument("text", required=False)
@project_option
@click.option("--role", type=ROLES, default="user", show_default=True, help="Who or what said it.")
@click.option("--session", help="The conversation that it belongs to.")
@click.option("--author", help="The speaker's name.")
@click.option("--title", help="What a document is about.")
@click.option("--key", help="Your own id for it. Sending the same key again adds nothing.")
@click.option("--at", type=TIME, help="When it happened. Default: now.")
@click.option("--tier", type=TIERS, help="Default: episodic. A working note expires.")
@click.option("--tag", "tags", multiple=True, help="A label. Repeat it for several.")
@click.option("--no-wait", is_flag=True, help="Return once it is safe in the outbox.")
@json_option
def command(
    text: str | None, project: str, role: str, tier: str | None, no_wait: bool, as_json: bool, **fields: Any
) -> None:
    """Record TEXT, or standard input, as something that was said or done."""
    observation = fields | {
        "text": argument_or_stdin(text, "text"),
        "role": role.upper(),
        "tier": tier and tier.upper(),
    }
    client = Client(wait_for_start=not no_wait)
    receipt = client.execute(_OBSERVE, project=project, observation=observation, wait=not no_wait)["observe"]
    if no_wait and not as_json:
        click.echo(f"Queued as {receipt['ids'][0]}.")
    else:
        print_receipt(receipt, as_json, f"Observed as {receipt['ids'][0]}.")
        print_notices(client.execute("{ status { notices } }")["status"]["notices"])
