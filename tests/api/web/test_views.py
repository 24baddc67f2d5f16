import itertools
import json
import re

from playwright.sync_api import expect

from everwhen.api.cli.main import cli
from everwhen.graph.context.ready import read_brief
from everwhen.schema.drafts import FactDraft, ObservationDraft
from everwhen.schema.kinds import Role
from support.explorer import visiting
from support.homes import ScratchHome
from support.memory import Memory
from support.proxy import Proxy
from support.repositories import Repository
from support.waiting import wait_for
from support.work import Work

MARKUP = '<img src="/x" onerror="document.title=1"><b>bold</b>'


def remember(client, project, **fact):
    return client.remember(project, [FactDraft(**fact)]).ids[0]


def test_a_hit_says_why_it_ranks_and_opens_in_its_conversation(visit, sample):
    page = visit("search", project=sample)
    page.keyboard.type("Redis is the order queue")
    page.keyboard.press("Enter")
    hit = page.locator("article", has_text="Agreed, Redis is the order queue")
    expect(hit).to_contain_text(re.compile("outdated.*2025-01-14.*demo.*session order-queue"))
    hit.locator("summary").click()
    expect(hit.get_by_text(re.compile(r"^score \d"))).to_be_visible()
    hit.get_by_role("link", name="Conversation").click()
    expect(page.locator("article[aria-current]")).to_contain_text("Agreed, Redis")
    expect(visit.main).to_contain_text("Checkout blocks while")
    page.go_back()
    page.get_by_text("Filters", exact=True).click()
    page.get_by_role("searchbox").fill("")
    for label, value in {"Since": "2025-01-14", "Until": "2025-01-14", "Session": "session order-queue"}.items():
        page.get_by_label(label).fill(value)
    visit.press("Search")
    expect(visit.main.locator("summary")).to_have_count(1)
    expect(hit).to_be_visible()
    expect(visit.main).not_to_contain_text("SQS")
    page.go_back()
    expect(hit.locator("summary")).to_be_visible()
    page.get_by_text("Filters", exact=True).click()
    page.get_by_label("Said by").select_option("TOOL")
    visit.press("Search")
    expect(visit.main).to_contain_text("evicted_keys")
    expect(hit).to_have_count(0)
    page.get_by_label("Said by").select_option("")
    page.get_by_label("Kind of fact").select_option("DECISION")
    visit.press("Search")
    page.locator("article", has_text="runs on SQS").get_by_role("link", name="Graph").click()
    expect(page.locator("aside [aria-current]")).to_contain_text("runs on SQS")
    assert {"order queue", "SQS"} < visit.drawn()


def test_the_time_controls_cross_a_backdated_correction_and_the_address_keeps_them(visit, sample):
    page = visit("graph", project=sample, entity="payments")
    facts = page.locator("aside")
    valid, known = (page.get_by_role("slider", name=name) for name in ("True at", "Known at"))

    def shows(timeout):
        expect(facts).to_contain_text(timeout)
        assert visit.drawn() == {"payments", "checkout", timeout}

    shows("60 seconds")
    valid.press("ArrowLeft")
    valid.press("ArrowLeft")
    shows("30 seconds")
    page.get_by_label("True at, exactly").fill("2025-04-15T00:00")
    shows("60 seconds")
    known.press("ArrowLeft")
    known.press("ArrowLeft")
    shows("30 seconds")
    page.reload()
    shows("30 seconds")
    facts.locator("a.text", has_text="30 seconds").click()
    expect(visit.main).to_contain_text("at the time that you chose")
    visit.follow("payments")
    shows("30 seconds")
    visit.press("Known at now")
    shows("60 seconds")


def test_the_graph_expands_on_a_click_and_finds_a_path(visit, sample):
    page = visit("graph", project=sample, entity="payments")
    visit.tap("checkout")
    expect(page.locator("aside")).to_contain_text("depends on the order queue")
    page.get_by_label("Path to").fill("SQZ")
    visit.press("Show")
    expect(page.locator("aside")).to_contain_text("No such entity: SQZ. Did you mean SQS")
    page.get_by_label("Path to").fill("SQS")
    visit.press("Show")
    expect(page.locator("aside")).to_contain_text("runs on SQS")
    assert visit.drawn() == {"payments", "checkout", "order queue", "SQS"}


