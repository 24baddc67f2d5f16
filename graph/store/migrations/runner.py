"""Numbered migrations of the graph. `Store.version` counts those that have run; a released one never changes."""

from collections.abc import Callable

from ....schema.errors import GraphUnavailable, SetupError, StoreTooNew
from ....schema.times import OPEN
from ..database import Graph
from ..dialect import TEXT_INDEX
from ..pulse import LOCK_CLOCK, read_store
from ..search_indexes import CREATE_TEXT_INDEX, stored_indexes
from .declared import declared_statements

_INDEX_WAIT_SECONDS = 600


def install_indexes(graph: Graph) -> None:
    """Create whichever declared indexes and constraints are missing."""
    present = stored_indexes(graph)
    missing = [
        statement
        for name, statement in [*declared_statements(), (TEXT_INDEX, CREATE_TEXT_INDEX)]
        if name not in present
    ]
    if missing:
        with graph.write() as transaction:
            for statement in missing:
                transaction.run(statement)
        graph.administer("CALL db.awaitIndexes($seconds)", seconds=_INDEX_WAIT_SECONDS)


def m001_first_format(graph: Graph) -> None:
    install_indexes(graph)
    graph.administer("MERGE (clock:Clock {id: 'clock'}) ON CREATE SET clock.at = 0")


def m002_exchanges(graph: Graph) -> None:
    """The applier cuts the stored sessions into exchanges whenever it is idle."""
    install_indexes(graph)
    graph.administer("MATCH (p:Project) SET p.placing_from = $start", start=-OPEN)


def m003_judged_facts(graph: Graph) -> None:
    """The daemon has the stored observations read again, now that a model judges what lasts."""
    graph.administer("MATCH (p:Project) SET p.unread_from = $start", start=-OPEN)


def m004_judged_again(graph: Graph) -> None:
    """The first judge kept many of an agent's remarks, and missed many plain statements."""
    m003_judged_facts(graph)


def m005_judged_by_a_deeper_model(graph: Graph) -> None:
    """The second judge missed many changes that were put in other words."""
    m003_judged_facts(graph)


def m006_replies_judged_in_context(graph: Graph) -> None:
    """The third judge read a reply without what it answered."""
    m003_judged_facts(graph)


MIGRATIONS: tuple[Callable[[Graph], None], ...] = (
    m001_first_format,
    m002_exchanges,
    m003_judged_facts,
    m004_judged_again,
    m005_judged_by_a_deeper_model,
    m006_replies_judged_in_context,
)


def current_format() -> int:
    return len(MIGRATIONS)


class MigrationNeeded(SetupError):
    code = "MIGRATION_NEEDED"

    def __init__(self, message: str, stored_format: int = 0) -> None:
        super().__init__(message)
        self.stored_format = stored_format


def stored_version(graph: Graph) -> int:
    """Raises `StoreTooNew`, also while a newer everwhen is still migrating it."""
    store = read_store(graph)
    if store.get("format", 0) > current_format():
        raise StoreTooNew(
            f"The graph has format {store['format']} and this everwhen knows {current_format()}. "
            "Upgrade everwhen to open it; until then writes are queued"
        )
    return int(store.get("version", 0))


def open_store(graph: Graph) -> None:
    """Sets up an empty database. Raises `MigrationNeeded` for one of an older format, and leaves it as it is."""
    if not graph.address.managed:
        graph.meet_server()
    version = stored_version(graph)
    if not version:
        migrate(graph)
    elif version < current_format():
        raise MigrationNeeded(
            f"The shared graph has format {version} and this everwhen needs {current_format()}. "
            "Back it up and run `everwhen migrate` on one machine; until then writes are queued",
            version,
        )
    # An index that someone dropped in Neo4j's own tools comes back.
    install_indexes(graph)
    if "identity" not in read_store(graph):
        graph.administer(
            "MATCH (store:Store {id: 'store'}) SET store.id = 'store' "
            "SET store.identity = coalesce(store.identity, randomUUID())"
        )


def migrate(graph: Graph) -> int:
    """Returns the format that the store had. A migration that was cut short runs again, so each must allow that."""
    version = stored_version(graph)
    if 0 < version < current_format():
        # From here on other machines queue.
        with graph.write() as transaction:
            transaction.run(LOCK_CLOCK)
            transaction.run("MATCH (store:Store {id: 'store'}) SET store.migrating_to = $to", to=current_format())
    for number in range(version, current_format()):
        try:
            MIGRATIONS[number](graph)
        except GraphUnavailable:
            raise
        except Exception as error:
            raise SetupError(
                f"The migration to format {number + 1} failed ({error}). Writes are queued. "
                "Mend the cause and run `everwhen migrate`"
            ) from error
        # A new store is marked only when complete, so that it never looks like an old one.
        if version or number + 1 == current_format():
            graph.administer(
                "MERGE (store:Store {id: 'store'}) SET store.version = $version, "
                "store.migrating_to = CASE WHEN store.migrating_to > $version THEN store.migrating_to END",
                version=number + 1,
            )
    return version
