"""What a dialog or a list shows is what is so."""

import re

from playwright.sync_api import expect

from everwhen.schema.drafts import ObservationDraft
from everwhen.schema.kinds import Role
from support.memory import Memory, triple
from support.work import Work

SESSION = "019d6d29-8cf7-7fe3-adc9-8c3e4d9d5603"


def correct(visit, **fields):
    visit.press("Correct")
    for label, value in fields.items():
        visit.page.get_by_label(label.replace("_", " ")).fill(value)
    visit.press("Save correction")


def test_a_correction_saves_the_sentence_and_dates_that_it_showed_or_says_why_not(visit, client, project):
    memory = Memory(client, project)
    denial = triple("project uses npm", text="Don't use npm", negated=True, reason="It is slow", about=["installs"])
    database = triple("app database MySQL", text="The app keeps its data in MySQL.", exclusive=True)
    future = {"text": "Orders are archived.", "validFrom": "2999-01-01"}
    ids = memory.remember(denial, database | {"validFrom": "2025-03-01"}, future)["ids"]
    memory.mutate("pin", id=ids[0])
    page = visit("fact", id=ids[0])
    title, state, refusal = page.locator("h1"), visit.main.locator(".meta").first, page.locator("dialog [role=alert]")
    visit.press("Correct")
    expect(page.get_by_label("Sentence")).to_have_value("Don't use npm")
    visit.press("Save correction")
    expect(refusal).to_contain_text("nothing to correct")
    page.get_by_label("Sentence").fill("Use pnpm, please")
    visit.press("Save correction")
    expect(title).to_have_text("Use pnpm, please")
    expect(visit.main).to_contain_text(re.compile("Reason: It is slow.*pinned.*installs"))
    assert {"text": "Use pnpm, please", "negated": False} in memory.facts("text negated")

    visit.go("fact", id=ids[1])
    for name, since in (("Postgres", "2025-06-01"), ("MySQL", "2025-03-01"), ("MYSQL", "2025-03-01")):
        correct(visit, Sentence=f"The app keeps its data in {name}.", True_since=since)
        expect(title).to_have_text(f"The app keeps its data in {name}.")
    for at in ("2025-04-01", None):
        assert memory.texts(valid_at=at, subject="app") == ["The app keeps its data in MYSQL."]
    correct(visit, True_since="2025-02-01")
    expect(state).to_contain_text("since 2025-02-01")
    visit.press("End")
    page.get_by_label("Ended on").fill("2025-08-01")
    visit.press("End it")
    expect(state).to_contain_text(re.compile("ended.*to 2025-08-01"))
    expect(visit.main.locator(".actions button")).to_have_text(["Correct", "Retract", "Forget"])
    correct(visit, True_until="2025-09-01")
    expect(state).to_contain_text("2025-02-01 to 2025-09-01")

    visit.go("fact", id=ids[2])
    expect(state).to_contain_text("not yet true")
    expect(visit.main.locator(".actions button")).to_have_text(["Correct", "Retract", "Forget"])


def test_forgetting_one_fact_of_a_sentence_first_quotes_the_others(visit, client, project):
    memory = Memory(client, project)
    memory.observe({"text": "We use Postgres, Redis and Kafka.", "role": "USER"})
    client.wait_until_applied()
    facts = memory.facts("id text")
    page = visit("fact", id=facts[0]["id"])
    visit.press("Forget")
    expect(page.locator("dialog")).to_contain_text(f"{len(facts)} facts")
    assert sorted(page.locator("dialog blockquote").all_text_contents()) == sorted(fact["text"] for fact in facts)


def test_a_clash_with_an_approved_fact_takes_a_reviewer_who_keeps_their_place(visit, daemon, client, project):
    work, memory = Work(client, project), Memory(client, project)
    for text in ("The request timeout is 30 seconds.", "Tabs are best.", *(f"Keep room {n} tidy." for n in range(4))):
        work.propose(text)
    page = visit("review", review=True)
    page.set_viewport_size({"width": 500, "height": 400})
    waiting = visit.section("Proposals").locator("article")
    waiting.filter(has_text="timeout").get_by_role("button", name="Approve").click()
    expect(waiting).to_have_count(5)
    memory.remember("The request timeout is 60 seconds.")
    waiting.filter(has_text="Tabs").get_by_role("button", name="Reject").click()
    page.get_by_label("Note for the agent").fill("Leave that to the formatter.")
    visit.press("Reject it")
    expect(waiting).to_have_count(4)
    client.wait_until_applied()
    assert "Leave that to the formatter." in work.brief()

    visit("review")
    expect(visit.section("Conflicts").locator("button:disabled")).to_have_text(["Keep later", "Keep both"])
    visit("review", review=True)
    later = page.get_by_role("button", name="Keep later")
    later.scroll_into_view_if_needed()
    page.evaluate("scrollTo(0, 300)")
    later.dispatch_event("click")
    expect(visit.section("Approved").locator("article")).to_contain_text("60 seconds")
    expect(page.locator("main:not([aria-busy])")).to_contain_text("No facts contradict")
    assert page.evaluate("scrollY") == 300
    assert [entry["text"] for entry in work.ledger()] == ["The request timeout is 60 seconds."]


