"""A query's vector, worked out beside the reads that do not need it."""

from concurrent.futures import ThreadPoolExecutor

from ...extractors.onnx_model import Floats
from ..store.models import Models

# They mostly wait, for the model or for Neo4j.
SIDE_THREADS = ThreadPoolExecutor(32, "recall")


class Meaning:
    """Begins at once with the text as it was asked, which is the query's unless that names an author."""

    def __init__(self, models: Models, asked: str) -> None:
        self._models, self._asked = models, asked
        self._vector = SIDE_THREADS.submit(models.query_vector, asked)

    def of(self, text: str) -> Floats | None:
        return self._vector.result() if text == self._asked else self._models.query_vector(text)
