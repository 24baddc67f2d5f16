"""The models of one daemon: loaded on first use, released when idle, and done without when missing."""

import logging
import os
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from ...extractors.embed import Embedder, Reranker, fetch_model, model_name
from ...extractors.onnx_model import Floats
from ...schema.errors import EverwhenError, GraphUnavailable, SetupError
from ...schema.settings import Embedding, Extraction
from ..home import Home
from ..priority import BackgroundThreads, in_background
from ..settings import load, zone_of
from .database import Graph
from .search_indexes import claim_vector_index, clear_vectors

if TYPE_CHECKING:
    from ...extractors.pipeline import Extractor

_RETRY_SECONDS = 60
# How long after loading began a query still waits for it: while that needs the network, and while it reads the cache.
_QUERY_WAITS_FOR_NETWORK_SECONDS = 1
_QUERY_WAITS_SECONDS = 20
_WRITE_WAITS_SECONDS = 60
_MOST_BULK_THREADS = 4
_ITEMS_AT_A_TIME = 4

Item = TypeVar("Item")
Result = TypeVar("Result")

log = logging.getLogger(__name__)


class Models:
    def __init__(self, home: Home, graph: Graph) -> None:
        self.settings = load(home, Embedding)
        self.name = model_name(self.settings)
        self._home = home
        self._graph = graph
        self._embedder: Embedder | None = None
        self._reranker: Reranker | None = None
        self._extractor: Extractor | None = None
        self._claimed = False
        self._retry_at = 0.0
        self._loader: threading.Thread | None = None
        self._loading_since = 0.0
        self._on_network = self._reembedding = False
        self._loader_lock, self._reranker_lock, self._extractor_lock = (threading.Lock() for _ in range(3))
        self._bulk_threads = BackgroundThreads(min(os.cpu_count() or 1, _MOST_BULK_THREADS), "embed-bulk")
        # Why there is no search by meaning at present.
        self.vector_problem = None if self.settings.enabled else "Embedding is switched off in the settings."
        self.reranker_problem: str | None = None

    def notices(self) -> list[str]:
        notices = [self.reranker_problem] if self.reranker_problem else []
        if self.extraction_reduced:
            notices.append("Extraction is reduced, because a model is missing. Run `everwhen fetch`.")
        if self.vector_problem:
            notices.append(f"{self.vector_problem} Text search goes on, and vectors are filled in later.")
        return notices

    @property
    def reads_any_language(self) -> bool:
        """The default embedder is trained on English. Whoever chose another is taken to know better."""
        return self.settings.model != Embedding().model

    @property
    def extraction_reduced(self) -> bool:
        return bool(self._extractor and self._extractor.reduced)

    @property
    def has_extracted(self) -> bool:
        return self._extractor is not None

    @property
    def loading(self) -> bool:
        return self._loader is not None and self._loader.is_alive()

    def release(self) -> None:
        self._embedder = self._reranker = self._extractor = None

    def store_changed(self) -> None:
        """The graph was replaced or reconnected, so its vectors may be another model's."""
        self._claimed, self._retry_at = False, 0.0

    def extractor(self) -> "Extractor":
        from ...extractors.pipeline import Extractor

        with self._extractor_lock:
            if self._extractor is None:
                self._extractor = Extractor(self._home.cache, load(self._home, Extraction), zone_of(self._home))
            return self._extractor

    def reranker(self) -> Reranker | None:
        """None for whoever comes while another request is loading it."""
        wanted = self.settings.reranker and self._reranker is None and not self.reranker_problem
        if wanted and self._reranker_lock.acquire(blocking=False):
            try:
                self._reranker = self._reranker or Reranker(self._home.cache, self.settings)
            except SetupError as error:
                self.reranker_problem = f"{error} Recall goes on without the reranker."
            finally:
                self._reranker_lock.release()
        return self._reranker

    def embedder(self, patience_seconds: float = _WRITE_WAITS_SECONDS) -> Embedder | None:
        """None while it cannot be loaded or is slow to, or while the index holds another model's vectors."""
        if not (self._claimed and self._embedder):
            # A load that began while the graph was down ends without a claim, so it may take a second.
            for _ in range(2):
                self._wait_for(self.begin_loading(), patience_seconds)
        return self._embedder if self._claimed else None

    def begin_loading(self) -> threading.Thread | None:
        with self._loader_lock:
            done = self._embedder and (self._claimed or self._reembedding or not self._graph.up)
            if self.settings.enabled and not done and not self.loading and time.monotonic() >= self._retry_at:
                self._loading_since = time.monotonic()
                self._loader = threading.Thread(target=self._load, name="load-models", daemon=True)
                self._loader.start()
            return self._loader

    def query_vector(self, text: str) -> Floats | None:
        embedder = self.embedder(_QUERY_WAITS_FOR_NETWORK_SECONDS if self._on_network else _QUERY_WAITS_SECONDS)
        try:
            return embedder.query(text) if embedder else None
        except SetupError as error:
            self._give_up_for_now(error)
            return None

    def passage_vectors(self, texts: Sequence[str], in_bulk: bool = False) -> dict[str, Floats]:
        """By text. Empty when there is no usable model."""
        distinct = list(dict.fromkeys(texts))
        if not distinct or (embedder := self.embedder()) is None:
            return {}
        try:
            if (in_bulk or in_background()) and not self.settings.url:
                vectors = self.on_free_cores(lambda texts: [embedder.passages([text])[0] for text in texts], distinct)
            else:
                vectors = embedder.passages(distinct)
        except SetupError as error:
            self._give_up_for_now(error)
            return {}
        return dict(zip(distinct, vectors, strict=True))

    def on_free_cores(self, work: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item]) -> list[Result]:
        """Gives the `work` a few items at a time, at low priority."""
        parts = [items[start : start + _ITEMS_AT_A_TIME] for start in range(0, len(items), _ITEMS_AT_A_TIME)]
        return [result for results in self._bulk_threads.pool().map(work, parts) for result in results]

    def reembed(self) -> None:
        """Drop every stored vector in favour of this model's. Nothing is dropped unless the model works."""
        if not self.settings.enabled:
            raise SetupError("Embedding is switched off. Set [embedding] enabled = true first.")
        self._graph.require_up()
        embedder = self._embedder = self._embedder or Embedder(self._home.cache, self.settings)
        self._reembedding = True
        try:
            self._wait_for(self._loader, _WRITE_WAITS_SECONDS)
            self.store_changed()
            clear_vectors(self._graph, embedder.name, len(embedder.query("dimensions")))
            self._claim(embedder)
        finally:
            self._reembedding = False

    def _wait_for(self, loader: threading.Thread | None, patience_seconds: float) -> None:
        if loader:
            loader.join(max(self._loading_since + patience_seconds - time.monotonic(), 0))

    def _load(self) -> None:
        try:
            if (embedder := self._embedder) is None:
                self._on_network = True
                fetch_model(self._home.cache, replace(self.settings, reranker=""))
                self._on_network = bool(self.settings.url)
                embedder = self._embedder = Embedder(self._home.cache, self.settings)
            if self._graph.up:
                self._claim(embedder)
        except GraphUnavailable:
            pass
        except EverwhenError as error:
            self._give_up_for_now(error)
        finally:
            self._on_network = False

    def _claim(self, embedder: Embedder) -> None:
        claim_vector_index(self._graph, embedder.name, embedder.dimensions)
        self._claimed, self.vector_problem = True, None

    def _give_up_for_now(self, error: EverwhenError) -> None:
        if self.vector_problem != str(error):
            log.warning("%s", error)
        self.vector_problem, self._claimed, self._retry_at = str(error), False, time.monotonic() + _RETRY_SECONDS
