"""Whether a past decision reaches an agent that is given a bug report, through the installed hooks.

BENCH_DECISIONS names another folder with a `topics.jsonl`.
"""

import contextlib
import os
import random
import re
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest import mock

from bench.agents import Agent, keep_for_reading, named_by, working_copy
from bench.harness import Bench, json_lines
from everwhen.api.control.lifecycle import stopped
from support.proxy import Proxy
from support.sessions import ClaudeSession, git
from support.sites import Site, settle
from support.waiting import wait_for

_TEXTS = "query($project: String!) { observations(project: $project, first: 1000) { nodes { text } } }"
_SAYS_SO = re.compile("outdated|superseded|replaced", re.IGNORECASE)
_DECIDED_DAYS_AGO, _AMENDED_DAYS_LATER, _SPAN_DAYS = 90, 60, 120
_HISTORY_SECONDS = 90
# The fallback is copied from the graph in the background, and nothing tells when that is done.
_COPY_SECONDS = 15


def run(bench: Bench) -> None:
    topics = json_lines((named_by("BENCH_DECISIONS") or bench.data("decisions")) / "topics.jsonl")
    decoys = json_lines(bench.data("decisions", "decoys.jsonl.gz"))
    if bench.quick:
        topics, decoys = topics[:3], decoys[:8]
    folder = bench.folder / bench.new_project("decisions")
    folder.mkdir()
    with Proxy(bench.neo4j) as proxy, Site(folder, proxy) as site:
        # A task's prompt is captured, so each round has a repository in which it was never asked.
        chats, unreachable, all_stopped = (_with_chats(bench, site, topics, decoys) for _ in range(3))
        _score(bench, "chats", 13, topics, [_task(site, chats, topic, up=True) for topic in topics])
        commits = _with_commits(bench, site, topics, decoys)
        _score(bench, "commits", 13, topics, [_task(site, commits, topic, up=True) for topic in topics])
        time.sleep(_COPY_SECONDS)
        site.disconnect()
        _score(bench, "chats, Neo4j down", 11, topics, [_task(site, unreachable, topic) for topic in topics])
        with stopped(site.home):
            _score(bench, "chats, daemon down too", 11, topics, [_task(site, all_stopped, topic) for topic in topics])


def _task(site: Site, work: Path, topic: dict, up: bool = False) -> str:
    agent = Agent(site, work, f"task-{topic['topic']}")
    texts = [agent.start(), agent.prompt(topic["bug_report"]), agent.read(topic["module"])]
    if up:
        settle(site.client)
    return "\n".join(filter(None, texts))


def _score(bench: Bench, name: str, wanted_of_14: int, topics: list[dict], texts: list[str]) -> None:
    whole, outdated, tasks = 0, 0, []
    for topic, text in zip(topics, texts, strict=True):
        missing = [part for part in topic["parts"] if not re.search(part, text, re.IGNORECASE)]
        unmarked = [line for line in text.split("\n") if not _SAYS_SO.search(line)]
        is_outdated = bool(topic["stale"]) and any(re.search(topic["stale"], line, re.IGNORECASE) for line in unmarked)
        whole, outdated = whole + (not missing), outdated + is_outdated
        verdict = (f"MISSING {missing}" if missing else "whole") + (", OUTDATED" if is_outdated else "")
        tasks.append((f"{topic['topic']}: {verdict}", f"PROMPT: {topic['bug_report']}\n{text}"))
    size = len(topics)
    bench.report(f"decisions from {name}: whole", whole, sample=f"of {size}", at_least=wanted_of_14 * size / 14)
    bench.report("  outdated", outdated, sample=f"of {sum(bool(each['stale']) for each in topics)} amended", at_most=0)
    bench.report("  most characters for a task", max(map(len, texts)), at_most=6_999)
    keep_for_reading(bench, "decisions-" + re.sub(r"\W+", "-", name), tasks)


def _with_chats(bench: Bench, site: Site, topics: list[dict], decoys: list[list[dict]]) -> Path:
    work, chance = _with_modules(bench, topics), random.Random(0)
    dated = [(chance.randint(1, _SPAN_DAYS), chat) for chat in decoys]
    for topic in topics:
        decided = _DECIDED_DAYS_AGO + chance.randint(-20, 20)
        dated += [(decided - _AMENDED_DAYS_LATER * bool(number), chat) for number, chat in enumerate(topic["chats"])]
    transcripts = site.folder / f"{work.name}-transcripts"
    for number, (days, chat) in enumerate(sorted(dated, key=lambda pair: -pair[0])):
        session = ClaudeSession(work, f"{work.name}-{number}", _ago(days).date().isoformat())
        for turn in chat:
            (session.prompt if turn["role"] == "user" else session.reply)(turn["text"])
        session.write(transcripts / f"{number}.jsonl")
    site.cli("import", transcripts)
    return work


def _with_commits(bench: Bench, site: Site, topics: list[dict], decoys: list[list[dict]]) -> Path:
    work, chance = _with_modules(bench, topics), random.Random(0)
    dated = [(chance.uniform(1, _SPAN_DAYS), *_unrelated_commit(chat)) for chat in decoys]
    for topic in topics:
        decided = _DECIDED_DAYS_AGO + chance.uniform(-20, 20)
        dated.append((decided, topic["module"], topic["commit"]))
        dated.append((decided - _AMENDED_DAYS_LATER, topic["module"], topic["later_commit"]))
    for number, (days, file, message) in enumerate(sorted(dated, reverse=True)):
        _append(work / file, f"# Revision {number}\n")
        _commit(work, message, days)
    # Nothing is imported: a repository's first session has to bring its history in.
    Agent(site, work, "first").start()
    subjects = [topic["commit"].partition("\n")[0] for topic in topics]

    def has_history() -> bool:
        nodes = site.client.execute(_TEXTS, project=work.name)["observations"]["nodes"]
        return all(any(subject in node["text"] for node in nodes) for subject in subjects)

    with contextlib.suppress(TimeoutError):
        wait_for(has_history, _HISTORY_SECONDS)
    settle(site.client)
    if not has_history():
        print(f"  (the history was not read within {_HISTORY_SECONDS} s)")
    return work


def _unrelated_commit(chat: list[dict]) -> tuple[str, str]:
    """A file and a message, made from a decoy so that it is as wordy and technical as the others."""
    named = re.search(r"\w+\.py\b", " ".join(turn["text"] for turn in chat))
    longest = " ".join(max((turn["text"] for turn in chat), key=len).split())
    file = named[0] if named else "common.py"
    return f"lib/{file}", f"chore: update {file}\n\n{longest[:500]}"


def _with_modules(bench: Bench, topics: list[dict]) -> Path:
    with _dated(_SPAN_DAYS + 2):
        work = working_copy(bench, bench.new_project("decisions"))
    for topic in topics:
        name = topic["function"]
        _append(
            work / topic["module"], f"{name} = 1\n" if name.isupper() else f"def {name}(value):\n    return value\n"
        )
    _commit(work, "Add the modules", _SPAN_DAYS + 1)
    return work


def _append(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.write(text)


def _commit(work: Path, message: str, days_ago: float) -> None:
    with _dated(days_ago):
        git(git(work, "add", "."), "commit", "-m", message)


def _dated(days_ago: float):
    stamp = _ago(days_ago).isoformat(timespec="seconds")
    return mock.patch.dict(os.environ, GIT_AUTHOR_DATE=stamp, GIT_COMMITTER_DATE=stamp)


def _ago(days: float) -> datetime:
    return datetime.now(UTC) - timedelta(days=days)
