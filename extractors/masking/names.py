"""Finding the words and identifiers that name a secret: "password", `DB_PASS`, `apiKey`. Hooks import this."""

from __future__ import annotations

import re

# `token` and `key` mean many things, so their value must look the part.
MAYBE = 1
# `API_KEY`, `client_secret`, "access token".
SECRET = 2
# A person chose its value, which may be any word.
PASSWORD = 3

# Words that name no secret, and often stand near one.
HINTS = ("username", "encrypt", "encrypted", "unlock", "unlocked", "authenticate")
LOGINS = ("cred", "creds", "credential", "credentials", "login", "log in", "logged in", "sign in", "username")

_OTHER_SPELLINGS = (
    *("passwort", "kennwort", "contraseña", "contrasena", "senha", "mot de passe", "wachtwoord", "hasło", "haslo"),
    *("lösenord", "passord", "adgangskode", "salasana", "şifre", "heslo", "jelszó", "пароль", "密码", "密碼", "口令"),
    *("パスワード", "비밀번호", "mật khẩu", "kata sandi", "clave", "mdp", "密钥", "p/w", "passw0rd"),
)
_STEMS = (
    *("pass", "pw", "psw", "psk", "pin", "secret", "token", "key", "cred", "auth", "salt", "pepper", "cookie"),
    *("login", "log in", "logged in", "sign in", "sess", "otp", "pat", "seed", "mnemonic", "licen", "code", "bearer"),
    *("username", "encrypt", "unlock", "pasw", "hmac", "signing"),
)
_PASSWORDS = ("password", "passwords", "passwd", "passphrase", "passcode", "pword", "pswd", "psw", "psk", "pasword")
# As in `requirepass` and `bindpw`.
_JOINED_OWNERS = ("require", "store", "key", "bind", "user", "auth", "new", "old", "mail", "proxy", "pg")
_KINDS_OF_KEY = (
    *("api", "access", "secret", "private", "priv", "signing", "encryption", "master", "license", "licence", "auth"),
    *("account", "app", "client", "service", "session", "subscription", "admin", "role", "shared", "deploy", "hmac"),
    *("refresh", "bearer", "bot", "jwt", "aes", "product", "activation", "recovery", "unseal", "root", "webhook"),
    *("application", "consumer", "integration", "routing", "write", "wifi", "stream", "security", "personal", "vault"),
)
# After these, "pass" is no verb.
_OWNERS = (
    *("db", "keystore", "store", "account", "email", "router", "prod", "staging", "database", "root", "admin"),
    *("wifi", "sudo", "ssh", "mysql", "postgres", "redis", "smtp", "ftp", "vpn", "my"),
)
_PLAIN_KINDS = (
    *("public", "pub", "primary", "foreign", "cache", "sort", "partition", "idempotency", "storage", "object", "page"),
    *("publishable", "next", "max"),
)
# `PASSWORD_FILE` and `token_count` are about a secret, and hold none.
_ABOUT = (
    " file files path dir name names id ids url uri endpoint length len count type field label ref env var header"
    " prefix policy ttl expiry expires expiration timeout size limit limits usage min max enabled required stdin"
    " command cmd algorithm method provider format pattern regex error message text prompt placeholder hint reset"
    " input index version arn mode store manager context encoder authentication encryption strength rules at age"
    " lifetime budget user username host port helper source selector go py js ts tsx jsx rs rb java kt php md txt json"
    " yaml yml toml sh html "
)
# Between a name and a word, these say that the word is something else.
NOT_A_SECRET = (
    r"(?i)\b(?:commit|hash|sha\d*|ids?|digest|checksum|fingerprint|revision|named?|called|file|branch|line)\b"
)
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
_MOST_CHARS = 60


class Name:
    """`word` is the part that names a secret, in lower case."""

    __slots__ = ("end", "start", "strength", "text", "word")

    def __init__(self, text: str, start: int, end: int, word: str, strength: int) -> None:
        self.text, self.start, self.end, self.word, self.strength = text[start:end], start, end, word, strength


