from ..store.database import Graph, Row


def machines(graph: Graph) -> list[Row]:
    return graph.read(
        "MATCH (o:Outbox) RETURN o.id AS id, o.machine AS machine, o.recorded_at AS recorded_at "
        "ORDER BY recorded_at DESC LIMIT 1000"
    )
