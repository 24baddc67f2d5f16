"""What needs a Neo4j to itself: restoring it, changing its embedding model, and migrating it."""

import contextlib
import json
import shutil
import threading
import time
import zlib
from collections.abc import Iterator
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from everwhen.graph.apply import applier
from everwhen.graph.outbox.pruning import prune
from everwhen.graph.server.installation import neo4j_folder
from everwhen.graph.server.jars import neo4j_version
from everwhen.graph.server.managed import ManagedNeo4j
from everwhen.graph.server.probe import answers_a_read
from everwhen.graph.store import database
from everwhen.graph.store.database import Graph
from everwhen.graph.store.dialect import dialect_of
from everwhen.graph.store.migrations import runner
from everwhen.graph.transfer.backup import opened_backup
from everwhen.graph.transfer.kept_backups import migration_backups
from everwhen.schema.drafts import FactDraft, ObservationDraft
from everwhen.schema.errors import SetupError
from everwhen.schema.settings import Outages
from support.embedded import embedded
from support.exchanges import COLOURS, RETRIES, cuts, settled, turns
from support.homes import ScratchHome
from support.memory import Memory
from support.sites import settle, status
from support.waiting import wait_for

pytestmark = pytest.mark.neo4j

PATIENT = {"outages": {"notice_seconds": 30}}
NO_VECTORS = {"embedding": {"enabled": False}}
FORGET = 'mutation($ids: [ID!]!) { forget(project: "p", ids: $ids) { state } }'


class OwnServer:
    def __init__(self, factory: pytest.TempPathFactory) -> None:
        self._factory = factory
        self.owner = self.home(NO_VECTORS)
        self.server = ManagedNeo4j(self.owner.home)
        self.address = replace(self.server.address, managed=False)
        self.graph = Graph(self.address)

    def home(self, settings=None) -> ScratchHome:
        return ScratchHome(self._factory.mktemp("home"), settings=PATIENT | (settings or {}))

    def start(self) -> None:
        self.server.start()
        wait_for(lambda: self.server.listening and answers_a_read(self.address), 600, "Neo4j")
        self.graph.disconnect()

    @contextlib.contextmanager
    def stopped(self, *clients) -> Iterator[None]:
        """The clients notice the outage, and have come back when the block is over."""
        self.server.stop()
        for client in clients:
            assert client.recall("p", "anything").degraded
        yield
        self.start()
        for client in clients:
            settle(client)

    def texts(self, label: str) -> list[str]:
        return sorted(row["text"] for row in self.graph.administer(f"MATCH (n:{label}) RETURN n.text AS text"))


@pytest.fixture(scope="module")
def _own(tmp_path_factory) -> Iterator[OwnServer]:
    own = OwnServer(tmp_path_factory)
    try:
        own.start()
        yield own
    finally:
        own.graph.disconnect()
        own.server.stop()


@pytest.fixture
def own(_own: OwnServer) -> OwnServer:
    _own.graph.administer("MATCH (n) DETACH DELETE n")
    _own.graph.administer("DROP INDEX passage_vector IF EXISTS")
    return _own


def observe(client, *texts: str) -> list[str]:
    receipt = client.observe("p", [ObservationDraft(text) for text in texts], wait=True)
    assert receipt.state == "APPLIED"
    return receipt.ids


def notices(client) -> str:
    return " ".join(status(client)["notices"])


@pytest.mark.slow
def test_a_restored_graph_is_refilled_without_what_was_forgotten(own, tmp_path, caplog):
    data, homes = neo4j_folder(own.owner.home) / "data", [own.home(NO_VECTORS) for _ in range(3)]
    with contextlib.ExitStack() as stack:
        first, pruned, away = (stack.enter_context(embedded(home, own.address)) for home in homes)
        for client in (first, pruned, away):
            settle(client)
        # All three set the empty store up at once.
        assert "migration" not in caplog.text
        early = observe(away, "early secret", "early kept")
        with own.stopped(first, pruned, away):
            shutil.copytree(data, tmp_path / "backup")
        ended = first.remember("p", [FactDraft("ended later"), FactDraft("holds")]).ids[0]
        first.execute('mutation($id: ID!) { endFact(project: "p", id: $id) { state } }', id=ended)
        observe(pruned, "lost for good")
        assert prune(pruned.runtime.outbox, Outages(keep_days=0)) == 1
        late = observe(away, "late secret", "Nothing new. We decided to use Kafka because it scales.")
        away.runtime.sleep()
        kafka = [fact["id"] for fact in first.facts("p") if "Kafka" in fact["text"]]
        assert kafka
        first.execute(FORGET, ids=[early[0], late[0], *kafka])

        with own.stopped(first, pruned):
            shutil.rmtree(data)
            shutil.copytree(tmp_path / "backup", data)
        away.runtime.resume()
        settle(away)
        assert own.texts("Observation") == ["Nothing new. [forgotten]", "early kept"]
        assert [fact["text"] for fact in away.facts("p")] == ["holds"]
        assert [status(client)["parked"] for client in (first, pruned, away)] == [0, 0, 0]
        assert ["is lost" in notices(client) for client in (first, pruned, away)] == [False, True, False]
        assert pruned.execute("mutation { dismissGaps { gaps { through } } }")["dismissGaps"]["gaps"] == []