def names_in(text: str, lower: str) -> list[Name]:
    """`lower` is the text in lower case, and as long."""
    found: list[Name] = []
    done = 0
    for place, stem in sorted(_places(lower)):
        if place < done and stem not in _OTHER_SPELLINGS:
            continue
        if stem in _OTHER_SPELLINGS or " " in stem:
            name = Name(text, place, place + len(stem), stem, PASSWORD if stem in _OTHER_SPELLINGS else MAYBE)
            if not stem.isascii() or not lower[name.end : name.end + 1].isalpha():
                found.append(name)
            continue
        before, after = text[max(done, place - _MOST_CHARS) : place], text[place : place + _MOST_CHARS]
        start = place - len(before) + len(before.rstrip(_NAME_CHARACTERS))
        end = place + len(after[: len(after) - len(after.lstrip(_NAME_CHARACTERS))].rstrip(".-"))
        done = end
        earlier = lower[max(0, start - 20) : start]
        word, strength = _judge(text[start:end], earlier[:-1].rpartition(" ")[2] if earlier[-1:] == " " else "")
        # Beside a user's name, "pass" is no verb either.
        if word == "pass" and text[end : end + 1] == ":" and text[start:end] != "PASS":
            is_login = any(each in lower[max(0, start - 60) : start] for each in ("user", "email", "login"))
            strength = PASSWORD if is_login else strength
        if strength:
            found.append(Name(text, start, end, word, strength))
    return sorted(found, key=lambda name: name.start)


def _places(lower: str) -> list[tuple[int, str]]:
    """Searching for substrings costs a hook less than compiling a pattern of them."""
    places = []
    for stem in (*_STEMS, *_OTHER_SPELLINGS):
        place = lower.find(stem)
        while place >= 0:
            places.append((place, stem))
            place = lower.find(stem, place + len(stem))
    return places


def _judge(name: str, word_before: str) -> tuple[str, int]:
    is_one_word = name.isalpha() and name[1:].islower()
    words = (
        [name.lower()] if is_one_word else [each.lower() for each in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
    )
    best = ("", 0)
    for place, word in enumerate(words):
        strength = _strength(word, words[place - 1] if place else word_before, name, is_qualified=place > 0)
        rest = words[place + 1 :]
        if strength and rest and f" {rest[-1]} " in _ABOUT:
            strength = 0
        elif rest and not set(rest) <= {
            "base",
            "value",
            "data",
            "material",
            "string",
            "text",
            "prod",
            "staging",
            "dev",
            "old",
            "new",
            "b",
        }:
            strength = min(strength, SECRET if strength == PASSWORD and name.isupper() else MAYBE)
        if strength and strength >= best[1]:
            best = (word, strength)
    return best


def _strength(word: str, kind: str, name: str, is_qualified: bool) -> int:
    if is_qualified and kind in (*_PLAIN_KINDS, "first", "second", "last", "render", "no", "has", "is", "use", "show"):
        return 0
    stem = word.removesuffix("pwd").removesuffix("pw").removesuffix("pass")
    if (
        word.endswith(_PASSWORDS)
        or word == "masterauth"
        or (stem != word and stem.endswith((*_OWNERS, *_JOINED_OWNERS)))
    ):
        return PASSWORD
    if word in ("pass", "pwd", "pw"):
        is_sure = (
            is_qualified or name.lstrip("-") in ("pw", "PW", "pwd", "Pwd") or name.startswith("--") or kind in _OWNERS
        )
        return PASSWORD if is_sure else MAYBE * (name != "PWD")
    if word == "key" and kind in ("wifi", "wpa", "wep", "preshared"):
        return PASSWORD
    if word.endswith(("secret", "authtok")) or (
        word in ("hmac", "signing", "auth", "creds", "credentials") and is_qualified and name.isupper()
    ):
        return SECRET
    if word.endswith(("key", "token", "keys", "tokens")):
        stem = word.removesuffix("s").removesuffix("key").removesuffix("token")
        if (stem or kind).endswith(_KINDS_OF_KEY):
            return MAYBE if word[-1] == "s" else SECRET
        if word == "token" and is_qualified and name.isupper():
            return SECRET
        return MAYBE * (not stem and word != "tokens" and kind not in _PLAIN_KINDS)
    if word in ("code", "codes"):
        kinds = ("recovery", "backup", "access", "door", "alarm", "unlock", "verification", "2fa", "mfa", "one-time")
        return MAYBE * (kind in kinds)
    weak = ("secrets", "cred", "creds", "credential", "credentials", "auth", "authorization", "salt", "pepper", "pin")
    others = ("cookie", "login", "otp", "totp", "seed", "mnemonic", "bearer", "license", "licence")
    is_cookie = word.endswith(("sessid", "sessionid")) and (name.isupper() or name == "sessionid")
    return MAYBE * (word in weak or word in others or word in HINTS or is_cookie or (word == "pat" and "PAT" in name))
