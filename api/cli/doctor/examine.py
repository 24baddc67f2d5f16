"""All of `doctor`'s checks, from outside the daemon, and the repairs that cannot lose anything."""

import contextlib
import sqlite3
from collections.abc import Callable, Iterator

from ....graph import settings
from ....graph.home import Home
from ....graph.outbox.counts import check_whole, count_waiting
from ....graph.outbox.damage import is_damage, mark_damaged
from ....graph.outbox.trouble import LEAST_FREE_BYTES, damage_notice, free_bytes, losses
from ....graph.transfer.kept_backups import migration_backups
from ....schema.errors import EverwhenError
from ....schema.settings import Neo4j
from ....schema.times import format_instant
from ...client import Client
from ...control import lifecycle
from ...control.downloads import fetch_models
from ...control.state import read_state
from ...graphql.doctor.check import FAILED, OK, WARNING, Check
from ...hooks.notes import last_fired
from ...hosts.install.check import check_hosts
from ...switch import EVERYWHERE, Switch

_LOW_FREE_BYTES = 1_000_000_000
_FIX = "everwhen doctor --fix"
_ANSWER_SECONDS = 20
_CHECK_STORE = "mutation($fix: Boolean!) { checkStore(fix: $fix) { name status detail fix } }"
_REPLAY = "mutation { replay { queued } }"


def examine(home: Home) -> list[Check]:
    try:
        settings.check_all(home)
    except EverwhenError as error:
        return [Check("settings", FAILED, str(error), f"$EDITOR {home.file(settings.FILE_NAME)}"), _disk(home)]
    # Starting the daemon would replace a damaged file, and without `--fix` this only looks.
    store = [Check("damage", FAILED, damage_notice(home), _FIX)] if _is_damaged(home) else _daemon(home)
    store += [Check("lost", WARNING, notice) for notice in losses(home).values()]
    return [*store, _settings(home), _disk(home), *_backups(home), _capture(home), *host_checks(home)]


def _is_damaged(home: Home) -> bool:
    try:
        check_whole(home)
    except sqlite3.Error as error:
        return is_damage(error)
    return False


def _daemon(home: Home) -> list[Check]:
    try:
        Client(home, timeout_seconds=_ANSWER_SECONDS, wait_for_start=False).execute("{ status { graphUp } }")
        found = Client(home).execute(_CHECK_STORE, fix=False)["checkStore"]
    except EverwhenError as error:
        return [_why_not_started(home, error)]
    return [Check("daemon", OK, f"answers at {lifecycle.running_url(home)}"), *(Check(**each) for each in found)]


def _why_not_started(home: Home, error: EverwhenError) -> Check:
    try:
        queued, _ = count_waiting(home)
    except sqlite3.Error as failure:
        return Check("daemon", FAILED, f"{home.outbox_path} cannot be opened ({failure}).", "everwhen restart")
    return Check("daemon", FAILED, f"{error} {queued:,} writes are queued.", "everwhen restart")


def _settings(home: Home) -> Check:
    if (state := read_state(home)) and state.settings_digest != settings.digest(home):
        return Check("settings", WARNING, "the daemon was started with other settings than these", "everwhen restart")
    return Check("settings", OK, "valid")


def _disk(home: Home) -> Check:
    free = free_bytes(home)
    detail = f"{free / 1e9:,.2f} GB free under {home.path}"
    if free >= _LOW_FREE_BYTES:
        return Check("disk", OK, detail)
    return Check("disk", FAILED if free < LEAST_FREE_BYTES else WARNING, detail, f"free some space; {_FIX}")


def _backups(home: Home) -> Iterator[Check]:
    for path in migration_backups(home):
        yield Check("backup", WARNING, f"{path} is from before an upgrade; delete it when all is well")


def _capture(home: Home) -> Check:
    try:
        switch = Switch(home)
    except EverwhenError as error:
        return Check("capture", FAILED, str(error))
    paused = switch.paused_scopes()
    if EVERYWHERE in paused:
        return Check("capture", WARNING, "paused everywhere", "everwhen resume --all")
    if paused:
        return Check("capture", WARNING, f"paused in {', '.join(paused)}", "everwhen resume --project NAME")
    if switch.server and not switch.shared:
        return Check("capture", WARNING, f"no project is shared with {switch.server}", "everwhen resume --share")
    return Check("capture", OK, f"on in {', '.join(switch.shared)}, which are shared" if switch.server else "on")


def host_checks(home: Home) -> list[Check]:
    try:
        hosts = check_hosts(home)
    except EverwhenError as error:
        return [Check("hosts", FAILED, str(error), "everwhen install")]
    fired, zone = last_fired(home), settings.zone_of(home)
    checks = []
    for host in hosts:
        status, detail = OK if host.installed else WARNING, host.detail
        if host.host in fired:
            detail += f"; its hook last fired at {format_instant(fired[host.host], zone)[:19].replace('T', ' ')}"
        elif host.installed and "hooks" in host.detail:
            status, detail = WARNING, f"{detail}; its hook has never fired, so start a new session there"
        checks.append(Check(host.host, status if host.healthy else FAILED, detail, host.fix))
    return checks or [Check("hosts", WARNING, "no agent was found on this machine", "everwhen install --tool NAME")]


def mend(home: Home, checks: list[Check]) -> list[str]:
    """Returns what was done. Nothing here drops data, changes a shared store's format or edits an agent's settings."""
    ailing = {check.name: check for check in checks if check.status != OK}
    failed = {name for name, check in ailing.items() if check.status == FAILED}
    if "settings" in failed:
        return []
    downloads = any("everwhen fetch" in (check.fix or "") for check in ailing.values())
    hung = "daemon" in failed or ("graph" in failed and not settings.load(home, Neo4j).uri)
    unindexed = failed & {"indexes", "write"}
    client = Client(home)
    repairs: list[tuple[object, str, Callable[[], object]]] = [
        ("damage" in failed, "setting the damaged outbox aside", lambda: _replace_outbox(client)),
        (downloads, "everwhen fetch", lambda: fetch_models(home)),
        (downloads or hung, "everwhen restart", lambda: lifecycle.stop(home)),
        (unindexed, "making missing and failed indexes", lambda: client.execute(_CHECK_STORE, fix=True)),
        ("parked" in failed, "everwhen sync retry --all", lambda: _retry(client)),
        (ailing.keys() & {"graph", "outbox"}, "everwhen sync replay", lambda: client.execute(_REPLAY)),
    ]
    for needed, _, repair in repairs:
        if needed:
            with contextlib.suppress(EverwhenError, OSError):  # The checks run again, and say what is still wrong.
                repair()
    return [name for needed, name, _ in repairs if needed]


def _replace_outbox(client: Client) -> None:
    """The daemon does it as it starts."""
    mark_damaged(client.home.outbox_path)
    lifecycle.stop(client.home)
    client.wait_until_applied()


def _retry(client: Client) -> None:
    client.execute("mutation { retryParked }")
    client.wait_until_applied()