@pytest.mark.slow
def test_a_graph_emptied_under_a_running_daemon_is_refilled_but_another_store_is_not(own, neo4j, project):
    home = own.home(NO_VECTORS)
    with embedded(home, own.address) as client:
        settle(client)
        client.observe(project, [ObservationDraft("private thought")], wait=True)
        own.graph.administer("MATCH (n) DETACH DELETE n")
        wait_for(lambda: own.texts("Observation") == ["private thought"])
        settle(client)
    with embedded(home, neo4j) as client:
        settle(client)
        assert client.recall(project, "private thought").hits == []


class _Endpoint(BaseHTTPRequestHandler):
    """An embedding service with 768 dimensions, one for each word."""

    def do_POST(self) -> None:
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        words = [{zlib.crc32(word.encode()) % 768 for word in text.split()} for text in texts]
        data = [{"index": n, "embedding": [float(i in each) for i in range(768)]} for n, each in enumerate(words)]
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"data": data}).encode())

    def log_message(self, *arguments: object) -> None:
        pass


@contextlib.contextmanager
def wide_model() -> Iterator[dict]:
    with ThreadingHTTPServer(("127.0.0.1", 0), _Endpoint) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield {"embedding": {"model": "wide", "url": f"http://127.0.0.1:{server.server_port}/v1"}}
        server.shutdown()


def vector_sizes(own: OwnServer) -> set[int]:
    rows = own.graph.administer("MATCH (p:Passage) RETURN coalesce(size(p.embedding), 0) AS size")
    return {row["size"] for row in rows}


def test_a_changed_model_is_named_never_mixed_and_moved_to(own):
    with wide_model() as wide, embedded(own.home(wide), own.address) as old:
        settle(old)
        observe(old, "the cat sleeps on the sofa")
        with embedded(own.home(), own.address) as new:
            settle(new)
            observe(new, "invoices are sent monthly")
            if "could not be downloaded" in notices(new):
                pytest.skip("the default embedding model is not available")
            assert all(part in notices(new) for part in ("wide (768", "MiniLM", "384", "everwhen reembed"))
            assert vector_sizes(own) == {0, 768}
            assert "VECTOR" not in new.recall("p", "cat").hits[0].lanes

            moving = threading.Thread(target=new.execute, args=("mutation { reembed }",))
            moving.start()
            while moving.is_alive():
                assert all("cat" in client.recall("p", "cat").hits[0].text for client in (old, new))
            observe(old, "written with the old model")
            settle(new)
            assert vector_sizes(own) <= {0, 384}
            assert "cat" in new.recall("p", "kitten napping").hits[0].text
            assert "reembed" not in notices(new)
            wait_for(lambda: "reembed" in notices(old))


@pytest.mark.slow
def test_a_store_from_neo4j_5_is_searched_by_meaning_after_the_server_is_upgraded(own, monkeypatch):
    indexed = "SHOW VECTOR INDEXES YIELD properties RETURN size(properties) > 1 AS filters"
    with wide_model() as wide:
        home = own.home(wide)
        for version in ("5.26.30", neo4j_version()):
            monkeypatch.setattr(database, "dialect_of", lambda _, version=version: dialect_of(version))
            with embedded(home, own.address) as client:
                settle(client)
                observe(client, f"the cat sleeps on {version}")
                assert ["VECTOR" in hit.lanes for hit in client.recall("p", "cat on 5.26.30").hits][:1] == [True]
                assert own.graph.administer(indexed) == [{"filters": version != "5.26.30"}]


