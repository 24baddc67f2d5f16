"""Text into unit vectors, with a local ONNX model or an OpenAI-compatible endpoint."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from ..schema.errors import SetupError
from ..schema.settings import Embedding
from .loopback import http_client
from .onnx_model import Floats, OnnxModel, model_files
from .redact import redact

_ENDPOINT_BATCH = 64
_ENDPOINT_SECONDS = 30
_MOST_THREADS = 4
_MOST_DIMENSIONS = 4_096
# No tokenizer makes a token of more characters than this in ordinary text, so the rest would be cut anyway.
_CHARS_PER_TOKEN = 12


def model_name(settings: Embedding) -> str:
    """Vectors are comparable only when this is equal."""
    return settings.model if settings.url else f"{settings.model}:{settings.file}"


def fetch_model(cache: str, settings: Embedding) -> None:
    if settings.enabled and not settings.url:
        model_files(cache, settings.model, settings.file)
    if settings.reranker:
        model_files(cache, settings.reranker, settings.reranker_file)


class Embedder:
    """Raises `SetupError` when the model cannot be loaded or the endpoint does not answer."""

    def __init__(self, cache: str, settings: Embedding) -> None:
        if settings.pooling not in ("mean", "cls"):
            raise SetupError(f'embedding.pooling is {settings.pooling!r}; it must be "mean" or "cls".')
        self.name = model_name(settings)
        self._settings = settings
        self._model = None if settings.url else OnnxModel(cache, settings.model, settings.file, settings.max_tokens, 1)
        self._pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS), "embed")
        self.dimensions = len(self.query("dimensions"))
        if self.dimensions > _MOST_DIMENSIONS:
            raise SetupError(
                f"The embedding model {self.name} gives {self.dimensions:,} dimensions, and Neo4j's vector index takes "
                f"at most {_MOST_DIMENSIONS:,}. Choose another model."
            )

    def query(self, text: str) -> Floats:
        return self._embed([self._settings.query_prefix + text])[0]

    def passages(self, texts: Sequence[str]) -> list[Floats]:
        return self._embed([self._settings.passage_prefix + text for text in texts])

    def _embed(self, texts: Sequence[str]) -> list[Floats]:
        texts = [text[: self._settings.max_tokens * _CHARS_PER_TOKEN] for text in texts]
        if self._model is None:
            batches = (texts[start : start + _ENDPOINT_BATCH] for start in range(0, len(texts), _ENDPOINT_BATCH))
            vectors = [vector for batch in batches for vector in self._ask_endpoint(batch)]
        else:
            vectors = list((self._pool.map if len(texts) > 1 else map)(self._run_model, texts))
        lengths = [float(np.linalg.norm(vector)) for vector in vectors]
        if not all(0 < length < float("inf") for length in lengths):
            raise SetupError(f"The embedding model {self.name} gave an empty or infinite vector.")
        return [vector / np.float32(length) for vector, length in zip(vectors, lengths, strict=True)]

    def _run_model(self, text: str) -> Floats:
        assert self._model is not None
        output = self._model.run(text)
        if output.ndim == 1:
            return output
        pooled: Floats = output[0] if self._settings.pooling == "cls" else output.mean(axis=0)
        return pooled

    def _ask_endpoint(self, texts: Sequence[str]) -> list[Floats]:
        import httpx

        from .llm.endpoint import complaint_in
        from .llm.model import explained

        settings = self._settings
        try:
            with http_client(settings.url) as client:
                response = client.post(
                    settings.url.rstrip("/") + "/embeddings",
                    json={"model": settings.model, "input": [redact(text) for text in texts]},
                    headers={"Authorization": f"Bearer {settings.api_key}"} if settings.api_key else {},
                    timeout=_ENDPOINT_SECONDS,
                )
            if response.is_error:
                problem = f"The embedding endpoint {settings.url} answered with status {response.status_code}"
                raise SetupError(explained(problem, complaint_in(response.content, settings.api_key)) + ".")
            # Gemini leaves out an index of 0, and some servers give none at all.
            data = response.json()["data"]
            is_numbered = any("index" in item for item in data)
            by_index = {item.get("index", 0 if is_numbered else n): item["embedding"] for n, item in enumerate(data)}
            return list(np.array([by_index[index] for index in range(len(texts))], dtype=np.float32))
        except (httpx.HTTPError, httpx.InvalidURL, AttributeError, KeyError, TypeError, ValueError) as error:
            raise SetupError(f"The embedding endpoint {settings.url} gave no usable answer ({error!r}).") from error


class Reranker:
    def __init__(self, cache: str, settings: Embedding) -> None:
        self._model = OnnxModel(cache, settings.reranker, settings.reranker_file, settings.max_tokens)

    def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        """Higher is more relevant; the scale is the model's own."""
        return [float(self._model.run(query, text).flat[-1]) for text in texts]
