"""The models of one daemon: loaded on first use, released when idle, and done without when missing."""

import logging
import threading
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..extractors.embed import Embedder, Reranker
from ..extractors.onnx_model import Floats
from ..schema.errors import SetupError
from ..schema.settings.embedding import Embedding
from .database import Graph
from .home import Home
from .search_indexes import claim_vector_index
from .settings import load

if TYPE_CHECKING:
    from ..extractors.pipeline import Extractor

_RETRY_SECONDS = 60

log = logging.getLogger(__name__)


class Models:
    def __init__(self, home: Home, graph: Graph) -> None:
        self.settings = load(home, Embedding)
        self._home = home
        self._graph = graph
        self._embedder: Embedder | None = None
        self._reranker: Reranker | None = None
        self._extractor: Extractor | None = None
        self._claimed = False
        self._retry_at = 0.0
        self._vector_lock, self._extractor_lock = threading.Lock(), threading.Lock()
        # Why there is no search by meaning at present.
        self.vector_problem = None if self.settings.enabled else "Embedding is switched off in the settings."
        self.reranker_problem: str | None = None

    def notices(self) -> list[str]:
        notices = [self.reranker_problem] if self.reranker_problem else []
        if self._extractor and self._extractor.reduced:
            notices.append("Extraction is reduced, because the spaCy model is missing. Run `everwhen fetch`.")
        if self.vector_problem:
            notices.append(f"{self.vector_problem} Text search goes on, and vectors are filled in later.")
        return notices

    def release(self) -> None:
        self._embedder = self._reranker = self._extractor = None

    def store_changed(self) -> None:
        """The graph was replaced or reconnected, so its vectors may be another model's."""
        self._claimed, self._retry_at = False, 0.0

    def extractor(self) -> "Extractor":
        from .apply.findings import make_extractor

        with self._extractor_lock:
            if self._extractor is None:
                self._extractor = make_extractor(self._home)
            return self._extractor

    def reranker(self) -> Reranker | None:
        with self._vector_lock:
            if self.settings.reranker and self._reranker is None and not self.reranker_problem:
                try:
                    self._reranker = Reranker(self._home.cache, self.settings)
                except SetupError as error:
                    self.reranker_problem = f"{error} Recall goes on without the reranker."
            return self._reranker

    def embedder(self) -> Embedder | None:
        """None while it cannot be loaded, or while the index holds another model's vectors."""
        with self._vector_lock:
            if not self.settings.enabled or time.monotonic() < self._retry_at:
                return None
            try:
                embedder = self._embedder = self._embedder or Embedder(self._home.cache, self.settings)
                if self._graph.up and not self._claimed:
                    self._claim(embedder)
            except SetupError as error:
                self._give_up_for_now(error)
                return None
            return embedder if self._claimed else None

    def query_vector(self, text: str) -> Floats | None:
        embedder = self.embedder()
        try:
            return embedder.query(text) if embedder else None
        except SetupError as error:
            self._give_up_for_now(error)
            return None

    def passage_vectors(self, texts: Sequence[str]) -> dict[str, Floats]:
        """By text. Empty when there is no usable model."""
        distinct = list(dict.fromkeys(texts))
        embedder = self.embedder() if distinct else None
        try:
            return dict(zip(distinct, embedder.passages(distinct), strict=True)) if embedder else {}
        except SetupError as error:
            self._give_up_for_now(error)
            return {}

    def _claim(self, embedder: Embedder) -> None:
        stored = claim_vector_index(self._graph, embedder.name, embedder.dimensions)
        if stored != embedder.name:
            raise SetupError(
                f"The stored vectors are from {stored}, but the settings name {embedder.name} "
                f"({embedder.dimensions} dimensions). Run `everwhen reembed`, or set the model back."
            )
        self._claimed, self.vector_problem = True, None

    def _give_up_for_now(self, error: SetupError) -> None:
        if self.vector_problem != str(error):
            log.warning("%s", error)
        self.vector_problem, self._claimed, self._retry_at = str(error), False, time.monotonic() + _RETRY_SECONDS
