from dataclasses import dataclass

from .database import Graph
from .fallback.store import Fallback
from .home import Home
from .models import Models
from .outbox.store import Outbox


@dataclass(frozen=True)
class Backend:
    """Everything that reading and writing one store needs."""

    home: Home
    graph: Graph
    outbox: Outbox
    models: Models
    fallback: Fallback
