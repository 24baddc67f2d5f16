"""The Memory, Told and Share views."""

import json
import re

from playwright.sync_api import expect

from support.memory import Memory, triple
from support.repositories import Repository
from support.sessions import ClaudeSession, fire
from support.waiting import wait_for

MARKUP = '<img src="/x" onerror="document.title=1"><b>bold</b>'


def row(page, text):
    return page.locator("li", has_text=text)


def fits_a_narrow_window_with_markup_as_text(visit):
    visit.page.set_viewport_size({"width": 360, "height": 700})
    expect(visit.main).to_contain_text(MARKUP)
    expect(visit.main.locator("img, b")).to_have_count(0)
    assert visit.page.evaluate("document.documentElement.scrollWidth") <= 360


def test_memory_is_the_front_page_puts_the_new_first_and_filters_and_pages(visit, client, project):
    memory = Memory(client, project)
    stale = {
        "text": "Retries are set in src/retry.py.",
        "about": ["src/retry.py"],
        "validFrom": "2026-01-01",
        "kind": "FACT",
    }
    gone = {"subject": "src/retry.py", "predicate": "file status", "value": "deleted", "validFrom": "2026-02-01"}
    rule = {"text": f"Never write {MARKUP}{'long' * 40}", "kind": "RULE", "branch": "release", "source": "notes.csv"}
    parts = [
        triple(f"billing uses part{number}", text=f"Billing uses part {number}.", rule="table") for number in range(50)
    ]
    memory.remember(stale, gone | {"rule": "git history", "host": "git"}, rule, *parts)
    page = visit("")
    expect(page.locator("h3")).to_have_text(["How to work", "billing"])
    page.get_by_label("Select all that are shown").check()
    visit.press("Select all 53")
    expect(page.get_by_role("toolbar")).to_contain_text("53 selected")
    expect(page.locator("h3")).to_have_text(["How to work", "billing", "src/retry.py", "From git's history"])

    memory.state("search uses Lucene")
    page.reload()
    expect(visit.main.locator(".era h2, h3")).to_have_text(
        ["New since your last visit", "search", "From before", "How to work", "billing"]
    )
    visit.press("Show more")
    expect(page.locator(".entry")).to_have_count(54)
    # A week later, what was new has been seen.
    page.clock.set_system_time(page.evaluate("Date.now()") / 1000 + 7 * 86_400)
    page.get_by_role("link", name="The code has changed").click()
    expect(page.locator(".entry")).to_have_text([re.compile("Retries.*src/retry.py was deleted")])
    expect(page.get_by_role("link", name="New 0")).to_be_visible()
    row(page, "Retries").get_by_role("button", name="Keep").click()
    expect(page.get_by_role("link", name="The code has changed 0")).to_be_visible()

    visit.follow("Clear the filters")
    for label, value in {"Kind": "RULE", "Source": "notes.csv", "Trust": "USER", "Branch": "release"}.items():
        page.get_by_label(label, exact=True).select_option(value)
        expect(page.get_by_label(label, exact=True)).to_have_class("chosen")
        expect(page.locator(".entry")).to_have_text([re.compile("Never write")])
    fits_a_narrow_window_with_markup_as_text(visit)
    page.keyboard.press("/")
    page.keyboard.type("friday\n")
    expect(visit.main).to_contain_text("No fact passes")


def test_facts_are_edited_kept_pinned_and_retracted_by_keyboard_and_all_but_forgetting_is_undone(
    visit, client, project
):
    memory = Memory(client, project)
    texts = ["Receipts list each item.", "Refunds need a second signature.", "Stock is counted at night."]
    memory.remember(
        *({"text": text, "kind": "RULE", "saidAt": f"2026-01-0{9 - nth}"} for nth, text in enumerate(texts))
    )

    def stored():
        facts = memory.facts("text validFrom standing { pinned kept }")
        return sorted((each["text"], each["validFrom"], *each["standing"].values()) for each in facts)

    def keys(pressed, said):
        page.keyboard.type(pressed)
        expect(visit.main.get_by_role("status")).to_have_text(said)

    page, before = visit("memory"), stored()
    keys("jxjxy", "Kept 2 facts.")
    keys("p", "Pinned 1 fact.")
    keys("jr", "Retracted 1 fact.")
    assert [each[2:] for each in stored()] == [(False, True), (True, True)]
    expect(row(page, texts[2])).to_contain_text("retracted")
    page.keyboard.type("ke")
    page.get_by_label("Sentence").fill("Refunds need no signature.")
    keys("\n", "Corrected.")
    expect(row(page, "no signature")).to_contain_text("pinned")
    assert memory.texts() == [texts[0], "Refunds need no signature."]
    keys("uuuu", "Undone. No longer keeping 2 facts.")
    assert stored() == before
    expect(page.locator(".entry .prose")).to_have_text(texts)

    page.get_by_label("Select", exact=True).first.click()
    page.get_by_label("Select", exact=True).nth(1).click(modifiers=["Shift"])
    page.get_by_role("toolbar").get_by_role("button", name="Forget").click()
    expect(page.locator("dialog blockquote")).to_have_count(2)
    visit.press("Forget them")
    expect(page.locator(".entry .prose")).to_have_text(texts[2:])
    keys("u", "There is nothing to undo.")
    assert memory.texts() == texts[2:]


