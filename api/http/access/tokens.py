"""Tokens issued to others. The home keeps only their hashes, and the daemon sees a change at once."""

import hashlib
import json
import re
import secrets
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

from ....graph.home import Home, replace_private_file
from ....schema.errors import BadInput, Conflict, NotFound, SetupError
from ...caller import REVIEW_TOKEN_FILE, Caller

_FILE_NAME = "tokens.json"
_NAME = re.compile(r"\w[\w.@-]{0,63}")


@dataclass(frozen=True)
class IssuedToken:
    name: str
    sha256: str
    read_only: bool
    projects: list[str] | None
    issued_at: str

    def caller(self) -> Caller:
        return Caller(self.name, self.read_only, None if self.projects is None else frozenset(self.projects))


def digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def issued_tokens(home: Home) -> list[IssuedToken]:
    path = home.file(_FILE_NAME)
    try:
        with open(path, encoding="utf-8") as file:
            return [IssuedToken(**entry) for entry in json.load(file)["tokens"]]
    except FileNotFoundError:
        return []
    except (ValueError, TypeError, KeyError) as error:
        raise SetupError(f"{path} is damaged. Delete it, and issue the tokens again.") from error


def issue(home: Home, name: str, read_only: bool, projects: list[str] | None) -> str:
    """Returns the token, which cannot be shown again."""
    from filelock import FileLock

    if not _NAME.fullmatch(name) or name.lower() == Caller().name:
        raise BadInput(f"A token's name is up to 64 letters, digits and . @ - _, and is not {Caller().name!r}.")
    token = "everwhen_" + secrets.token_hex(32)
    home.ensure()
    with FileLock(home.file(_FILE_NAME + ".lock")):
        tokens = issued_tokens(home)
        if any(known.name == name for known in tokens):
            raise Conflict(f"There is a token named {name}. Revoke it first, or choose another name.")
        now = datetime.now(UTC).isoformat(timespec="seconds")
        _save(home, [*tokens, IssuedToken(name, digest(token), read_only, projects, now)])
    return token


def revoke(home: Home, name: str) -> None:
    from filelock import FileLock

    home.ensure()
    with FileLock(home.file(_FILE_NAME + ".lock")):
        tokens = issued_tokens(home)
        if all(known.name != name for known in tokens):
            raise NotFound(f"There is no token named {name!r}. See `everwhen token list`.")
        _save(home, [known for known in tokens if known.name != name])


def caller_for_token(home: Home, token: str) -> Caller | None:
    given = digest(token)  # Comparing hashes takes the same time however much of a guess is right.
    if given == digest(home.token()):
        return Caller()
    if given == digest(home.secret(REVIEW_TOKEN_FILE)):
        return Caller(reviewer=True)
    return next((known.caller() for known in issued_tokens(home) if known.sha256 == given), None)


def _save(home: Home, tokens: list[IssuedToken]) -> None:
    content = {"version": 1, "tokens": [asdict(token) for token in tokens]}
    replace_private_file(home.file(_FILE_NAME), json.dumps(content, indent=2) + "\n")
