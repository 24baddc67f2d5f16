"""Turns and pairs of statements as the networks see them, in training and in use."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from ....schema.kinds import Role
from ...entities.lexicon import Lexicon
from ..prose import Sentence

if TYPE_CHECKING:
    from tokenizers import Encoding, Tokenizer

_CLS, _SEP = 1, 2
# Up to here the base model tells every distance between two tokens from the next.
MOST_TOKENS = 128
_SENTENCE_TOKENS, _CONTEXT_TOKENS = 62, 16
# Each token has a mark. In a turn it says who speaks, or that the token is only context.
_SPEAKERS = {Role.USER: 0, Role.ASSISTANT: 1, Role.DOCUMENT: 2}
_CONTEXT = 3
# In a pair it says which statement it is in, plus one of these if the other has the same word, or one of its kind:
# another number, or another tool for the same job.
_SHARED, _RIVAL = 2, 4
# In an exchange it says whether the token is the agent's or the reply's.
_SAID, _REPLY = 6, 7
MARKS = 8
MOST_POINTS = 4
_POINT_TOKENS, _CLOSING_TOKENS, _REPLY_TOKENS = 48, 20, 32
_NUMBER = re.compile(r"v?\d.*|one|two|three|four|five|six|seven|eight|nine|ten|twelve|single|\w{3,6}days?")
_WORD = re.compile(r"[^\W_]+|\S")
_STEM_LETTERS = 5


@dataclass(slots=True)
class Tokens:
    ids: list[int]
    marks: list[int]
    # For each sentence that is judged here: its place in the turn, and its first and last token.
    spans: list[tuple[int, int, int]] = field(default_factory=list)

    def add(self, ids: Sequence[int], mark: int) -> None:
        self.ids += ids
        self.marks += [mark] * len(ids)

    def only(self, is_wanted: Callable[[list[int]], bool]) -> "Tokens":
        """The wanted sentences, or all if that would not even halve it."""
        wanted = [(place, first, last) for place, first, last in self.spans if is_wanted(self.ids[first:last])]
        if 2 * sum(last - first for _, first, last in wanted) > len(self.ids):
            return self
        few = Tokens([_CLS], self.marks[:1])
        for place, first, last in wanted:
            few.spans.append((place, len(few.ids), len(few.ids) + last - first))
            few.add([*self.ids[first:last], _SEP], self.marks[first])
        return few


class _Word(NamedTuple):
    """A token, with what is known of the word that it is part of."""

    token: int
    stem: str
    kinds: set[str]


def windows(tokenizer: "Tokenizer", role: Role, sentences: Sequence[Sentence]) -> Iterator[Tokens]:
    """Each later window starts with the turn's opening words, which tell whether the rest is pasted or supposed."""
    speaker = _SPEAKERS[role]
    window = Tokens([_CLS], [speaker])
    for place, (sentence, before) in enumerate(zip(sentences, [None, *sentences], strict=False)):
        if not sentence.is_prose and before and not before.is_prose:
            continue
        ids = sentence_ids(tokenizer, sentence)
        if len(window.ids) + len(ids) + 2 > MOST_TOKENS:
            yield from _closed(window, speaker)
            window = Tokens([_CLS], [speaker])
            for context in dict.fromkeys((sentences[0].text, sentence.lead)):
                window.add(_encoded(tokenizer, context).ids[:_CONTEXT_TOKENS], _CONTEXT)
        if before and before.line != sentence.line:
            window.add([_SEP], speaker)
        if sentence.is_prose and ids:
            window.spans.append((place, len(window.ids), len(window.ids) + len(ids)))
        window.add(ids, speaker if sentence.is_prose else _CONTEXT)
    yield from _closed(window, speaker)


def pair(tokenizer: "Tokenizer", lexicon: Lexicon, earlier: str, later: str) -> Tokens:
    """A small network is poor at seeing what two sentences share, and knows few tools, so the marks tell it."""
    sides = [_words(tokenizer, lexicon, text.rstrip(". ")) for text in (earlier, later)]
    tokens = Tokens([_CLS], [0])
    for side, (own, other) in enumerate((sides, sides[::-1])):
        stems, kinds = {word.stem for word in other}, {kind for word in other for kind in word.kinds}
        for word in own:
            tokens.add([word.token], side + (_SHARED if word.stem in stems else _RIVAL if word.kinds & kinds else 0))
        tokens.add([_SEP], side)
    tokens.spans.append((0, 0, len(tokens.ids)))
    return tokens


def exchange(
    tokenizer: "Tokenizer", said: Sequence[Sentence], points: Sequence[Sentence], reply: Sequence[Sentence]
) -> Tokens:
    """The opening of a reply, after what it may answer: the `points` of what the agent `said`, and how that ended."""
    prose, tokens = [each for each in said if each.is_prose], Tokens([_CLS], [_SAID])
    points = points[-MOST_POINTS:] or prose[-2:-1]
    for each in points:
        tokens.add(sentence_ids(tokenizer, each)[: _POINT_TOKENS // len(points)], _SAID)
    if prose and prose[-1] not in points:
        tokens.add(sentence_ids(tokenizer, prose[-1])[-_CLOSING_TOKENS:], _SAID)
    tokens.add([_SEP], _SAID)
    first = len(tokens.ids)
    tokens.add([token for each in reply[:3] for token in sentence_ids(tokenizer, each)][:_REPLY_TOKENS], _REPLY)
    tokens.add([_SEP], _REPLY)
    tokens.spans.append((0, first, len(tokens.ids)))
    return tokens


def sentence_ids(tokenizer: "Tokenizer", sentence: Sentence) -> list[int]:
    ids: list[int] = _encoded(tokenizer, f"{sentence.marker} {sentence.text}".strip()).ids
    return ids[: _SENTENCE_TOKENS if sentence.is_prose else _CONTEXT_TOKENS]


def _closed(window: Tokens, speaker: int) -> Iterator[Tokens]:
    if window.spans:
        window.add([_SEP], speaker)
        yield window


def _encoded(tokenizer: "Tokenizer", text: str) -> "Encoding":
    return tokenizer.encode(text, add_special_tokens=False)


def _words(tokenizer: "Tokenizer", lexicon: Lexicon, text: str) -> list[_Word]:
    encoding, words = _encoded(tokenizer, text), []
    written = {place: found[0].lower() for found in _WORD.finditer(text) for place in range(*found.span())}
    for token, (_, end) in zip(encoding.ids[:_SENTENCE_TOKENS], encoding.offsets, strict=False):
        # A token may start with a space, or be only that.
        word = written.get(end - 1) or written.get(end, "")
        if word not in lexicon.ordinary and (tool := lexicon.find(word)):
            words.append(_Word(token, tool.name, {use.category.name for use in tool.uses}))
        else:
            stem = word.removesuffix("s")[:_STEM_LETTERS] if word.isalpha() else word
            words.append(_Word(token, stem, {"number"} if _NUMBER.fullmatch(word) else set()))
    return words