def test_capture_and_text_search_go_on_while_the_model_is_unavailable(own):
    with wide_model() as wide, embedded(own.home(wide), own.address) as client:
        settle(client)
        observe(client, "apples")
    with embedded(own.home(wide), own.address) as client:
        settle(client)
        observe(client, "pears")
        assert "gave no usable answer" in notices(client)
        assert [hit.text for hit in client.recall("p", "pears").hits] == ["pears"]
        with pytest.raises(SetupError):
            client.execute("mutation { reembed }")
    assert vector_sizes(own) == {0, 768}


def test_a_missing_index_is_found_and_mended(own):
    check = "mutation($fix: Boolean!) { checkStore(fix: $fix) { name status } }"
    with embedded(own.home(NO_VECTORS), own.address) as client:
        settle(client)
        own.graph.administer("DROP INDEX passage_text")
        for fix, expected in ((False, ["indexes", "write"]), (True, [])):
            found = client.execute(check, fix=fix)["checkStore"]
            assert [each["name"] for each in found if each["status"] == "failed"] == expected
    assert own.graph.administer("MATCH (n:Project|Observation|Passage) RETURN n") == []


def add_migrations(monkeypatch, *migrations) -> None:
    monkeypatch.setattr(runner, "MIGRATIONS", (*runner.MIGRATIONS, *migrations))


def populated(own: OwnServer, home: ScratchHome, address) -> None:
    with embedded(home, address) as client:
        settle(client)
        observe(client, "an old memory")


def test_a_shared_store_is_migrated_only_on_request_and_a_failure_shows(own, monkeypatch):
    home, ran = own.home(NO_VECTORS), []
    populated(own, home, own.address)

    def fails_once(graph: Graph) -> None:
        ran.append("second")
        assert ran.count("second") > 1, "no room"

    add_migrations(monkeypatch, lambda graph: ran.append("first"), fails_once)
    with embedded(home, own.address) as client:
        wait_for(lambda: "everwhen migrate" in (status(client)["problem"] or ""))
        assert client.observe("p", [ObservationDraft("a new memory")], wait=True).state == "QUEUED"
        assert ran == []
        with pytest.raises(SetupError, match="no room"):
            client.execute("mutation { migrate { after } }")
        assert not status(client)["graphUp"]
        client.execute("mutation { migrate { after } }")
        settle(client)
        assert ran == ["first", "second", "second"]
        assert len(client.recall("p", "memory").hits) == 2


@pytest.mark.slow
def test_exchanges_that_a_crashed_machine_left_uncut_are_pending_and_finished_by_another(own, monkeypatch):
    with embedded(own.home(NO_VECTORS), own.address) as client:
        memory, said = settled(Memory(client, "p")), turns(RETRIES + COLOURS)
        memory.observe(*said[:2])
        with monkeypatch.context() as patch:
            patch.setattr(applier, "place_some", lambda backend: time.sleep(0.01) or True)
            own.graph.administer("MATCH (n:Exchange|Gist) DETACH DELETE n")
            own.graph.administer("MATCH (p:Project) SET p.placing_from = 0")
            wait_for(lambda: status(client)["pending"])
            memory.observe(*said[2:])
            assert cuts(memory) == []
        assert cuts(settled(memory)) == [RETRIES, COLOURS]


def test_a_newer_store_is_refused_unharmed_also_by_a_running_daemon(own):
    with embedded(own.home(NO_VECTORS), own.address) as client:
        settle(client)
        own.graph.administer("MATCH (store:Store) SET store.migrating_to = 999")
        before = own.graph.administer("MATCH (n) RETURN properties(n) AS n")
        assert client.observe("p", [ObservationDraft("waits for the upgrade")], wait=True).state == "QUEUED"
        wait_for(lambda: "Upgrade everwhen" in (status(client)["problem"] or ""))
        assert own.graph.administer("MATCH (n) RETURN properties(n) AS n") == before
        assert (status(client)["pending"], status(client)["parked"]) == (1, 0)


def test_a_private_store_is_backed_up_and_migrated_by_itself(own, monkeypatch):
    populated(own, own.owner, own.server.address)
    backups_at_migration = []
    add_migrations(monkeypatch, lambda graph: backups_at_migration.extend(migration_backups(own.owner.home)))
    with embedded(own.owner, own.server.address, own.server) as client:
        settle(client, 900)
        assert [hit.text for hit in client.recall("p", "memory").hits] == ["an old memory"]
    own.graph.disconnect()
    (backup,) = backups_at_migration
    with opened_backup(backup) as archive:
        assert archive.getinfo("neo4j.dump").file_size > 0
