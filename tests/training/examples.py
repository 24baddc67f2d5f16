"""Reading the labelled examples. README.md in this folder has their format."""

import json
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from everwhen.extractors.facts.judge.verdicts import Relation, Reply, Sense
from everwhen.extractors.facts.prose import Sentence, sentences_of
from everwhen.schema.drafts import ObservationDraft
from everwhen.schema.ids import digest
from everwhen.schema.kinds import Role
from support.sessions import Reading

FOLDER = Path(__file__).with_name("examples")
# Labels are noisy. Without this a network is certain of nearly everything, and thresholds can tell nothing apart.
DOUBT = 0.02
_HELD_BACK = 16
_PAIR_FILES = ("pairs.txt", "amendments.txt")
_SENSES = dict(zip("-drpfloq", Sense, strict=True))
_RELATIONS = dict(zip("CSRD", Relation, strict=True), N=Relation.COEXISTS)
_REPLIES = {"": Reply.NEITHER, "+": Reply.ACCEPTS, "-": Reply.REFUSES}
_ROLES = {"U": Role.USER, "A": Role.ASSISTANT, "C": Role.DOCUMENT, "D": Role.DOCUMENT}
_TURN = re.compile(r"^([UACD])([+-]?)\d?:[ \n]", re.MULTILINE)
_SPAN = re.compile(r"<<([drpfloq]) (.*?)>>(?!>)", re.DOTALL)


@dataclass
class Turn:
    role: Role
    sentences: list[Sentence]
    # None is a sentence that lasts, of whatever kind.
    senses: list[Sense | None]
    continues: list[bool]
    reply: Reply | None
    # It sounds as if it had something to keep.
    is_tempting: bool = False


def is_held_back(text: str) -> bool:
    return zlib.crc32(text.encode()) % _HELD_BACK == 0


def turns(transcripts: Path | None) -> list[Turn]:
    found = [turn for conversation in conversations() for turn in conversation]
    found += (marked_turn(Role.USER, later) for label, _, later in _pair_lines() if label == "N" or _SPAN.search(later))
    found += (turn for _, turn in _real_turns(transcripts))
    return [turn for turn in found if turn.sentences]


def exchanges(transcripts: Path | None) -> list[tuple[Turn, Turn]]:
    """Each agent's turn with the user's reply."""
    found = [*(each for conversation in conversations() for each in pairwise(conversation)), *_real_turns(transcripts)]
    return [
        (said, reply)
        for said, reply in found
        if said and (said.role, reply.role) == (Role.ASSISTANT, Role.USER) and said.sentences and reply.sentences
    ]


def conversations() -> Iterator[list[Turn]]:
    for file in sorted(FOLDER.glob("*.txt")):
        if file.name not in _PAIR_FILES:
            for example in re.split(r"^##\n", file.read_text(encoding="utf-8"), flags=re.MULTILINE):
                parts = _TURN.split(example)[1:]
                written = zip(parts[::3], parts[1::3], parts[2::3], strict=True)
                read = (marked_turn(_ROLES[who], marked.strip(), _REPLIES[sign]) for who, sign, marked in written)
                yield [replace(each, is_tempting=file.stem == "remarks") for each in read]


def pairs() -> Iterator[tuple[Relation, str, str]]:
    return ((_RELATIONS[label], earlier, _statement_in(later)) for label, earlier, later in _pair_lines())


def statements() -> list[str]:
    """Those of the pairs that last."""
    lasting = ((earlier, _statement_in(later))[: 1 + (label != "N")] for label, earlier, later in _pair_lines())
    return sorted({text for texts in lasting for text in texts})


def _statement_in(prompt: str) -> str:
    return " ".join(inside for _, inside in _SPAN.findall(prompt)) or prompt


def _pair_lines() -> list[list[str]]:
    lines = (line for name in _PAIR_FILES for line in (FOLDER / name).read_text(encoding="utf-8").splitlines())
    return [line.split(" | ") for line in lines if line]


def statement(text: str) -> Turn:
    sentences = sentences_of(text)
    return Turn(Role.USER, sentences, [None] * len(sentences), [place > 0 for place in range(len(sentences))], None)


def real_labels() -> dict[str, str]:
    """They name each turn by a digest and each span by its place, so that they quote nothing."""
    return json.loads((FOLDER / "transcripts.json").read_text(encoding="utf-8"))


def turn_key(draft: ObservationDraft) -> str:
    return digest(draft.role, draft.text)[:10]


def _real_turns(transcripts: Path | None) -> Iterator[tuple[Turn | None, Turn]]:
    """Each after the turn before it, if that has a label too."""
    labels, before = real_labels(), None
    for draft in (each for each in Reading(transcripts).drafts if each.role != Role.TOOL) if transcripts else ():
        turn = None
        if (found := labels.pop(turn_key(draft), None)) is not None:
            sign, *spans = found.split(" ")
            places = [(int(start), int(end), sense) for sense, start, end in (span.split(":") for span in spans)]
            yield before, (turn := _labelled(draft.role, draft.text, places, _REPLIES[sign]))
        before = turn


def marked_turn(role: Role, marked: str, reply: Reply | None = None) -> Turn:
    text, spans = "", []
    parts = _SPAN.split(marked)
    for before, sense, inside in zip(parts[::3], parts[1::3], parts[2::3], strict=False):
        text += before + inside
        spans.append((len(text) - len(inside), len(text), sense))
    return _labelled(role, text + parts[-1], spans, reply)


def _labelled(role: Role, text: str, spans: list[tuple[int, int, str]], reply: Reply | None) -> Turn:
    def covering(sentence: Sentence) -> tuple[int, int, str] | None:
        shared = {span: min(span[1], sentence.end) - max(span[0], sentence.start) for span in spans}
        return next((span for span, length in shared.items() if length > (sentence.end - sentence.start) / 3), None)

    sentences = sentences_of(text)
    own = [covering(sentence) for sentence in sentences]
    senses: list[Sense | None] = [_SENSES[span[2] if span else "-"] for span in own]
    continues = [span is not None and span == before for span, before in zip(own, [None, *own], strict=False)]
    return Turn(role, sentences, senses, continues, reply if role == Role.USER else None, bool(spans))
