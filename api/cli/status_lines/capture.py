from ....graph.settings import zone_of
from ....schema.times import format_instant
from ...client import Client
from ...hooks.notes import last_fired
from ...switch import Switch
from ..common import short_time


def lines(client: Client, project: str) -> dict[str, object]:
    refusal, zone = Switch(client.home).refusal(project), zone_of(client.home)
    fired = sorted(last_fired(client.home).items())
    return {
        "capture": f"off: {refusal}" if refusal else "on",
        "hooks_last_ran": ", ".join(f"{host} {short_time(format_instant(at, zone))}" for host, at in fired),
    }
