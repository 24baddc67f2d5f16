"""Fetching and running a transformer that was exported to ONNX."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..schema.errors import SetupError
from .loopback import no_proxy_for_loopback

if TYPE_CHECKING:
    from tokenizers import Tokenizer

Floats = NDArray[np.float32]
# A repository's owner can change its files. The stored vectors and the extractor's networks fit only these.
_REVISIONS = {
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli": "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
}


def model_files(cache: str, model: str, file: str) -> tuple[Path, Path]:
    """The tokenizer and the weights. Only what the cache lacks is downloaded."""
    folder = Path(model).expanduser()
    if not folder.is_dir():
        folder = Path(cache, "models", model.replace("/", "--"))
        for name in ("tokenizer.json", file):
            if not (folder / name).is_file():
                _download(model, name, folder)
    return folder / "tokenizer.json", folder / file


def _download(model: str, name: str, folder: Path) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import constants, hf_hub_download

    repository, _, revision = model.partition("@")
    try:
        with no_proxy_for_loopback(constants.ENDPOINT):
            hf_hub_download(repository, name, revision=revision or _REVISIONS.get(repository), local_dir=folder)
    except Exception as error:  # The hub's client raises the errors of its HTTP library as well as its own.
        raise SetupError(
            f"The model {model} is not in the cache and {name} could not be downloaded ({type(error).__name__}). "
            "Run `everwhen fetch` with a network."
        ) from error


def open_tokenizer(path: Path) -> "Tokenizer":
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def open_session(model: str | bytes, threads: int, weights: Mapping[str, NDArray[Any]] | None = None) -> Any:
    """`weights` are those that the model only names. They are copied."""
    # Its own switch comes too late: on import it makes a device id and starts an uploader.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Spinning threads take the cores that Neo4j needs.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    given = {name: onnxruntime.OrtValue.ortvalue_from_numpy(each) for name, each in (weights or {}).items()}
    if given:
        options.add_external_initializers(list(given), list(given.values()))
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


class OnnxModel:
    def __init__(self, cache: str, model: str, file: str, max_tokens: int, threads: int = 0) -> None:
        tokenizer, weights = model_files(cache, model, file)
        try:
            self._tokenizer, self._session = open_tokenizer(tokenizer), open_session(str(weights), threads)
        except Exception as error:  # Neither library has an error class of its own.
            if tokenizer.is_relative_to(Path(cache, "models")):
                tokenizer.unlink(missing_ok=True)
                weights.unlink(missing_ok=True)
            raise SetupError(f"The model {model} could not be loaded ({error}). Run `everwhen fetch`.") from error
        self._tokenizer.enable_truncation(max_tokens)
        self._inputs = [expected.name for expected in self._session.get_inputs()]

    def run(self, text: str, pair: str | None = None) -> Floats:
        """The model's first output for one text, or for one pair of texts.

        A quantised model scales each batch as a whole, so batching would make a vector depend on its neighbours.
        """
        encoding = self._tokenizer.encode(text, pair)
        given = {
            "input_ids": encoding.ids,
            "attention_mask": encoding.attention_mask,
            "token_type_ids": encoding.type_ids,
        }
        feed = {name: np.array([given[name]], dtype=np.int64) for name in self._inputs}
        output: Floats = self._session.run(None, feed)[0][0]
        return output
