"""The two trained networks: one reads a turn, and one compares two statements.

Each is a few megabytes of adjustments to the base model. The choice of embedder changes nothing here. tests/training
makes them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import Enum
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from ....schema.errors import SetupError
from ....schema.kinds import Role
from ...entities.lexicon import Lexicon
from ...onnx_model import Floats, open_session, open_tokenizer
from ..prose import Sentence
from .base import DISTANCES, LAYERS, MODEL, WORDS, base_files
from .inputs import MOST_TOKENS, Tokens, pair, windows
from .verdicts import Judged, JudgedTurn, Relation, Reply, Sense, unjudged

# The columns that the first network gives for each token.
SENSES, CONTINUES, REPLIES = slice(0, len(Sense)), len(Sense), slice(len(Sense) + 1, len(Sense) + 1 + len(Reply))
# Most of what agents say has nothing in it, and a glance through the first layers is enough to see that.
STAGES = {"turns": (range(4), range(4, LAYERS)), "pairs": (range(LAYERS),)}
_SURELY_PASSING = 0.95
_IN_DOUBT, _SURE_ALONE, _SURELY_FOREIGN, _SENTENCES_IN_A_BREATH = 0.15, 0.9, 0.7, 6

Label = TypeVar("Label", bound=Enum)


def file_name(network: str, stage: range) -> str:
    return f"{network}-{stage.stop}.onnx"


class Judge:
    """Raises `SetupError` when the base model cannot be had."""

    def __init__(self, cache: str, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        tokenizer, weights = base_files(cache)
        try:
            self._tokenizer, base = open_tokenizer(tokenizer), load_file(weights)
        except Exception as error:  # The tokenizer has no error class of its own.
            weights.unlink(missing_ok=True)
            raise SetupError(f"The model {MODEL} could not be loaded ({error}). Run `everwhen fetch`.") from error
        self._words, self._scales, self._distances = (base.pop(each) for each in (WORDS, f"{WORDS}.scale", DISTANCES))
        self._glance, self._turns, self._pairs = (
            open_session(Path(__file__).with_name(file_name(name, stage)).read_bytes(), 1, _matrices(base, stage))
            for name, stages in STAGES.items()
            for stage in stages
        )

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

    def _together(self, role: Role, sentences: Sequence[Sentence]) -> JudgedTurn:
        blank = unjudged(sentences)
        judged, reply = blank.sentences, blank.reply
        for number, window in enumerate(windows(self._tokenizer, role, sentences)):
            feed = self._feed(window)
            feed["words"], scores = self._glance.run(None, feed)
            if role == Role.ASSISTANT and _is_passing(window, scores):
                continue
            _, scores = self._turns.run(None, feed)
            if number == 0:
                reply = _likelihoods(Reply, scores[: window.spans[0][2], REPLIES].mean(axis=0))
            for place, first, last in window.spans:
                mean = scores[first:last].mean(axis=0)
                continues = float(1 / (1 + np.exp(-mean[CONTINUES])))
                judged[place] = Judged(sentences[place], _likelihoods(Sense, mean[SENSES]), continues)
        return JudgedTurn(judged, reply)

    def relation(self, earlier: str, later: str) -> dict[Relation, float]:
        _, scores = self._pairs.run(None, self._feed(pair(self._tokenizer, self._lexicon, earlier, later)))
        return _likelihoods(Relation, scores.mean(axis=0))

    def _feed(self, tokens: Tokens) -> dict[str, object]:
        ids, length = tokens.ids, len(tokens.ids)
        return {
            "words": self._words[ids] * self._scales[ids, None],
            "marks": np.array(tokens.marks, dtype=np.int64),
            "distances": self._distances[..., MOST_TOKENS - length : MOST_TOKENS + length + 1].copy(),
        }


def _matrices(base: Mapping[str, NDArray[Any]], stage: range) -> dict[str, NDArray[Any]]:
    prefixes = tuple(f"encoder.layer.{number}." for number in stage)
    names = (name for name, each in base.items() if name.startswith(prefixes) and each.ndim == 2)
    return {part: base[part].T.copy() for name in names for part in (name, f"{name}.scale")}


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