def test_a_shared_address_outlasts_signing_in_and_a_hit_is_marked_among_its_turns(
    visit, daemon, client, project, tmp_path
):
    filler = "The **parser** reads `tokens` one by one, and nothing else happens there.\n\n" * 40
    turns = [ObservationDraft(f"Turn {n}", Role.TOOL, session="s") for n in range(7)]
    turns.append(ObservationDraft(f"{filler}- The zebra crossing is slow.", Role.ASSISTANT, session="s", extract=False))
    client.observe(project, turns, wait=True)
    repository = Repository(tmp_path / "work")
    repository.git("config", "everwhen.project", project)
    Memory(client, f"{project}-later").remember("Keep it small.")
    link, page = daemon.json("open", cwd=repository.path)["url"], visit.page
    assert link.endswith(f"#?project={project}")
    page.goto(f"{daemon.url}/#/search?project={project}&q=zebra")
    expect(page.locator("body")).to_contain_text("not signed in")
    page.goto(link)
    page.locator("article", has_text="zebra").get_by_role("link", name="Conversation").click()
    expect(page.locator("mark li")).to_have_text("The zebra crossing is slow.")
    expect(page.locator("mark")).to_be_in_viewport()
    expect(page.locator("article[aria-current] strong").first).to_have_text("parser")
    visit.press("Earlier turns")
    expect(visit.main.locator("article")).to_have_count(8)
    visit.complaints[:] = [each for each in visit.complaints if "401" not in each]


def test_an_entity_is_drawn_with_the_sentences_about_it_or_else_with_its_mentions(visit, client, project):
    old = remember(client, project, text="Keep it big.", about=["parser"])
    Memory(client, project).mutate("correctFact", id=old, text="Keep it small.")
    client.observe(project, [ObservationDraft("Look at src/lexer.py", Role.USER)], wait=True)
    client.wait_until_applied()
    visit("graph", entity="parser")
    assert visit.drawn() == {"parser", "Keep it small."}
    visit.page.get_by_role("slider", name="Known at").press("Home")
    expect(visit.page.locator("aside")).to_contain_text("Keep it big.")
    visit("graph", entity="src/lexer.py")
    assert sorted(label.split(" · ")[-1] for label in visit.drawn()) == ["Look at src/lexer.py", "src/lexer.py"]


def test_a_large_neighbourhood_is_capped_says_so_and_has_no_overlap(visit, client, project):
    client.remember(project, [FactDraft(subject="hub", predicate="calls", object=f"part {n}") for n in range(30)])
    visit("graph", entity="hub")
    expect(visit.main).to_contain_text("It has more links than are drawn")
    assert len(visit.boxes()) == 13
    for a, b in itertools.combinations(visit.boxes(), 2):
        assert a["x2"] < b["x1"] or b["x2"] < a["x1"] or a["y2"] < b["y1"] or b["y2"] < a["y1"]


def test_a_fact_shows_its_versions_its_evidence_and_what_it_replaced(visit, sample):
    page = visit("search", project=sample)
    visit.follow("The payment timeout is 60 seconds.")
    expect(page.locator(".version text")).to_have_text(["30 seconds", "30 seconds", "60 seconds"])
    expect(visit.section("It replaced")).to_contain_text("30 seconds")
    expect(visit.section("Evidence")).to_contain_text("The notes are out of date")


def test_a_fact_is_pinned_corrected_ended_retracted_and_forgotten(visit, client, project):
    def holding():
        return [fact["value"] for fact in Work(client, project).read("facts(asOf: $asOf) { nodes { value } }")["nodes"]]

    page = visit("fact", id=remember(client, project, subject="api", predicate="port", value="8080"))
    visit.press("Pin")
    expect(visit.main).to_contain_text("pinned")
    visit.press("Correct")
    page.get_by_label("Sentence").fill("api port 9090")
    visit.press("Save correction")
    expect(page.locator("h1")).to_contain_text("9090")
    expect(visit.main).to_contain_text("pinned")
    assert holding() == ["9090"]
    visit.press("Retract")
    expect(page.locator("dialog")).to_contain_text("api port 9090")
    page.go_back()
    expect(page.locator("dialog")).to_have_count(0)
    expect(visit.main.locator(".meta").first).to_contain_text("no longer believed")
    expect(visit.main.locator(".actions button")).to_have_text(["Forget"])
    page.go_forward()
    visit.press("End")
    page.get_by_label("Ended on").fill("1999-01-01")
    visit.press("End it")
    expect(page.locator("dialog [role=alert]")).to_be_visible()
    page.get_by_label("Ended on").fill("")
    visit.press("End it")
    expect(visit.main.locator(".meta").first).to_contain_text("ended")
    expect(visit.main).not_to_contain_text("pinned")
    assert holding() == []
    visit.press("Retract")
    visit.press("Retract it")
    expect(visit.main).to_contain_text("no longer believed")
    address = page.url
    visit.press("Forget")
    expect(page.locator("dialog")).to_contain_text("api port 9090")
    visit.press("Forget it")
    expect(page.get_by_role("searchbox")).to_be_visible()
    page.goto(address)
    expect(page.get_by_role("alert")).to_be_visible()
    expect(visit.main).not_to_contain_text("9090")


