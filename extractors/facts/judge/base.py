"""The pretrained model that the judge adjusts, cut down once to less than half of its download."""

import json
import shutil
from pathlib import Path

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from ....schema.errors import SetupError
from ...onnx_model import Floats, model_files
from .inputs import MOST_TOKENS

MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
LAYERS, WIDTH, HEADS, EPSILON = 12, 768, 12, 1e-7
WORDS, DISTANCES = "embeddings.word_embeddings.weight", "distances"
# The vocabulary is in order of use. All of it would take 150 MB more of memory, and a rare word can be spelt in parts.
_COMMON_PIECES = 50_000
_PREFIX, _NO_DISTANCE = "deberta.", 256


def base_files(cache: str) -> tuple[Path, Path]:
    """The tokenizer and the weights. Each row of a matrix is in bytes, and has its scale in `NAME.scale`."""
    folder = Path(cache, "models", "judge-2")
    tokenizer, weights = folder / "tokenizer.json", folder / "weights.safetensors"
    if not (tokenizer.is_file() and weights.is_file()):
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.with_suffix(".lock")):
                if not (tokenizer.is_file() and weights.is_file()):
                    _make(tokenizer, weights, *model_files(cache, MODEL, "model.safetensors"))
        except (OSError, ValueError, SafetensorError) as error:
            raise SetupError(f"The model {MODEL} could not be prepared in {folder.parent} ({error}).") from error
    return tokenizer, weights


def _make(tokenizer: Path, weights: Path, whole_tokenizer: Path, whole_weights: Path) -> None:
    described = json.loads(whole_tokenizer.read_bytes())
    pieces = described["model"]["vocab"]
    kept = [number for number, (piece, _) in enumerate(pieces) if number < _COMMON_PIECES or len(piece) == 1]
    described["model"]["vocab"] = [pieces[number] for number in kept]
    # One of these lies beyond the pieces that are kept.
    described["added_tokens"] = []
    whole = {name.removeprefix(_PREFIX): each for name, each in load_file(whole_weights).items()}
    whole[WORDS] = whole[WORDS][kept]
    whole = {name: each.astype(np.float32) for name, each in whole.items()}
    tensors: dict[str, NDArray[np.generic]] = {DISTANCES: _distances(whole)}
    for name, tensor in whole.items():
        if name.startswith(("encoder.layer.", "embeddings.")) and name.endswith(("weight", "bias")):
            tensors |= _in_bytes(name, tensor)
    made = whole_weights.with_name("made")
    made.write_text(json.dumps(described), encoding="utf-8")
    made.replace(tokenizer)
    save_file(tensors, made)
    made.replace(weights)
    shutil.rmtree(whole_weights.parent)


def _distances(whole: dict[str, Floats]) -> Floats:
    """What each distance between two tokens is to attention: by layer, as query and as key, and by head."""
    rows = whole["encoder.rel_embeddings.weight"][_NO_DISTANCE - MOST_TOKENS : _NO_DISTANCE + MOST_TOKENS + 1]
    rows = (rows - rows.mean(axis=1, keepdims=True)) / np.sqrt(rows.var(axis=1, keepdims=True) + EPSILON)
    rows = rows * whole["encoder.LayerNorm.weight"] + whole["encoder.LayerNorm.bias"]
    projected = [
        whole[f"{name}.weight"] @ ordered.T + whole[f"{name}.bias"][:, None]
        for layer in range(LAYERS)
        for part, ordered in (("query", rows), ("key", rows[::-1]))
        for name in [f"encoder.layer.{layer}.attention.self.{part}_proj"]
    ]
    return np.array(projected, dtype=np.float32).reshape(LAYERS, 2, HEADS, WIDTH // HEADS, len(rows))


def _in_bytes(name: str, tensor: Floats) -> dict[str, NDArray[np.generic]]:
    if tensor.ndim == 1:
        return {name: tensor}
    scale = np.abs(tensor).max(axis=1) / np.float32(127)
    return {name: np.rint(tensor / scale[:, None]).astype(np.int8), f"{name}.scale": scale}