def test_work_is_whole_however_much_is_newer(visit, client, project):
    work = Work(client, project)
    work.step(work.start("Clear the cache"), "DECIDE", "Drop it all", action="rm -r cache", risky=True)
    work.add("held-up", title="Renew the licence", priority=4)
    work.update("held-up", status="BLOCKED", note="The vendor has not answered")
    work.add("late", priority=4)
    work.claim("late", "codex")
    tasks = [{"title": f"Chore {n}", "priority": 1} for n in range(201)]
    goals = [
        f'g{n}: startGoal(project: $project, goal: {{title: "Goal {n}"}}, wait: false) {{ state }}' for n in range(21)
    ]
    Memory(client, project).ask(f"mutation {{ {' '.join(goals)} }}")
    Memory(client, project).mutate("addTasks", tasks=tasks)
    visit("work")
    expect(visit.section("Claimed")).to_contain_text("claimed by codex")
    expect(visit.section("Blocked")).to_contain_text(re.compile("held-up.*The vendor has not answered"))
    expect(visit.section("Goals").locator("article")).to_have_count(22)
    expect(visit.section("Goals").locator("article").first).to_contain_text("Clear the cache")
    visit.press("Show more (101 left)")
    visit.press("Show more (1 left)")
    expect(visit.section("Ready").locator("article")).to_have_count(201)


def test_more_results_and_later_turns_keep_the_place_and_links_keep_the_clocks(visit, client, project):
    turns = [ObservationDraft(f"Zebra {n} crossed.", Role.USER, session=SESSION, extract=False) for n in range(24)]
    ids = client.observe(project, turns, wait=True).ids
    clocks = {"validAt": "2999-01-01", "knownAt": "2999-01-02"}
    page = visit("search", q="zebra", session="session 019d6d29-8cf7", **clocks)
    more = page.get_by_role("link", name="More results")
    more.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    more.click()
    expect(page.locator("main:not([aria-busy]) article")).to_have_count(24)
    assert page.evaluate("scrollY") == place > 0
    for link in page.locator("nav a[href^='#'], main a").evaluate_all("(links) => links.map((link) => link.hash)"):
        assert all(f"{name}={value}" in link for name, value in (clocks | {"project": project}).items()), link
    visit.go("conversation", id=ids[0])
    visit.press("Later turns")
    expect(visit.main.locator("article").last).to_contain_text("Zebra 23")


def test_the_page_follows_a_store_from_empty_and_keeps_an_unrun_query_through_an_outage(visit, daemon, client, project):
    page, answers = visit.page, {"{ projects(": {"projects": {"nodes": []}}}

    def answer(route):
        given = next((data for field, data in answers.items() if field in (route.request.post_data or "")), None)
        return route.fulfill(json={"data": given}) if given else route.continue_()

    def polled():
        with page.expect_response(lambda response: "graphUp starting" in (response.request.post_data or "")):
            page.clock.fast_forward(15_000)

    page.clock.install()
    page.route("**/graphql", answer)
    visit("live", project="")
    expect(visit.main).to_contain_text("Nothing is remembered yet")
    answers["{ projects("] = {"projects": {"nodes": [{"name": project}]}}
    polled()
    expect(visit.main.get_by_text("connected", exact=True)).to_be_visible()
    visit.follow("Cypher")
    page.get_by_label("Cypher query").fill("RETURN 'not run yet'")
    answers["graphUp starting"] = {"status": {"graphUp": False}}
    polled()
    expect(page.locator("#banner")).to_contain_text("The graph is down")
    answers.clear()
    Memory(client, f"a-{project}").remember("Keep it small.")
    polled()
    expect(page.locator("#banner")).to_be_hidden()
    expect(page.get_by_label("Project")).to_contain_text(f"a-{project}")
    expect(page.get_by_label("Cypher query")).to_have_value("RETURN 'not run yet'")
