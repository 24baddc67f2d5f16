from dataclasses import dataclass
from datetime import tzinfo

from ..home import Home
from ..outbox.store import Outbox
from .database import Graph
from .fallback_file import Fallback
from .models import Models


@dataclass(frozen=True)
class Backend:
    """Everything that reading and writing one store needs."""

    home: Home
    graph: Graph
    outbox: Outbox
    models: Models
    fallback: Fallback
    zone: tzinfo | None
