"""A file's or a decision's story, on one time line."""

import re

from playwright.sync_api import expect

from everwhen.schema.drafts import ObservationDraft
from everwhen.schema.kinds import Role
from support.memory import Memory

REPLY = """## Why
We keep **one** queue, see [the sender](/srv/app/send.py) and [the guide](https://example.com/guide).

1. Orders wait in it
   - in `order` of arrival

2. Nothing else does

[click](javascript:alert) ![pixel](https://example.com/x.png) <b onclick="alert(1)">markup</b>"""


def test_a_file_is_told_with_its_conversations_errors_commits_and_reverts(visit, shop):
    page = visit("story", project=shop.project)
    events, kinds = page.locator(".story > li"), page.locator(".when strong")
    visit.follow("src/http/backoff.py")
    expect(kinds).to_contain_text(["commit", "conversation", "error", "commit", "fact", "commit"])
    talk = events.filter(has_text="keep timing out")
    expect(talk).to_contain_text(f"led to {shop.commits['backoff'][:7]}")
    expect(talk.locator(".settled").first).to_contain_text(shop.texts["backoff"])
    expect(page.locator(".error")).to_contain_text(re.compile("TimeoutError: the gateway.*pytest.*fixed 2024-02-01"))
    talk.get_by_role("button", name="Read the conversation").click()
    expect(talk.locator(".calls summary")).to_contain_text(re.compile("5 tool calls.*1 failed"))
    expect(talk.locator(".whole > article").last).to_contain_text("See the sender.")

    page.get_by_label("File, folder or symbol").fill("prices.py")
    visit.press("Tell its story")
    expect(page.locator("h1")).to_have_text("src/prices.py")
    visit.follow("Only what was taken back")
    expect(kinds).to_have_text(["conversation", "commit", "revert"])
    expect(events.last).to_contain_text(f"reverts {shop.commits['cache'][:7]}")
    events.last.get_by_role("button", name="Read it all").click()
    expect(events.last).to_contain_text("Customers saw old prices.")
    visit.follow(shop.texts["cache"])
    visit.follow("Its story")
    expect(page.locator("h1")).to_have_text(shop.texts["cache"])
    expect(events).to_contain_text(["Make the price page faster", "Carried it out", "Took it back"])

    page.evaluate("location.hash += '&validAt=2024-03-03'")
    expect(kinds).to_have_text(["conversation", "commit"])
    visit.follow("src/prices.py")
    expect(page.locator("h1")).to_have_text("src/prices.py")
    expect(visit.main).not_to_contain_text("revert")
    page.get_by_label("File, folder or symbol").fill("src/prizes.py")
    visit.press("Tell its story")
    expect(visit.main).to_contain_text("No such entity: src/prizes.py. Did you mean src/prices.py")


def test_a_decision_is_told_with_what_replaced_it_and_its_markdown_is_harmless(visit, client, project):
    memory = Memory(client, project)
    said = [("How many queues do the orders need?", Role.USER), (REPLY, Role.ASSISTANT)]
    drafts = [ObservationDraft(text, role, session="s", at=n + 1, extract=False) for n, (text, role) in enumerate(said)]
    turn = client.observe(project, drafts, wait=True).ids[1]
    first = memory.remember({"text": "Keep one queue.", "validFrom": "2025-01-01", "evidence": turn})["ids"][0]
    later = {"text": "Keep two queues.", "validFrom": "2025-02-01", "supersedes": first, "reason": "Refunds waited"}
    last = memory.mutate("correctFact", id=memory.remember(later)["ids"][0], text="Keep three queues.")["ids"][0]
    memory.mutate("endFact", id=last, at="2025-03-01")
    page = visit("story", fact=first)
    events = page.locator(".story > li")
    expect(events.first).to_contain_text(re.compile("conversation.*User.*How many queues.*Keep one queue"))
    expect(events.filter(has_text="replacement")).to_contain_text(re.compile("2025-02-01.*one queue.*Refunds waited"))
    expect(events.filter(has_text="stopped being true")).to_contain_text(re.compile("2025-03-01.*three queues"))
    expect(events.last).to_contain_text(re.compile("correction.*two queues.*three queues"))
    visit.press("Read the conversation")
    reply = page.locator(".said-by-assistant .prose")
    expect(reply.locator("strong")).to_have_text(["Why", "one"])
    expect(reply.locator("ol > li")).to_have_count(2)
    expect(reply.locator("ol ul code")).to_have_text("order")
    expect(reply).to_contain_text(re.compile(r"see the sender and the guide\..*<b onclick", re.S))
    assert all(link.get_attribute("href").startswith("https://") for link in reply.locator("a").all())
    expect(reply.locator("img, b")).to_have_count(0)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
