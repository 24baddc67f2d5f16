"""`everwhen open` gets a code with its token, and the browser trades the code for a session."""

import time
from typing import Literal

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse, PlainTextResponse
from pydantic import BaseModel

from ....schema.errors import Forbidden
from ...caller import Caller
from ...runtime import Runtime
from ..access.sessions import SignInCodes, cookie_name, new_session, session_key

_PAGE = """<!doctype html><html lang="en" data-key="{key}" data-page="{page}"><title>everwhen</title>
<link rel="icon" href="/web/icon.svg"><script src="/web/sign_in.js"></script>
<noscript>The explorer needs JavaScript.</noscript></html>"""
_POLICY = "default-src 'none'; script-src 'self'; img-src 'self'; frame-ancestors 'none'"


class CodeRequest(BaseModel):
    page: Literal["explorer", "playground"] = "explorer"


def attach(app: FastAPI, runtime: Runtime) -> None:
    codes = SignInCodes()

    @app.post("/sign-in-codes")
    async def make_code(request: Request, wanted: CodeRequest) -> dict[str, str]:
        caller = request.state.caller
        # A session that could make codes would never expire.
        if caller not in (Caller(), Caller(reviewer=True)) or "authorization" not in request.headers:
            raise Forbidden("Only the home's own token signs a browser in. Run `everwhen open`.")
        page = "/" if wanted.page == "explorer" else "/graphql"
        return {"path": f"/sign-in?code={codes.make(caller.reviewer, page)}"}

    @app.get("/sign-in")
    async def sign_in(code: str = "") -> Response:
        granted = codes.spend(code)
        if granted is None:
            return PlainTextResponse("This link has been used, or has expired. Run `everwhen open` again.\n", 401)
        reviewer, page = granted
        session = new_session(runtime.home, reviewer, time.time())
        content = _PAGE.format(key=session_key(runtime.home, session), page=page)
        response = HTMLResponse(content, headers={"Content-Security-Policy": _POLICY})
        response.set_cookie(cookie_name(runtime.home), session, httponly=True, samesite="strict")
        return response
