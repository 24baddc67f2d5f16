"""A signed-in browser tab that fails its test on a console error, or on a request to another host."""

import contextlib
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import expect

from everwhen.api.cli.browser import sign_in_link

_PATIENCE = 60_000
_DRAWN = (
    "(canvas) => canvas._cyreg.cy.nodes().map((node) => ({label: node.data('label'), ...node.renderedBoundingBox()}))"
)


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
        fragment = urlencode({"project": self._project} | values)
        self.page.goto(f"{sign_in_link(self._scratch.home, review=review)}#/{view}?{fragment}")
        self.page.wait_for_selector("main:not([aria-busy]) > div > *")
        return self.page

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click()

    def follow(self, name):
        self.page.get_by_role("link", name=name, exact=True).first.click()

    def section(self, title):
        return self.page.locator("section", has=self.page.get_by_role("heading", name=title, exact=True))

    def boxes(self):
        return self.page.locator(".canvas").evaluate(_DRAWN)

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
