"""What the dependency parse says about a clause: its subject, its main verb, its tense and whether it is negated."""

import re
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

from ..entities.spans import Named

if TYPE_CHECKING:
    from spacy.pipeline import EntityRuler
    from spacy.tokens import Doc, Token

# The model has never seen `parse_args` or "pnpm", and takes them for anything. It parses a familiar name reliably.
_STAND_IN = "Acme"
_VERBATIM = re.compile(r"`[^`\n]+`|\"[^\"\n]+\"|“[^”\n]+”")
_ENTITY_KINDS = {"PERSON": "person", "ORG": "organisation", "GPE": "place", "LOC": "place"}
# "Auto-generates" would be three tokens, and rarely a verb.
_PREFIX = re.compile(r"\b(?:[a-z]+-)+(?=[a-z])")
_RULER = "technologies"
_ANY_CASE = {"phrase_matcher_attr": "LOWER"}
_SUBJECTS = ("nsubj", "nsubjpass")


@dataclass(frozen=True, slots=True)
class Shape:
    verb: str
    # The main verb as it was written.
    written: str
    subject: str
    # The last word of the subject proper, in lower case: "tests" in "the tests of the parser".
    subject_head: str
    subject_is_pronoun: bool
    subject_is_named: bool
    # Simple present, active or passive: how lasting things are said.
    present: bool
    imperative: bool
    modal: str
    negated: bool
    has_complement: bool


class Grammar:
    """`technologies` are names that the model should not take for people or places, nor join to theirs."""

    def __init__(self, model: str, technologies: Iterable[str] = ()) -> None:
        import spacy

        self._language = language = spacy.load(model)
        # The words of its training text: news and talk, from before most tools were named.
        self.english = frozenset(word for word in language.vocab.strings if word.isalpha() and word.islower())
        if "ner" in language.pipe_names:
            ruler = cast("EntityRuler", language.add_pipe("entity_ruler", _RULER, before="ner", config=_ANY_CASE))
            with language.select_pipes(enable=[_RULER]):
                ruler.add_patterns([{"label": "TECHNOLOGY", "pattern": name} for name in technologies])
        self._not_needed = [name for name in (_RULER, "ner", "senter") if name in language.pipe_names]
        self._lock = threading.Lock()

    def shapes(self, clauses: Sequence[tuple[str, Sequence[Named]]]) -> list[Shape | None]:
        """For each clause, given with the names in it."""
        texts = [_with_stand_ins(words, names) for words, names in clauses]
        # Without the zone, every new word would stay in the vocabulary for the life of the daemon.
        with self._lock, self._language.memory_zone():
            return [_shape(doc) for doc in self._language.pipe(texts, disable=self._not_needed)]

    def kinds_of_names(self, text: str) -> dict[str, str]:
        """The people, organisations and places in a text."""
        others = [name for name in self._language.pipe_names if name not in (_RULER, "ner")]
        with self._lock, self._language.memory_zone():
            found = self._language(text, disable=others).ents
            return {name.text: _ENTITY_KINDS[name.label_] for name in found if name.label_ in _ENTITY_KINDS}


def _with_stand_ins(words: str, names: Sequence[Named]) -> str:
    verbatim = [found.span() for found in _VERBATIM.finditer(words)]
    outside = [(n.start, n.end) for n in names if not any(start <= n.start < end for start, end in verbatim)]
    for start, end in sorted(verbatim + outside, reverse=True):
        words = words[:start] + _STAND_IN + words[end:].removeprefix("()")
    words = _PREFIX.sub("", words)
    return f"{words[:1].upper()}{words[1:]}."


def _shape(doc: "Doc") -> Shape | None:
    root = next((token for token in doc if token.dep_ == "ROOT"), None)
    if root is None or root.pos_ not in ("VERB", "AUX"):
        return None
    subject = next((child for child in root.lefts if child.dep_ in _SUBJECTS), None)
    helpers = [child for child in root.lefts if child.dep_ in ("aux", "auxpass")]
    finite = helpers[0] if helpers else root
    phrase = list(subject.subtree) if subject is not None else []
    return Shape(
        verb=root.lemma_.lower(),
        written=root.lower_,
        subject=" ".join(token.text for token in phrase),
        subject_head=subject.lower_ if subject is not None else "",
        subject_is_pronoun=subject is not None and subject.pos_ in ("PRON", "DET", "NUM"),
        subject_is_named=any(token.text == _STAND_IN for token in phrase),
        present=finite.tag_ in ("VBZ", "VBP") and root.tag_ != "VBG" and not _is_perfect(helpers),
        imperative=subject is None and root.tag_ == "VB" and all(helper.lemma_ == "do" for helper in helpers),
        modal=finite.lower_ if finite.tag_ == "MD" else "",
        negated=any(child.dep_ == "neg" for child in root.children),
        has_complement=any(child.dep_ not in ("punct", "advmod", "prt", "neg") for child in root.rights),
    )


def _is_perfect(helpers: Sequence["Token"]) -> bool:
    return any(helper.lemma_ == "have" or helper.lower_ == "being" for helper in helpers)
