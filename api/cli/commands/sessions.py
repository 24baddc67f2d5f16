"""Look back over sessions."""

from functools import partial
from typing import Any

import click

from ....schema.errors import NotFound
from ...client import OBSERVATION_FIELDS, Client
from ..options import ROLES, TIERS, TIME, as_of_options, choice_of, json_option, limit_option, project_option, upper
from ..showing import PAGE_INFO, print_each, print_observation, print_rows, take
from ..terminal import dim, indented, note, plain, print_json, print_result, short_time

_SESSIONS = f"""query($project: String!, $asOf: AsOf, $first: Int!, $after: String) {{
  sessions(project: $project, asOf: $asOf, first: $first, after: $after) {{
    nodes {{ id key host startedAt lastAt observationCount opening }} {PAGE_INFO} }} }}"""
_OPENING_CHARS = 60


@click.command()
@project_option
@as_of_options
@limit_option("sessions", 50)
@json_option
def sessions_command(project: str, as_of: dict[str, Any], limit: int, as_json: bool) -> None:
    """List a project's sessions, newest first."""
    sessions = take(Client(), _SESSIONS, "sessions", limit, project=project, asOf=as_of)
    rows = ((short_time(s["startedAt"]), s["host"], s["observationCount"], s["key"], _opening(s)) for s in sessions)
    columns = ("Started", "Agent", "Observations", "Key", "First prompt")
    print_rows(as_json, sessions, columns, rows, _no_sessions(project))


def _opening(session: dict[str, Any]) -> str:
    return " ".join((session["opening"] or "").split())[:_OPENING_CHARS]


def _no_sessions(project: str) -> str:
    return f"No sessions in {plain(project)}. `everwhen import` reads your agents' transcripts."


_SUMMARY_LINES = " ".join(
    f"{part} {{ text at sourceId outdated }}" for part in ("asked", "decided", "changed", "failed", "left")
)
_LAST_SESSION = """query($project: String!, $asOf: AsOf) {
  sessions(project: $project, asOf: $asOf, first: 1) { nodes { id } } }"""
_LAYERS = """query($project: String!, $id: ID!, $asOf: AsOf) { record(project: $project, id: $id, asOf: $asOf) { id
  ... on Session { key %s } ... on Observation { title %s } } }"""
_LAYER_FIELDS = {
    "abstract": ("abstract", "abstract"),
    "overview": ("overview", "overview"),
    "full": ("fullText", "text"),
}


@click.command()
@click.argument("record_id", metavar="[ID]", required=False)
@project_option
@click.option(
    "--layer",
    type=click.Choice(list(_LAYER_FIELDS)),
    default="overview",
    show_default=True,
    help="Up to 100 tokens, up to 2,000, or everything.",
)
@as_of_options
@json_option
def summary_command(record_id: str | None, project: str, layer: str, as_of: dict[str, Any], as_json: bool) -> None:
    """Summarise a session, by its id or key, or a document. Without ID, the last session."""
    client = Client()
    if record_id is None:
        sessions = client.execute(_LAST_SESSION, project=project, asOf=as_of)["sessions"]["nodes"]
        if not sessions:
            raise NotFound(
                f"The project {project!r} has no sessions. `everwhen import` reads your agents' transcripts."
            )
        record_id = sessions[0]["id"]
    of_session, of_document = _LAYER_FIELDS[layer]
    details = f" summary {{ {_SUMMARY_LINES} files topics }}" if as_json else ""
    query = _LAYERS % (f"text: {of_session}{details}", f"text: {of_document}")
    record = client.execute(query, project=project, id=record_id, asOf=as_of)["record"]
    if record is None or "text" not in record:
        raise NotFound(f"No session or observation {record_id!r} is in project {project!r}. See `everwhen sessions`.")
    text = plain(record["text"]) or "It has no sentence to summarise. `--layer full` shows all of it."
    print_result(as_json, record, text)


_TIMELINE = f"""query($project: String!, $folded: Boolean!, $asOf: AsOf, $first: Int!, $after: String) {{
  timeline(project: $project, folded: $folded, asOf: $asOf, first: $first, after: $after) {{
    nodes {{ id text sessions startedAt lastAt }} {PAGE_INFO} }} }}"""
_FILE_HISTORY = """query($project: String!, $path: String!, $asOf: AsOf, $first: Int!) {
  fileHistory(project: $project, path: $path, asOf: $asOf, first: $first) {
    session at changes text observationIds } }"""


