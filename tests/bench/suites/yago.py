"""YAGO11k, imported in two orders, against a plain scan of the file that shares no code with the importer."""

import calendar
import gzip
import random
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, timedelta

from everwhen.api.importing.sink import Sink
from support.importing import import_paths

PROBED_SLOTS = 400
SNAPSHOT_DAYS = [date(year, 7, 1) for year in (500, 1900, 1950, 1980, 2000, 2010, 2025)]
ONE_DAY = timedelta(days=1)


@dataclass
class Outcome:
    rows: int
    refused: int = 0
    unusable: int = 0
    questions: int = 0
    wrong: list = field(default_factory=list)


def first_and_last_day(text):
    year, month, day = text.split("-")
    first = date(int(year.replace("#", "0")), int(month.replace("##", "1")), int(day.replace("##", "1")))
    last_year, last_month = int(year.replace("#", "9")), int(month.replace("##", "12"))
    return first, date(
        last_year, last_month, int(day) if day != "##" else calendar.monthrange(last_year, last_month)[1]
    )


def days_held(start, end):
    """The first and last day, by the rules in docs/import-knowledge.md. None for a row that cannot be true."""
    try:
        first = first_and_last_day(start)[0]
    except ValueError:
        return None
    last = date.max if end.startswith("#") else first_and_last_day(end)[1]
    if "#" not in end and last != first:
        last -= ONE_DAY
    return (first, last) if first <= last else None


def scan(rows):
    slots = defaultdict(list)
    for subject, relation, target, start, end in rows:
        if held := days_held(start, end):
            slots[subject.casefold(), relation].append((target.casefold(), *held))
    return slots


def holding(entries, day):
    return {target for target, first, last in entries if first <= day <= last}


def probes(entries):
    """Each boundary, from both sides."""
    edges = {first for _, first, _ in entries} | {last + ONE_DAY for _, _, last in entries if last != date.max}
    return sorted(edges | {edge - ONE_DAY for edge in edges})


def check(client, project, slots, outcome):
    for (subject, relation), entries in random.Random(2).sample(sorted(slots.items()), min(PROBED_SLOTS, len(slots))):
        for day in probes(entries):
            found = {
                fact["object"]["name"].casefold() for fact in client.facts(project, subject, relation, valid_at=day)
            }
            outcome.questions += 1
            if found != holding(entries, day):
                outcome.wrong.append((subject, relation, day))
    for day in SNAPSHOT_DAYS:
        found = defaultdict(set)
        for fact in client.facts(project, valid_at=day):
            found[fact["subject"]["name"].casefold(), fact["predicate"]].add(fact["object"]["name"].casefold())
        for slot in slots.keys() | found.keys():
            outcome.questions += 1
            if found[slot] != holding(slots.get(slot, ()), day):
                outcome.wrong.append((*slot, day))


def compare(client, project, path, folder, subjects=None):
    with gzip.open(path, "rt", encoding="utf-8") as file:
        header, *rows = (line.rstrip("\n").split("\t") for line in file)
    if subjects:
        # Drawn by row, so that subjects with many facts are likelier.
        chosen = {row[0] for row in random.Random(0).sample(rows, subjects)}
        rows = [row for row in rows if row[0] in chosen]
    outcome = Outcome(len(rows), unusable=sum(days_held(*row[3:]) is None for row in rows))
    for name, ordered in (("filed", rows), ("shuffled", random.Random(1).sample(rows, len(rows)))):
        table = folder / f"yago-{name}.tsv"
        table.write_text("".join("\t".join(row) + "\n" for row in [header, *ordered]), encoding="utf-8")
        outcome.refused = import_paths([table], Sink(client, project=f"{project}-{name}")).skipped["bad row"]
        check(client, f"{project}-{name}", scan(rows), outcome)
    return outcome


def run(bench):
    subjects = 25 if bench.quick else None
    project = bench.project("yago-sample" if bench.quick else "yago")
    outcome = compare(bench.client, project, bench.data("yago11k", "facts.tsv.gz"), bench.folder, subjects)
    sample = f"{outcome.questions:,} questions over {outcome.rows:,} rows, in file order and shuffled"
    bench.report("yago11k: answers that differ from a plain scan", len(outcome.wrong), sample=sample, at_most=0)
    bench.report(
        "yago11k: rows refused", outcome.refused, sample="reversed, or with no such date", at_most=outcome.unusable
    )
