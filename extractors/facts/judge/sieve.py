"""A tiny network that spares the judge the sentences with plainly nothing in them, at a thousandth of its cost."""

import numpy as np

from ...onnx_model import Floats
from .stages import Adjustments


def may_matter(sieve: Adjustments, words: Floats) -> float:
    """How likely a sentence is to last or to propose something, by each of its words with their neighbours."""

    def dense(name: str, x: Floats) -> Floats:
        return x @ sieve[f"{name}.weight"].T + sieve[f"{name}.bias"]

    x = dense("narrow", words / np.sqrt(np.square(words).mean(axis=1, keepdims=True)))
    for name in ("near", "far"):
        padded = np.pad(x, ((1, 1), (0, 0)))
        x = np.maximum(dense(name, np.hstack((padded[:-2], x, padded[2:]))), 0)
    (score,) = dense("head", np.concatenate((x.mean(axis=0), x.max(axis=0))))
    return float(1 + np.tanh(score / 2)) / 2
