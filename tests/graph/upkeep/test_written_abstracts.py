"""The endpoint is a stand-in on a port of our own."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from everwhen.schema.drafts import ObservationDraft
from support.memories import Memories, days_ago, user
from support.waiting import wait_for

GIST = "The launch was renamed to PLUM-73."


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.end_headers()
        content = json.dumps({"summaries": [{"turn": 1, "gist": GIST}]})
        self.wfile.write(json.dumps({"choices": [{"message": {"content": content}}]}).encode())


@pytest.fixture
def model_url():
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


def test_a_model_improves_an_abstract_until_its_source_is_forgotten(make_home, model_url, project):
    llm = {"url": model_url, "model": "stand-in", "projects": [project], "extract": False, "summarise_from_chars": 60}
    home = make_home(settings={"llm": llm, "upkeep": {"idle_minutes": 0.02}}).up()
    memories = Memories(home.client, project)
    turns = [user("Can you rename the launch to PLUM-73?"), user("Fix the banner colour on the launch page.")]
    drafts = [ObservationDraft(**turn, session="s", at=days_ago(1) + n) for n, turn in enumerate(turns)]
    receipt = home.client.observe(project, drafts, wait=True)

    def abstract(**as_of):
        return memories.read("sessions", "nodes { abstract }", **as_of)["nodes"][0]["abstract"]

    wait_for(lambda: abstract() == GIST)
    assert abstract(asOf={"knownAt": receipt.recorded_at}) == "Asked: Can you rename the launch to PLUM-73?"
    memories.write("forget", ids=receipt.ids[:1])
    assert abstract() == "Asked: Fix the banner colour on the launch page."
