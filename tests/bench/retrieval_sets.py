"""The retrieval sets as observations and scored questions. Keys are plain numbers, so no label reaches the index."""

import gzip
import json
import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from everwhen.schema.drafts import ObservationDraft
from everwhen.schema.kinds import Role
from everwhen.schema.times import from_datetime

_MOST_HIT_CHARS = 1_500


@dataclass
class Question:
    text: str
    # From the hits, each with `text` and `observation { key session }`, to the value of each measure.
    score: Callable[[list[dict]], dict[str, float]]
    limit: int = 10


@dataclass
class Store:
    name: str
    drafts: list[ObservationDraft]
    questions: list[Question]


def json_lines(path: Path) -> list[dict]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def _distinct(hits: list[dict], field: str) -> list[str]:
    return list(dict.fromkeys(hit["observation"][field] for hit in hits if hit["observation"]))


def _recall_at(gold: set[str], *depths: int) -> Callable:
    def score(hits):
        keys = [(hit["observation"] or {}).get("key") for hit in hits]
        return {f"R@{depth}": len(gold.intersection(keys[:depth])) / len(gold) for depth in depths}

    return score


def coding_questions(path: Path) -> list[Question]:
    def scorer(evidence):
        def score(hits):
            right = [
                len(hit["text"]) <= _MOST_HIT_CHARS and any(each in hit["text"] for each in evidence) for hit in hits
            ]
            return {"hit@5": any(right[:5]), "hit@10": any(right[:10])}

        return score

    return [Question(row["question"], scorer(row["evidence"])) for row in json_lines(path) if row["evidence"]]


def locomo(path: Path) -> Iterator[Store]:
    """Categories 1 to 4, a store for each conversation."""
    for number, record in enumerate(json.loads(gzip.decompress(path.read_bytes()))):
        conversation, drafts, keys = record["conversation"], [], {}
        for session in (name for name in conversation if re.fullmatch(r"session_\d+", name)):
            at = datetime.strptime(conversation[f"{session}_date_time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
            for turn in conversation[session]:
                text = turn["text"] + (f" [image: {turn['blip_caption']}]" if turn.get("blip_caption") else "")
                keys[turn["dia_id"]] = key = str(len(drafts))
                drafts.append(
                    ObservationDraft(text, key=key, session=session, author=turn["speaker"], at=from_datetime(at))
                )
        questions = []
        for asked in record["qa"]:
            named = (f"D{int(a)}:{int(b)}" for a, b in re.findall(r"D:?(\d+):(\d+)", " ".join(asked["evidence"])))
            if asked["category"] != 5 and (gold := {keys[each] for each in named if each in keys}):
                questions.append(Question(asked["question"], _recall_at(gold, 5, 10)))
        yield Store(f"locomo{number}", drafts, questions)


def multihop(folder: Path) -> Store:
    corpus = json_lines(folder / "corpus.jsonl.gz")
    keys = {passage["id"]: str(number) for number, passage in enumerate(corpus)}
    drafts = [ObservationDraft(each["text"], Role.DOCUMENT, keys[each["id"]], title=each["title"]) for each in corpus]
    asked = json_lines(folder / "questions.jsonl")
    return Store(
        folder.name,
        drafts,
        [Question(each["question"], _recall_at({keys[i] for i in each["gold_ids"]}, 5)) for each in asked],
    )


def longmemeval_records(folder: Path) -> Iterator[dict]:
    for path in sorted(folder.glob("*.jsonl.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            yield from map(json.loads, lines)


def longmemeval(folder: Path, most: int | None) -> Iterator[Store]:
    """A store for each answerable question, in one fixed shuffled order, so that any first few are a fair sample."""
    records = [record for record in longmemeval_records(folder) if not record["question_id"].endswith("_abs")]
    random.Random(0).shuffle(records)
    for number, record in enumerate(records[:most]):
        drafts, sessions = [], {}
        for name, date, turns in zip(
            *(record[f"haystack_{part}"] for part in ("session_ids", "dates", "sessions")), strict=True
        ):
            session = sessions.setdefault(name, f"s{len(sessions)}")
            at = from_datetime(datetime.strptime(re.sub(r" \(\w+\)", "", date), "%Y/%m/%d %H:%M").replace(tzinfo=UTC))
            for turn in turns:
                if turn["content"].strip():
                    drafts.append(
                        ObservationDraft(turn["content"], Role(turn["role"].upper()), str(len(drafts)), session, at=at)
                    )
        gold = {sessions[name] for name in record["answer_session_ids"]}

        def score(hits, gold=gold):
            top = set(_distinct(hits, "session")[:5])
            return {"recall_any@5": bool(gold & top), "recall_all@5": gold <= top}

        yield Store(f"longmemeval{number}", drafts, [Question(record["question"], score, limit=100)])