def test_what_a_session_was_told_is_explained_and_what_is_marked_is_not_told_again(
    visit, daemon, client, project, tmp_path
):
    memory, talk = Memory(client, project), {"session": "earlier", "host": "codex"}
    rule, prompt = f"Never write {MARKUP}", "Island parcels are charged the wrong ferry surcharge. Please fix the fee."
    memory.remember({"text": rule, "kind": "RULE"}, {"text": "Never ship on a Friday.", "kind": "RULE"})
    memory.observe(
        {"text": "Parcels for the islands are priced wrongly. What about the fee?", "role": "USER", **talk},
        {
            "text": "The carrier adds a ferry surcharge for island parcels. Cap it at 9 euros?",
            "role": "ASSISTANT",
            **talk,
        },
        {"text": "yes", "role": "USER", **talk},
    )
    client.wait_until_applied()
    numbers = iter(range(1000))

    def new_session():
        session, env = ClaudeSession(tmp_path, f"{project}-{next(numbers)}"), {"EVERWHEN_PROJECT": project}
        events = (session.event("SessionStart", source="startup"), session.event("UserPromptSubmit", prompt=prompt))
        printed = (fire(daemon, each, env=env) for each in events)
        return [json.loads(each)["hookSpecificOutput"]["additionalContext"] if each else "" for each in printed]

    # A hook does not wait for a busy daemon.
    wait_for(lambda: "9 euros" in new_session()[1])
    page = visit("told")
    on_prompt = visit.section("On a prompt")
    expect(on_prompt).to_contain_text(re.compile(rf"\d+ tokens{prompt}Conversation.*9 euros.*Why: .* it scores \d"))
    on_prompt.get_by_role("link", name="Source").first.click()
    expect(page.locator("article[aria-current]")).to_contain_text("priced wrongly")
    page.go_back()
    on_prompt.get_by_role("button", name="Unhelpful").first.click()
    expect(on_prompt).to_contain_text("unhelpful: no longer told")
    row(page, "Friday").get_by_role("button", name="Wrong").click()
    expect(row(page, "Friday")).to_contain_text("wrong: retracted")
    fits_a_narrow_window_with_markup_as_text(visit)
    brief, bearing = new_session()
    assert "Never write" in brief and "Friday" not in brief and "9 euros" not in brief + bearing

    page.get_by_label("What to try").fill(prompt)
    visit.press("Try")
    expect(visit.main).to_contain_text("It would be told nothing")
    visit.follow("No longer told")
    row(page, "priced wrongly").get_by_role("button", name="Undo").click()
    expect(row(page, "priced wrongly").get_by_role("button", name="Wrong")).to_be_visible()
    page.go_back()
    expect(visit.main).to_contain_text("9 euros")

    memory.mutate("forget", ids=[fact["id"] for fact in memory.facts("id text") if fact["text"] == rule])
    visit.follow("Told")
    expect(page.locator(".session[aria-current]")).to_be_visible()
    page.locator(".session").last.click()
    expect(visit.section("At the start")).to_contain_text(re.compile("wording was erased.*Friday"))
    expect(visit.main).not_to_contain_text("Never write")


def test_sharing_is_previewed_and_writes_nothing(visit, client, project, tmp_path):
    repository = Repository(tmp_path / "repository")
    Memory(client, project).remember(
        {"text": f"Never write {MARKUP} in a template.", "kind": "RULE"},
        {"text": "I prefer short answers.", "kind": "PREFERENCE"},
        {"text": "The staging database is small.", "kind": "FACT"},
    )
    page = visit("share")
    expect(visit.main).to_contain_text("finds no git repository")
    page.get_by_label("Working tree").fill(str(repository.path))
    visit.press("Preview")
    expect(page.locator(".diff")).to_contain_text(["Never write"])
    expect(visit.main).to_contain_text("1 fact: it is a personal preference")
    fits_a_narrow_window_with_markup_as_text(visit)
    page.get_by_text("no lasting decision").click()
    visit.follow("Preview it anyway")
    expect(visit.main).to_contain_text(re.compile(r"everwhen share fact_\w+.*staging database"))
    assert not (repository.path / ".everwhen").exists()
