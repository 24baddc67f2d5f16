"""The page for a browser that is not signed in. It keeps the address, for `sign_in.js` to come back to."""

import base64
import hashlib

from starlette.responses import HTMLResponse

_SCRIPT = "localStorage.turnedAway = JSON.stringify({ hash: location.hash, at: Date.now() })"
_PAGE = f"""<!doctype html><html lang="en"><title>everwhen</title><link rel="icon" href="data:,">
<script>{_SCRIPT}</script><p>You are not signed in. Run <code>everwhen open</code> in a terminal.</p></html>"""
_DIGEST = base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode()
_POLICY = f"default-src 'none'; script-src 'sha256-{_DIGEST}'; img-src data:; frame-ancestors 'none'"


def signed_out_page() -> HTMLResponse:
    return HTMLResponse(_PAGE, 401, {"Content-Security-Policy": _POLICY})
