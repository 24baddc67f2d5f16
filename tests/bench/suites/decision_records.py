"""Four projects' decision records: their links, titles, statuses and dates, and what was in force on each day.

The links are the data set's labels. The rest comes from a plain reading that knows these projects' layouts.
"""

import json
import re
from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from everwhen.api.importing.sink import Sink
from support.importing import import_paths

RELATIONS = ("supersedes", "partly supersedes", "amends")
TOOK_EFFECT = (None, "accepted", "superseded", "partly superseded")


@dataclass
class Expected:
    title: str
    status: str | None
    day: date | None


def plain_reading(path):
    text = re.sub(r"(?s)```.*?```", "", path.read_text(encoding="utf-8"))
    title = re.search(r"(?m)^(?:title: (?:\| *\n)?|# )\s*(?:\d+[.:]? +)?(.+)", text)[1].strip()
    status = re.search(r"(?im)^(?:#+ status\s+|(?:- )?status: )(partly superseded|on hold|\w+)", text)
    day = re.search(r"Date: (\d{4}-\d\d-\d\d)", text) or re.match(r"(\d{4}-\d\d-\d\d)", path.name)
    return Expected(
        title, status and status[1].lower().replace("approved", "accepted"), day and date.fromisoformat(day[1])
    )


def name_of(entity):
    return Path(entity["name"]).name


def in_force(expected, links, day):
    ended = {older for newer, relation, older in links if relation == "supersedes" and expected[newer].day <= day}
    return {name for name, each in expected.items() if each.status in TOOK_EFFECT and each.day <= day} - ended


def score(client, project, folder, links):
    """Counts for one project's records, which it imports."""
    import_paths([folder], Sink(client, project=project))
    expected = {path.name: plain_reading(path) for path in folder.glob("[0-9]*.md")}
    facts = client.facts(project)
    found = {
        (name_of(f["subject"]), f["predicate"], name_of(f["object"])) for f in facts if f["predicate"] in RELATIONS
    }
    counts = Counter(records=len(expected), links=len(links), found=len(found & links), false=len(found - links))
    for name, each in expected.items():
        counts["exact"] += matches(
            client, project, [fact for fact in facts if fact["subject"] and name_of(fact["subject"]) == name], each
        )
    if all(each.day for each in expected.values()):
        for day in {each.day - timedelta(days=before) for each in expected.values() for before in (0, 1)}:
            decided = {name_of(fact["subject"]) for fact in client.facts(project, predicate="decides", valid_at=day)}
            counts["days"] += 1
            counts["right days"] += decided == in_force(expected, links, day)
    return counts


def matches(client, project, facts, expected):
    if not facts:
        return False
    versions = client.execute(
        "query($p: String!, $s: String!) { history(project: $p, subject: $s) { nodes { text validFrom } } }",
        p=project,
        s=facts[0]["subject"]["name"],
    )["history"]["nodes"]
    status = next((fact["value"] for fact in facts if fact["predicate"] == "status"), None)
    title = next((f["value"] for f in facts if f["predicate"] == "decides"), None)
    titled = title == expected.title if title else any(f'"{expected.title}"' in each["text"] for each in versions)
    dated = expected.day is None or min(each["validFrom"] for each in versions).startswith(str(expected.day))
    return titled and dated and status == expected.status


def labelled_links(data, name):
    labels = map(json.loads, (data / "links.jsonl").read_text(encoding="utf-8").splitlines())
    return {
        (each["newer"], each["relation"].replace("_", " "), each["older"]) for each in labels if each["project"] == name
    }


def run(bench):
    data, total = bench.data("adr"), Counter()
    for folder in sorted(data.glob("*/records")):
        name = folder.parent.name
        total += score(bench.client, bench.project(f"adr-{name}"), folder, labelled_links(data, name))
    bench.report(
        "decision records: links found", total["found"], sample=f"of {total['links']}", at_least=total["links"]
    )
    bench.report("decision records: false links", total["false"], at_most=0)
    exact, right = total["exact"] / total["records"], total["right days"] / total["days"]
    bench.report("decision records: title, status and date exact", 100 * exact, "%", f"{total['records']} records")
    sample = f"{total['days']} days, in the three logs that have dates"
    bench.report("decision records: set in force exact", 100 * right, "%", sample, at_least=100)
