"""The graph of a project with sessions, commits, fixes and tasks."""

import itertools
import re

from playwright.sync_api import expect

from support.memory import Memory, triple

FILE = "src/http/backoff.py"


def test_it_opens_on_decisions_and_their_code_expands_collapses_and_finds_a_path_between_any_two(visit, shop):
    page = visit("graph", project=shop.project)
    aside, legend = page.locator("aside"), page.locator(".legend")
    opening = visit.drawn()
    assert {FILE, shop.texts["backoff"], shop.texts["cap"], "Add jitter"} <= opening
    assert f"{shop.commits['backoff'][:7]} Back off between attempts" in opening
    expect(legend.locator("label")).to_contain_text(["is about", "is tied to", "task", "led to", "changed", "came up"])

    visit.tap(FILE)
    expect(legend).to_contain_text("error and fix")
    assert visit.drawn() > opening | {"2024-02-01 · pytest tests/test_hooks.py"}
    for a, b in itertools.combinations(visit.boxes(), 2):
        assert a["x2"] < b["x1"] or b["x2"] < a["x1"] or a["y2"] < b["y1"] or b["y2"] < a["y1"]
    aside.get_by_role("button", name="Expand pytest").press("Enter")
    expect(aside.locator("[aria-current]")).to_be_focused()
    assert "TimeoutError" in visit.drawn()
    legend.get_by_label("error and fix").uncheck()
    expect(aside).not_to_contain_text("TimeoutError")
    legend.get_by_label("error and fix").check()
    expect(aside).to_contain_text("TimeoutError")
    # The first click chooses what is open already. With it goes what was reached through it.
    visit.tap(FILE)
    visit.tap(FILE)
    expect(aside).not_to_contain_text("pytest")
    assert visit.drawn() == opening

    visit.tap("Add jitter")
    visit.press("Path from here")
    visit.tap("Back off between attempts")
    expect(aside.locator(".path .hint")).to_have_text(["↓ rests on", "↓ is tied to", "↑ changed"])
    path = visit.drawn()
    page.reload()
    expect(aside.locator(".path")).to_be_visible()
    assert visit.drawn() == path and len(path) == 4
    visit.press("Back to the graph")
    expect(aside).to_contain_text(shop.texts["cap"])


def test_a_path_runs_through_a_hub_and_a_negated_fact_where_those_are_drawn(visit, client, project):
    memory = Memory(client, project)
    spokes = [{"text": f"Rule {n} of the hub.", "about": ["hub", f"spoke-{n}"]} for n in range(31)]
    memory.remember(*spokes, triple("hub uses npm", text="The hub must not use npm.", negated=True))
    aside = visit("graph", entity="hub").locator("aside")
    expect(aside).to_contain_text("It has more links than are drawn")
    spoke = next(label for label in visit.drawn() if label.startswith("spoke"))
    visit.press("Expand The hub must not use npm.")
    visit.press(f"Expand {spoke}")
    visit.press("Path from here")
    visit.press("Path to npm")
    expect(aside.locator(".path")).to_contain_text(re.compile(f"{spoke}.*of the hub.*must not use npm"))
    assert memory.read("paths", "links { kind }", from_=spoke, to="npm") == []