def test_only_a_review_session_approves_edits_and_rejects(visit, client, project):
    work = Work(client, project)
    for text in ("Use tabs.", "Squash commits.", "Deploy on Fridays."):
        work.propose(text, topic=text.split()[0])
    page = visit("review")
    expect(visit.main).to_contain_text("everwhen open --review")
    expect(page.get_by_role("button", name="Approve").first).to_be_disabled()
    visit("review", review=True)
    waiting = visit.section("Proposals").locator("article")
    waiting.filter(has_text="Squash").get_by_role("button", name="Approve").click()
    expect(waiting).to_have_count(2)
    waiting.filter(has_text="tabs").get_by_role("button", name="Edit").click()
    page.get_by_label("Wording").fill("Use spaces.")
    visit.press("Approve this wording")
    expect(waiting).to_have_count(1)
    visit.press("Reject")
    visit.press("Reject it")
    expect(visit.main).to_contain_text("Nothing waits for review")
    assert {entry["text"] for entry in work.ledger()} == {"Squash commits.", "Use spaces."}
    visit("fact", id=work.ledger()[0]["id"])
    expect(visit.main).to_contain_text("everwhen open --review")


def test_a_conflict_is_shown_side_by_side_and_resolved(visit, client, project):
    client.observe(project, [ObservationDraft("We use Postgres.", Role.USER)], wait=True)
    client.observe(project, [ObservationDraft("We use MySQL.", Role.USER)], wait=True)
    client.wait_until_applied()
    page = visit("review")
    expect(page.locator(".side")).to_contain_text(["Postgres", "MySQL"])
    visit.press("Keep later")
    expect(visit.main).to_contain_text("No facts contradict")
    visit.follow("Search")
    expect(visit.section("Latest facts").locator("article")).to_contain_text("MySQL")


def test_work_sorts_tasks_draws_what_blocks_and_warns_of_a_stuck_goal(visit, client, project):
    work = Work(client, project)
    work.add("a")
    work.add("b", blockers=["a"])
    work.add("c")
    work.claim("c", "codex")
    goal = work.start("Make CI green")
    warning = [work.step(goal, "OBSERVE", "Still red")["warning"] for _ in range(3)][-1]
    waiting = work.start("Clear the cache")
    work.step(waiting, "DECIDE", "Drop it all", action="rm -r cache", evidence=["It is stale"], risky=True)
    visit("work", review=True)
    for column, text in {"Ready": "Task a", "Claimed": "claimed by codex", "Blocked": "Waits for: Task a"}.items():
        expect(visit.section(column).locator("article")).to_contain_text(text)
    assert visit.drawn() == {"Task a", "Task b"}
    expect(visit.section("Goals")).to_contain_text("Still red")
    expect(visit.section("Goals")).to_contain_text(warning)
    card = visit.section("Goals").locator("article").first
    expect(card).to_contain_text(re.compile("waiting.*rm -r cache.*It is stale"))
    visit.press("Approve")
    expect(visit.main.get_by_role("button", name="Approve")).to_have_count(0)
    work.add("d")
    expect(visit.section("Ready")).to_contain_text("Task d")


def test_live_shows_a_write_as_it_happens_and_the_brief_that_the_hook_gives(visit, daemon, client, project):
    page = visit("live")
    expect(visit.main).to_contain_text("connected")
    client.observe(project, [ObservationDraft("We decided to use Kafka for events.", Role.USER, session="s1")])
    expect(page.get_by_label("Feed")).to_contain_text(re.compile("applied.*Kafka"))
    expect(visit.section("Latest captured").locator(".extracted")).to_contain_text("Kafka")
    expect(visit.section("Sessions")).to_contain_text("1 observation")
    client.wait_until_applied()
    expect(page.locator(".brief")).to_have_text(read_brief(daemon.home, project))
    expect(page.locator(".brief")).to_contain_text("Kafka")


def test_cypher_shows_a_graph_a_table_or_a_refusal(visit, sample):
    page = visit("cypher", project=sample)
    visit.press("Run")
    expect(page.locator(".canvas")).to_be_visible()
    assert {"checkout", "SQS"} <= visit.drawn() and not any(re.search("queue.*Redis", label) for label in visit.drawn())
    page.get_by_label("Show as").select_option("TABLE")
    visit.press("Run")
    expect(page.get_by_role("table")).to_contain_text("(Entity: checkout) -[SUBJECT_OF]→ (Fact: ")
    for query, shown in (
        ("RETURN 6 * 7 AS answer", page.get_by_role("cell", name="42")),
        ("RETURN 4611686018427387905 AS far", page.get_by_role("cell", name="4611686018427387905")),
        ("CREATE (n)", page.get_by_role("alert")),
    ):
        page.get_by_label("Cypher query").fill(query)
        page.keyboard.press("Control+Enter")
        expect(shown).to_be_visible()


