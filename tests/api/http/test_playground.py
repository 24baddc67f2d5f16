from playwright.sync_api import expect

from support.browser import chromium


def test_graphiql_runs_a_query_signed_in_and_asks_no_other_host(daemon):
    with chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(60_000)
        addresses, complaints = [], []
        page.on("request", lambda request: addresses.append(request.url))
        page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.goto(daemon.json("open", "--playground")["url"])
        editor = page.locator(".graphiql-query-editor .CodeMirror")
        editor.evaluate("(element) => element.CodeMirror.setValue('query Probe { status { graphUp } }')")
        # GraphiQL notices an edit after a pause. Until then it would send the name of the example's operation.
        expect(page.get_by_role("tab").first).to_contain_text("Probe", timeout=60_000)
        page.click(".graphiql-execute-button")
        expect(page.locator(".result-window")).to_contain_text('"graphUp": true', timeout=60_000)
        assert page.url == f"{daemon.url}/graphql"
        assert page.evaluate("document.cookie") == ""
    assert complaints == []
    assert [address for address in addresses if not address.startswith((daemon.url, "data:"))] == []
