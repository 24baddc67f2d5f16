"""The two trained networks: one reads a turn, and one compares two statements.

Each is a small file of adjustments to MiniLM, and reads that model's weights from their place in its file. That is
the default embedder's file too, but the choice of embedder changes nothing here. tests/training makes them.
"""

import hashlib
from collections.abc import Sequence
from enum import Enum
from pathlib import Path
from typing import TypeVar

import numpy as np

from ....schema.errors import SetupError
from ....schema.kinds import Role
from ...entities.lexicon import Lexicon
from ...onnx_model import Floats, model_files, open_session, open_tokenizer
from ..prose import Sentence
from .inputs import Tokens, pair, windows
from .verdicts import Judged, JudgedTurn, Relation, Reply, Sense, unjudged

BASE_MODEL, BASE_FILE = "Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx"
_BASE_SHA256 = "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"
# The columns that the first network gives for each token.
SENSES, CONTINUES, REPLIES = slice(0, len(Sense)), len(Sense), slice(len(Sense) + 1, len(Sense) + 1 + len(Reply))

Label = TypeVar("Label", bound=Enum)


def base_files(cache: str) -> tuple[Path, Path]:
    return model_files(cache, BASE_MODEL, BASE_FILE)


class Judge:
    """Raises `SetupError` when the base model cannot be had."""

    def __init__(self, cache: str, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        tokenizer, weights = base_files(cache)
        with weights.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != _BASE_SHA256:
                raise SetupError(f"The file {weights} is damaged. Delete it, and run `everwhen fetch`.")
        self._tokenizer = open_tokenizer(tokenizer)
        self._turns, self._pairs = (
            open_session(Path(__file__).with_name(name).read_bytes(), 1, weights.parent)
            for name in ("turns.onnx", "pairs.onnx")
        )

    def turn(self, role: Role, sentences: Sequence[Sentence]) -> JudgedTurn:
        blank = unjudged(sentences)
        judged, reply = blank.sentences, blank.reply
        for number, window in enumerate(windows(self._tokenizer, role, sentences)):
            scores = self._turns.run(None, _feed(window))[0]
            if number == 0:
                reply = _likelihoods(Reply, scores[: window.spans[0][2], REPLIES].mean(axis=0))
            for place, first, last in window.spans:
                mean = scores[first:last].mean(axis=0)
                continues = float(1 / (1 + np.exp(-mean[CONTINUES])))
                judged[place] = Judged(sentences[place], _likelihoods(Sense, mean[SENSES]), continues)
        return JudgedTurn(judged, reply)

    def relation(self, earlier: str, later: str) -> dict[Relation, float]:
        scores = self._pairs.run(None, _feed(pair(self._tokenizer, self._lexicon, earlier, later)))[0]
        return _likelihoods(Relation, scores.mean(axis=0))


def _feed(tokens: Tokens) -> dict[str, object]:
    return {"ids": np.array(tokens.ids, dtype=np.int64), "marks": np.array(tokens.marks, dtype=np.int64)}


def _likelihoods(labels: type[Label], scores: Floats) -> dict[Label, float]:
    weights = np.exp(scores - scores.max())
    return dict(zip(labels, (weights / weights.sum()).tolist(), strict=True))