def test_each_example_in_the_playground_answers_from_the_project(visit, sample, client):
    page = visit("search", project=sample)
    tabs = page.evaluate("async (name) => (await (await import('/web/examples.js')).exampleTabs(name)).tabs", sample)
    for tab in tabs[6:]:
        client.execute(tab["query"], **json.loads(tab["variables"]))
    for tab in tabs[:5]:
        assert re.search(r'\[\{"', json.dumps(client.execute(tab["query"]))), tab["query"]
    visit.follow("Playground")
    names = [
        "Recall",
        "MultiHop",
        "PointInTime",
        "History",
        "Changes",
        "Live",
        "Why",
        "Error",
        "Undone",
        "Rests",
        "Held",
    ]
    expect(page.get_by_role("tab")).to_contain_text(names)
    visit.press("MultiHop")
    expect(page.locator(".graphiql-query-editor")).to_contain_text("neighbourhood")
    page.click(".graphiql-execute-button")
    expect(page.locator(".result-window")).to_contain_text("predicate")


def test_stored_markup_is_text_in_every_view_and_fits_a_narrow_window(visit, client, project):
    text = f"{MARKUP} {'long' * 60}"
    work = Work(client, project)
    turn = client.observe(
        project, [ObservationDraft(text, Role.ASSISTANT, session=MARKUP, host=MARKUP)], wait=True
    ).ids[0]
    fact = remember(client, project, text=text, subject=MARKUP, predicate="is", value=MARKUP, reason=MARKUP)
    work.add("a", title=text)
    work.propose(text)
    visit.page.set_viewport_size({"width": 360, "height": 700})
    views = {"search": {"q": "bold"}, "graph": {}, "fact": {"id": fact}, "conversation": {"id": turn}, "review": {}}
    views |= {"story": {"fact": fact}, "work": {}, "live": {}, "cypher": {"query": f"RETURN '{MARKUP}'"}}
    for view, values in views.items():
        page = visit(view, **values)
        expect(visit.main).to_contain_text(MARKUP)
        expect(visit.main.locator("img, b")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, view
    assert (
        page.evaluate("() => { try { document.body.innerHTML = 'x' } catch (error) { return error.name } }")
        == "TypeError"
    )
    wait_for(lambda: page.title() and visit.complaints, what="the browser's refusal")
    assert all("TrustedHTML" in complaint for complaint in visit.complaints)
    visit.complaints.clear()


def test_empty_views_name_commands_that_exist_and_the_theme_is_kept(visit):
    page = visit("search")
    for view in ("Story", "Graph", "Review", "Work", "Live", "Search"):
        visit.follow(view)
        expect(page).to_have_title(re.compile(view))
        expect(page.locator("main:not([aria-busy]) .empty").first).to_be_visible()
        for advice in page.locator(".empty code").all_text_contents():
            assert cli.get_command(None, advice.split()[1]), advice
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    visit.press("Switch between light and dark")
    page.reload()
    assert page.evaluate(background) != light
    assert "code=" not in page.url


def test_an_outage_shows_a_banner_and_the_page_recovers(browser, neo4j, client, sample, tmp_path):
    Work(client, f"{sample}-review").propose("Use tabs.")
    with Proxy(neo4j) as proxy:
        scratch = ScratchHome(tmp_path, proxy.address)
        try:
            with visiting(browser, scratch.up(), sample) as visit:
                banner = visit("review", review=True, project=f"{sample}-review").locator("#banner")
                proxy.cut()
                visit.press("Approve")
                expect(visit.page.locator("#news")).to_contain_text("Queued")
                expect(visit.section("Proposals")).to_be_visible()
                visit.page.goto(f"{scratch.url}/#/graph?project={sample}")
                expect(banner).to_contain_text("The graph is down")
                proxy.heal()
                expect(visit.main).to_contain_text("runs on SQS")
                expect(banner).to_be_hidden()
                expect(visit.page.locator("#news")).to_be_hidden()
                visit.follow("Live")
                expect(visit.main.get_by_text("connected", exact=True)).to_be_visible()
                Memory(scratch.client, sample).mutate("unpin", id=Memory(client, sample).facts("id")[0]["id"])
                expect(visit.page.get_by_label("Feed")).to_contain_text("unpin")
                scratch.down()
                expect(banner).to_contain_text("The daemon does not answer")
                scratch.up()
                expect(banner).to_be_hidden()
                expect(visit.main.get_by_text("connected", exact=True)).to_be_visible()
                expect(visit.page.get_by_label("Feed")).to_contain_text("unpin")
                # The browser itself logs each connection that fails.
                visit.complaints[:] = [each for each in visit.complaints if not re.search("net::ERR_|WebSocket", each)]
        finally:
            scratch.down()