@click.command(short_help="Tell a project's or a file's story, session by session.")
@project_option
@click.option("--file", "path", metavar="PATH", help="The history of this file instead.")
@click.option("--unfolded", is_flag=True, help="Show each session, even if consolidation has folded it.")
@as_of_options
@limit_option("entries", 15, click.IntRange(1, 199))
@json_option
def timeline_command(
    project: str, path: str | None, unfolded: bool, as_of: dict[str, Any], limit: int, as_json: bool
) -> None:
    """Tell a project's story session by session, or a file's, newest first."""
    if path is None:
        entries = take(Client(), _TIMELINE, "timeline", limit, project=project, folded=not unfolded, asOf=as_of)
    else:
        entries = Client().execute(_FILE_HISTORY, project=project, path=path, asOf=as_of, first=limit)["fileHistory"]
    if as_json:
        print_json(entries)
        return
    for entry in entries:
        click.echo(_session_heading(entry) if path is None else _visit_heading(entry))
        click.echo(indented(plain(entry["text"]), "  ") + "\n")
    if not entries:
        note(plain(f"No session in {project} touched {path}." if path else f"No sessions in {project}."))


def _session_heading(entry: dict[str, Any]) -> str:
    days = " to ".join(dict.fromkeys(entry[name][:10] for name in ("startedAt", "lastAt")))
    return f"{click.style(days, bold=True)} {dim(plain(', '.join(entry['sessions'])))}"


def _visit_heading(visit: dict[str, Any]) -> str:
    did = {0: "read or named", 1: "changed"}.get(visit["changes"], f"changed {visit['changes']:,} times")
    where = plain(visit["session"] or visit["observationIds"][0])
    return f"{click.style(short_time(visit['at']), bold=True)} {did} {dim(where)}"


_OBSERVATIONS = f"""query($project: String!, $session: String, $since: DateTime, $until: DateTime, $roles: [Role!],
  $tiers: [Tier!], $newest: Boolean!, $asOf: AsOf, $first: Int!, $after: String) {{
  observations(project: $project, session: $session, since: $since, until: $until, roles: $roles, tiers: $tiers,
    newestFirst: $newest, asOf: $asOf, first: $first, after: $after) {{
      nodes {{ {OBSERVATION_FIELDS} }} {PAGE_INFO} }} }}"""
_SHOWN_CHARS = 600


@click.command()
@project_option
@click.option("--session", help="Only this session, by its key.")
@click.option("--since", type=TIME, help="Only from this time on.")
@click.option("--until", type=TIME, help="Only before this time.")
@click.option("--role", "roles", type=ROLES, multiple=True, help="Only what this role said.")
@click.option("--tier", "tiers", type=TIERS, multiple=True, help="Only this tier.")
@click.option("--newest-first", "newest", is_flag=True, help="Start from the end.")
@as_of_options
@limit_option("observations", 50)
@json_option
def observations_command(as_of: dict[str, Any], limit: int, as_json: bool, **variables: Any) -> None:
    """List observations in order of time."""
    variables |= {name: upper(variables[name]) for name in ("roles", "tiers")}
    observations = take(Client(), _OBSERVATIONS, "observations", limit, asOf=as_of, **variables)
    print_each(as_json, observations, partial(print_observation, most_chars=_SHOWN_CHARS), "No such observations.")


_PATTERNS = """query($project: String!, $kinds: [PatternKind!], $asOf: AsOf, $first: Int!) {
  patterns(project: $project, kinds: $kinds, asOf: $asOf, first: $first) { kind text sessions observationIds } }"""


@click.command(short_help="List what recurs across sessions.")
@project_option
@click.option(
    "--kind", "kinds", multiple=True, type=choice_of("commands remedy failure files lesson"), help="Only these."
)
@as_of_options
@limit_option("patterns", 20, click.IntRange(1, 1_000))
@json_option
def patterns_command(project: str, kinds: tuple[str, ...], as_of: dict[str, Any], limit: int, as_json: bool) -> None:
    """List what recurs across sessions: commands, remedies, failures, lessons, files that change together."""
    found = Client().execute(_PATTERNS, project=project, kinds=upper(kinds), asOf=as_of, first=limit)["patterns"]
    rows = ((p["sessions"], p["kind"].lower(), p["text"]) for p in found)
    if_none = f"Nothing has recurred in two sessions of {project} yet."
    print_rows(as_json, found, ("Sessions", "Kind", "What"), rows, if_none)


