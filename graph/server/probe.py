"""A real read, on a connection of its own. A server that reports `online` may still serve nothing."""

import queue
import threading

import neo4j

from ..store.address import Neo4jAddress


def answers_a_read(address: Neo4jAddress, seconds: float = 15) -> bool:
    outcome: queue.SimpleQueue[bool] = queue.SimpleQueue()
    # The driver has no time limit for an answer, and a frozen server never sends one.
    threading.Thread(target=lambda: outcome.put(_read(address)), name="probe", daemon=True).start()
    try:
        return outcome.get(timeout=seconds)
    except queue.Empty:
        return False


def _read(address: Neo4jAddress) -> bool:
    try:
        with (
            neo4j.GraphDatabase.driver(address.uri, auth=(address.user, address.password)) as driver,
            driver.session(database=address.database) as session,
        ):
            session.run("MATCH (n) RETURN elementId(n) LIMIT 1").consume()
    except (neo4j.exceptions.Neo4jError, neo4j.exceptions.DriverError, OSError):
        return False
    return True
