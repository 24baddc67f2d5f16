"""A link that signs a browser in."""

import httpx

from ...graph.home import Home
from ...schema.errors import DaemonUnavailable, error_for
from ..caller import REVIEW_TOKEN_FILE
from ..control.lifecycle import ensure_running


def sign_in_link(home: Home, playground: bool = False, review: bool = False) -> str:
    url = ensure_running(home)
    token = home.secret(REVIEW_TOKEN_FILE) if review else home.token()
    try:
        answer = httpx.post(
            f"{url}/sign-in-codes",
            json={"page": "playground" if playground else "explorer"},
            headers={"Authorization": f"Bearer {token}"},
            timeout=60,
            trust_env=False,  # A proxy must not see the token.
        ).json()
    except (httpx.HTTPError, ValueError) as error:
        raise DaemonUnavailable(f"The daemon at {url} did not answer ({error}). Try `everwhen restart`.") from error
    for refusal in answer.get("errors", ()):
        raise error_for(refusal["extensions"]["code"], refusal["message"])
    return f"{url}{answer['path']}"