_COUNTED = {"hosts": "Agents", "technologies": "Spoken of", "files": "Changed most", "commands": "Run most"}
_PROFILE = f"""query($project: String!, $asOf: AsOf) {{ profile(project: $project, asOf: $asOf) {{
  sessions firstAt lastAt conventions {{ id kind text }} patterns {{ kind text sessions }}
  {" ".join(f"{name} {{ name count }}" for name in _COUNTED)} }} }}"""


@click.command(short_help="Show a project at a glance.")
@project_option
@as_of_options
@json_option
def profile_command(project: str, as_of: dict[str, Any], as_json: bool) -> None:
    """Show a project at a glance: its tools, files, commands, conventions and patterns."""
    profile = Client().execute(_PROFILE, project=project, asOf=as_of)["profile"]
    if as_json:
        print_json(profile)
        return
    if profile["sessions"]:
        span = f"{profile['firstAt'][:10]} to {profile['lastAt'][:10]}"
        click.echo(f"Sessions: {profile['sessions']:,}, {span}. Numbers count sessions.")
    else:
        note(_no_sessions(project))
    for name, heading in _COUNTED.items():
        _print_part(heading, [f"{each['count']:>4}  {each['name']}" for each in profile[name]])
    _print_part("Conventions", [f"   -  {' '.join(fact['text'].split())}" for fact in profile["conventions"]])
    _print_part("Patterns", [f"{each['sessions']:>4}  {each['text']}" for each in profile["patterns"]])


def _print_part(heading: str, lines: list[str]) -> None:
    if lines:
        click.echo("\n" + click.style(heading, bold=True))
        click.echo(plain("\n".join(lines)))


_BREAKDOWNS = {"tiers": "Tier", "kinds": "Kind", "hosts": "Host", "projects": "Project", "growth": "Month"}
_STATS = f"""query($project: String, $asOf: AsOf) {{ stats(project: $project, asOf: $asOf) {{
  observations facts sessions folds textMegabytes diskBytes injections tokensInjected tokensInjectedRecently
  {" ".join(f"{name} {{ name count }}" for name in _BREAKDOWNS)} }} }}"""
_MOST_ROWS = 12
_BAR_CHARS = 24


@click.command(short_help="Count memories, disk use and the tokens given to agents.")
@click.option("--project", "-p", metavar="NAME", help="Only this project. Default: all.")
@as_of_options
@json_option
def stats_command(project: str | None, as_of: dict[str, Any], as_json: bool) -> None:
    """Count memories by tier, kind, host, project and month, with disk use and the tokens given to agents."""
    stats = Client().execute(_STATS, project=project, asOf=as_of)["stats"]
    if as_json:
        print_json(stats)
        return
    click.echo(", ".join(f"{name}: {stats[name]:,}" for name in ("observations", "facts", "sessions", "folds")))
    click.echo(f"text: {stats['textMegabytes']:,.1f} MB, home on disk: {stats['diskBytes'] / 1e6:,.1f} MB")
    click.echo(
        f"tokens injected: {stats['tokensInjected']:,.0f} in {stats['injections']:,} injections, "
        f"{stats['tokensInjectedRecently']:,.0f} in the last 30 days"
    )
    for name, heading in _BREAKDOWNS.items():
        if stats[name] and not (name == "projects" and project):
            counts = stats[name][::-1] if name == "growth" else stats[name]
            _print_breakdown(heading, counts, lower=name in ("tiers", "kinds"))


def _print_breakdown(heading: str, counts: list[dict[str, Any]], lower: bool) -> None:
    rows = [(plain(each["name"].lower() if lower else each["name"]), each["count"]) for each in counts[:_MOST_ROWS]]
    if rest := counts[_MOST_ROWS:]:
        rows.append((f"{len(rest):,} more", sum(each["count"] for each in rest)))
    width, most = max(len(name) for name, _ in rows), max(count for _, count in rows) or 1
    click.echo("\n" + click.style(heading, bold=True))
    for name, count in rows:
        click.echo(f"  {name:<{width}} {count:>9,}  {'#' * round(_BAR_CHARS * count / most)}".rstrip())
