"""A signed-in browser tab that fails its test on a console error, or on a request to another host."""

import contextlib
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import expect

from everwhen.api.cli.browser import sign_in_link

_PATIENCE = 60_000
_SHOWN = "main:not([aria-busy]) > div > *"
_DRAWN = """(canvas) => canvas._cyreg.cy.nodes().not('.heading')
  .map((node) => ({label: node.data('label').replace('\\n', ' '), ...node.renderedBoundingBox()}))"""


class Visitor:
    def __init__(self, page, scratch, project):
        self.page, self._scratch, self._project = page, scratch, project
        self.main = page.locator("main")
        self.complaints, self.addresses = [], []
        page.on("request", lambda request: self.addresses.append(request.url))
        page.on("websocket", lambda socket: self.addresses.append(socket.url))
        page.on("console", lambda message: message.type == "error" and self.complaints.append(message.text))
        page.on("pageerror", lambda error: self.complaints.append(str(error)))

    def __call__(self, view, review=False, **values):
        self.page.goto(sign_in_link(self._scratch.home, review=review) + self._fragment(view, values))
        self.page.wait_for_selector(_SHOWN)
        return self.page

    def go(self, view, **values):
        """Without loading the page anew."""
        with self.page.expect_response(lambda response: response.url.endswith("/graphql")):
            self.page.evaluate("(to) => (location.hash = to)", self._fragment(view, values))
        self.page.wait_for_selector(_SHOWN)

    def _fragment(self, view, values):
        return f"#/{view}?{urlencode({'project': self._project} | values)}"

    def press(self, name):
        # While the graph loads, it still shows the buttons of what was chosen before.
        expect(self.page.locator(".graph[aria-busy]")).to_have_count(0)
        self.page.get_by_role("button", name=name, exact=True).first.click()

    def follow(self, name):
        self.page.get_by_role("link", name=name, exact=True).first.click()

    def section(self, title):
        return self.page.locator("section", has=self.page.get_by_role("heading", name=title, exact=True))

    def boxes(self):
        expect(self.page.locator("[aria-busy]")).to_have_count(0)
        return self.page.locator(".canvas").evaluate(_DRAWN)

    def tap(self, text):
        """Clicks the box of the drawing that has this text."""
        self.boxes()
        self.press("Fit it all")
        box = next(box for box in self.boxes() if text in box["label"])
        self.page.locator(".canvas").click(position={"x": box["x1"] + box["w"] / 2, "y": box["y1"] + box["h"] / 2})
        self.boxes()

    def drawn(self):
        return {box["label"] for box in self.boxes()}


@contextlib.contextmanager
def visiting(browser, scratch, project):
    expect.set_options(timeout=_PATIENCE)
    with browser.new_context() as context:
        context.set_default_timeout(_PATIENCE)
        visitor = Visitor(context.new_page(), scratch, project)
        yield visitor
    assert visitor.complaints == []
    assert {urlsplit(address).netloc for address in visitor.addresses} - {""} == {urlsplit(scratch.url).netloc}
