import json
from typing import Any

import click


def json_object(context: click.Context, parameter: click.Parameter, text: str) -> dict[str, Any]:
    """A callback for an option that takes a JSON object."""
    try:
        value = json.loads(text)
    except ValueError as error:
        raise click.BadParameter(f"it is not JSON: {error}") from None
    if not isinstance(value, dict):
        raise click.BadParameter('it must be a JSON object, such as {"name": "Redis"}')
    return value
