"""Running the base model with a network's adjustments. All networks share one copy of it."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from ...onnx_model import Floats, open_session
from .base import DISTANCES, LAYERS, WORDS
from .inputs import MOST_TOKENS, Tokens

# Most texts have nothing in them, and the first layers are enough to see that.
STAGES = (range(4), range(4, LAYERS))

Adjustments = Mapping[str, Floats]


def stage_file(stage: range) -> str:
    return f"layers-{stage.stop}.onnx"


def adjustments_file(network: str) -> str:
    return f"{network}.safetensors"


def adjustments(network: str) -> Adjustments:
    stored = load_file(Path(__file__).with_name(adjustments_file(network)))
    names = (name for name in stored if not name.endswith(".scale"))
    return {name: stored[name].astype(np.float32) * stored.get(f"{name}.scale", 1) for name in names}


class Stages:
    def __init__(self, weights: Path) -> None:
        base = load_file(weights)
        self._words, self._scales, self._distances = (base.pop(each) for each in (WORDS, f"{WORDS}.scale", DISTANCES))
        self._sessions = [
            open_session(Path(__file__).with_name(stage_file(stage)).read_bytes(), 1, _matrices(base, stage))
            for stage in STAGES
        ]
        self._inputs = [[each.name for each in session.get_inputs()] for session in self._sessions]

    def words(self, ids: Sequence[int]) -> Floats:
        vectors: Floats = self._words[ids] * self._scales[ids, None]
        return vectors

    def scores(self, network: Adjustments, tokens: Tokens) -> Iterator[Floats]:
        """Each token's, after each stage. A stage runs only once its scores are asked for."""
        words, kinds = self.words(tokens.ids), np.array(tokens.marks, dtype=np.int64)
        near = slice(MOST_TOKENS - len(kinds), MOST_TOKENS + len(kinds) + 1)
        for stage, session, inputs in zip(STAGES, self._sessions, self._inputs, strict=True):
            distances = np.concatenate(self._distances[stage.start : stage.stop, ..., near])
            given = {**network, "words": words, "kinds": kinds, "distances": distances}
            words, scores = session.run(None, {name: given[name] for name in inputs})
            yield scores


def _matrices(base: dict[str, NDArray[Any]], stage: range) -> dict[str, NDArray[Any]]:
    """They are taken out of the `base`, so that no more than one stage is held twice."""
    prefixes = tuple(f"encoder.layer.{number}." for number in stage)
    names = [name for name, each in base.items() if name.startswith(prefixes) and each.ndim == 2]
    return {part: base.pop(part).T.copy() for name in names for part in (name, f"{name}.scale")}
