"""The trained networks: one reads a turn, and one reads two statements, or a reply with what it answers.

Each is two megabytes of adjustments to the base model. The choice of embedder changes nothing here. tests/training
makes them.
"""

from collections.abc import Sequence
from dataclasses import replace
from enum import Enum
from typing import TypeVar

import numpy as np

from ....schema.errors import SetupError
from ....schema.kinds import Role
from ...entities.lexicon import Lexicon
from ...onnx_model import Floats, open_tokenizer
from ..prose import Sentence
from .base import MODEL, base_files
from .inputs import MOST_POINTS, Tokens, exchange, pair, windows
from .sieve import may_matter
from .stages import Stages, adjustments
from .verdicts import Judged, JudgedTurn, Relation, Reply, Sense, unjudged

# The columns that the first network gives for each token, and those of the second.
SENSES, CONTINUES, REPLIES = slice(0, len(Sense)), len(Sense), slice(len(Sense) + 1, len(Sense) + 1 + len(Reply))
RELATIONS, ANSWERS = slice(0, len(Relation)), slice(len(Relation), len(Relation) + len(Reply))
_MAY_MATTER, _SURELY_PASSING, _SEEMS_TO_LAST, _CLOSING_WINDOWS = 0.1, 0.9, 0.5, 2
_IN_DOUBT, _SURE_ALONE, _SURELY_FOREIGN, _SENTENCES_IN_A_BREATH = 0.15, 0.8, 0.7, 6
_LEAST_FOR_A_POINT = 0.15

Label = TypeVar("Label", bound=Enum)


class Judge:
    """Raises `SetupError` when the base model cannot be had."""

    def __init__(self, cache: str, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        tokenizer, weights = base_files(cache)
        try:
            self._tokenizer, self._stages = open_tokenizer(tokenizer), Stages(weights)
        except Exception as error:  # The tokenizer has no error class of its own.
            weights.unlink(missing_ok=True)
            raise SetupError(f"The model {MODEL} could not be loaded ({error}). Run `everwhen fetch`.") from error
        self._turns, self._pairs, self._sieve = map(adjustments, ("turns", "pairs", "sieve"))

    def turn(self, role: Role, sentences: Sequence[Sentence]) -> JudgedTurn:
        whole = self._together(role, sentences)
        if role != Role.USER or not _is_one_breath(whole):
            return whole
        return JudgedTurn([self._at_second_look(each) for each in whole.sentences], whole.reply)

    def _at_second_look(self, judged: Judged) -> Judged:
        """Several rules in a row look pasted. One that is in doubt among them counts if it is sure by itself."""
        if not _IN_DOUBT < judged.lasts < _SURE_ALONE:
            return judged
        (alone,) = self._together(Role.USER, [judged.sentence]).sentences
        return replace(judged, senses=alone.senses) if alone.lasts >= _SURE_ALONE else judged

    def closely(self, said: JudgedTurn) -> JudgedTurn:
        """An agent's turn with whatever a reply may answer read in its surroundings: its points, and its end."""
        every = list(windows(self._tokenizer, Role.ASSISTANT, said.written))
        for window in every:
            judged = [said.sentences[place] for place, _, _ in window.spans]
            if all(each.senses for each in judged):
                continue
            if any(each.lasts + each.proposes > _LEAST_FOR_A_POINT for each in judged):
                said = _with(said, window, self._read(window))
            elif window in every[-_CLOSING_WINDOWS:]:
                said = _with(said, window, self._read_unless_passing(window))
        return said

    def _together(self, role: Role, sentences: Sequence[Sentence]) -> JudgedTurn:
        turn = unjudged(sentences)
        for number, window in enumerate(windows(self._tokenizer, role, sentences)):
            if role == Role.ASSISTANT or (role == Role.USER and number):
                turn = self._sifted(turn, window)
                continue
            turn = _with(turn, window, scores := self._read(window))
            if number == 0:
                turn = replace(turn, reply=_likelihoods(Reply, scores[: window.spans[0][2], REPLIES].mean(axis=0)))
        return turn

    def _sifted(self, turn: JudgedTurn, window: Tokens) -> JudgedTurn:
        """Only what the sieve lets through is read. If any of that seems to last, its surroundings get their say."""
        few = window.only(self._may_matter)
        turn = _with(turn, few, self._read_unless_passing(few)) if few.spans else turn
        if few is not window and any(turn.sentences[place].lasts > _SEEMS_TO_LAST for place, _, _ in few.spans):
            return _with(turn, window, self._read(window))
        return turn

    def _read(self, window: Tokens) -> Floats:
        *_, scores = self._stages.scores(self._turns, window)
        return scores

    def _read_unless_passing(self, window: Tokens) -> Floats | None:
        stages = self._stages.scores(self._turns, window)
        return None if _is_passing(window, next(stages)) else next(stages)

    def _may_matter(self, ids: Sequence[int]) -> bool:
        return may_matter(self._sieve, self._stages.words(ids)) > _MAY_MATTER

    def relation(self, earlier: str, later: str) -> dict[Relation, float]:
        *_, scores = self._stages.scores(self._pairs, pair(self._tokenizer, self._lexicon, earlier, later))
        return _likelihoods(Relation, scores[:, RELATIONS].mean(axis=0))

    def reply(self, said: JudgedTurn, reply: JudgedTurn) -> dict[Reply, float]:
        """A yes must hold by itself and after what was `said`: "there it is" takes no proposal."""
        best = sorted(said.sentences, key=lambda each: each.lasts + each.proposes)[-MOST_POINTS:]
        points = [each.sentence for each in best if each.lasts + each.proposes > _LEAST_FOR_A_POINT]
        tokens = exchange(self._tokenizer, said.written, sorted(points, key=lambda each: each.start), reply.written)
        *_, scores = self._stages.scores(self._pairs, tokens)
        in_context = _likelihoods(Reply, scores[tokens.spans[0][1] :, ANSWERS].mean(axis=0))
        accepts = (in_context[Reply.ACCEPTS] + reply.reply[Reply.ACCEPTS]) / 2
        refuses = min(reply.reply[Reply.REFUSES], 1 - accepts)
        return {Reply.NEITHER: 1 - accepts - refuses, Reply.ACCEPTS: accepts, Reply.REFUSES: refuses}


def _with(turn: JudgedTurn, window: Tokens, scores: Floats | None) -> JudgedTurn:
    if scores is None:
        return turn
    judged = list(turn.sentences)
    for place, first, last in window.spans:
        mean = scores[first:last].mean(axis=0)
        continues = float(1 / (1 + np.exp(-mean[CONTINUES])))
        judged[place] = Judged(judged[place].sentence, _likelihoods(Sense, mean[SENSES]), continues)
    return replace(turn, sentences=judged)


def _is_one_breath(turn: JudgedTurn) -> bool:
    is_one_line = len({each.sentence.line for each in turn.sentences}) == 1
    is_own = all(each.senses.get(Sense.FOREIGN, 0) < _SURELY_FOREIGN for each in turn.sentences)
    return is_one_line and is_own and 1 < len(turn.sentences) <= _SENTENCES_IN_A_BREATH


def _is_passing(window: Tokens, scores: Floats) -> bool:
    means = (scores[first:last, SENSES].mean(axis=0) for _, first, last in window.spans)
    return all(_likelihoods(Sense, each)[Sense.PASSING] > _SURELY_PASSING for each in means)


def _likelihoods(labels: type[Label], scores: Floats) -> dict[Label, float]:
    weights = np.exp(scores - scores.max())
    return dict(zip(labels, (weights / weights.sum()).tolist(), strict=True))
