import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from everwhen.extractors.cut import redacted_within
from everwhen.extractors.mask import MASK
from everwhen.extractors.redact import redact
from everwhen.extractors.redact_record import redacted
from support.secret_forms import forms, templates

# Assembled here, so that scanners do not take this file for a leak.
NOISE = "a1B2c3D4e5F6g7H8i9J0" * 2
HEX = "0123456789abcdef" * 2
TOKENS = [
    *(prefix + NOISE for prefix in ("sk-", "sk-ant-api03-", "sk-proj-", "sk_live_", "ghp_", "github_pat_", "glpat-")),
    *(prefix + NOISE for prefix in ("AIza", "ya29.", "npm_", "hf_", "gsk_", "xai-", "pypi-Ag", "whsec_", "xoxb-12-")),
    "sk-" + "x" * 40,
    "AKIA" + "Q3RSTUVW4XYZ5ABC",
    "dop_v1_" + HEX * 2,
    f"SG.{NOISE[:22]}.{NOISE}",
    f"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{NOISE}",
]
PEM = "-----BEGIN " + f"RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\n\n{NOISE}\n{NOISE}\nQw==\n"
PEM_END = "-----END RSA PRIVATE KEY-----"


@pytest.mark.parametrize("token", TOKENS)
@pytest.mark.parametrize("around", ["use {} here", '"a\\n{}"', "({}), then", "密钥{}。"])
def test_provider_keys_are_masked_and_the_rest_is_kept(token, around):
    assert redact(around.format(token)) == around.format(MASK)


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        ("staging needs DB_PASSWORD=@@ to start", "made-up-4471"),
        ("export PGPASSWORD=@@; psql", "swordfish"),
        ("export DB_PASSWORD='@@'", "two words"),
        ("DB_PASSWORD=@@", "p@ss&w0rd!"),
        ("DB_PASSWORD=@@", "my_secret_password"),
        ("DB_PASSWORD=@@", "Summer(2026)x"),
        ("API_TOKEN=@@ make", "abcdef"),
        ("STRIPE_KEY=@@", NOISE),
        ("aws_secret_access_key = @@", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYzzzzzzzKEY"),
        ('{"password": "@@", "user": "dana"}', 'hun\\"ter'),
        ('{\\"client_secret\\": \\"@@\\"}', "opensesame"),
        ('{"apiKey":"@@"}', "letters"),
        ('{"token": "@@"}', HEX),
        ('{"token": "@@"}', "made-up-token-value"),
        ("db:\n  password: @@\n  port: 5432", "swordfish"),
        ("db:\n  password: @@ # rotate\n", "swordfish"),
        ("  POSTGRES_PASSWORD: @@", "123456"),
        ("secret: |\n  @@\nnext: 1", "line one\n  line two"),
        ("login with password: @@ please", "hunter2"),
        ("login with password=@@ please", "swordfish"),
        ("the password is @@.", "hunter22"),
        ("run --password @@ --verbose", "swordfish"),
        ("run --api-key=@@ --verbose", "swordfish"),
        ("Server=db;User Id=sa;Password=@@;Timeout=3", "swordfish"),
        ("https://example.com/?access_token=@@&page=2", "swordfish"),
        ("<password>@@</password>", "swordfish"),
        ("//registry.example.com/:_authToken=@@", HEX),
        ("postgres://app:@@@db.example.com:5432/shop", "p@ss:word"),
        ("redis://:@@@localhost", "swordfish"),
        ("curl -H 'Authorization: Bearer @@' example.com", "swordfish"),
        ('{"Authorization": "Basic @@"}', "dXNlcjpwYXNz"),
        ("send Bearer @@ with it", NOISE),
        ("curl -H 'X-Api-Key: @@' example.com", HEX),
        ("curl -u dana:@@ example.com", "swordfish"),
        ("mysql -u root -p@@ shop", "swordfish"),
        ("CREATE USER app WITH PASSWORD '@@';", "swordfish"),
        ("SECRET_KEY=@@ next", NOISE * 200),
        ("key:\n@@\nafter", PEM + PEM_END),
        ('{"pem": "@@\\n"}', (PEM + PEM_END).replace("\n", "\\n")),
        ("@@\nand the output was cut", PEM.rstrip()),
    ],
)
def test_secrets_are_known_by_what_stands_around_them(around, secret):
    assert redact(around.replace("@@", secret, 1)) == around.replace("@@", MASK, 1)


@pytest.mark.parametrize(
    "text",
    [
        f"fixed in {HEX}01234567, session 5b613073-e70b-48a1-b6ae-c6aaa99ec2b1",
        f"sha256:{HEX * 2}",
        "token = next(tokens)\npassword = request.form['password']\nself.secret = secret",
        "connect(user=user, password=password)\nconnect(password=args.password, api_key=key)",
        "def login(password: str, token: Token | None = None) -> None:",
        "    password: str\n    api_key: Optional[str] = None",
        "if password == other or token != expected: pass",
        'const apiKey = process.env.API_KEY;\nAPI_KEY = os.environ["API_KEY"]',
        "DB_PASSWORD=$DB_PASSWORD TOKEN=${TOKEN} SECRET=$(cat file) password: ${{ secrets.DB }}",
        "Authorization: Bearer $TOKEN, or Authorization: Bearer <token>",
        "max_tokens=4096, token_count: 17, MAX_TOKENS=100, key=lambda row: row.id",
        'input("Password: ") + input("Again: ")',
        "the token: it expires. The secret is caching. Bearer authentication is used.",
        "--- PASS: TestRun2Times (0.00s)\nPWD=/home/dana",
        "git@github.com:acme/api.git, ssh://git@example.com:22/api, http://localhost:8080/a@b",
        "task-management-system-for-agents, sk-learn-compatible-estimators-for-graphs",
        "the --password flag is gone",
        '{"key": "user:17", "primary_key": "id", "password": null}',
        "wrap it in `<private>` to hide it",
    ],
)
def test_hashes_ids_code_and_prose_are_kept(text):
    assert redact(text) == text


def test_secrets_in_prose_files_command_lines_and_code_are_masked_once_and_for_all():
    masked = [(secret, redact(text)) for text, secret in forms(every=7)]
    assert [text for secret, text in masked if secret in text] == []
    assert [text for _, text in masked[::5] if redact(text) != text] == []


def test_talk_of_secrets_and_commands_and_code_without_them_are_kept():
    assert [redact(text) for text in templates("harmless_forms.txt") if redact(text) != text] == []


@pytest.mark.parametrize(
    "around",
    [
        "the password for staging is @@, so use it",
        "**Password:** @@",
        "machine db login dana password @@",
        "db:5432:shop:app:@@",
        "- name: DB_PASSWORD\n  value: @@\n- name: PORT\n  value: 80",
        "redis-cli -p 6379 -a @@ ping",
        "echo @@ | docker login -u dana --password-stdin",
        'driver(uri, auth=("neo4j", "@@"))',
        "my token is @@. I repeat, too far from that word to be known but by being the same: \n\n\n\n@@",
    ],
)
def test_only_the_secret_goes(around):
    assert redact(around.replace("@@", "plum7-Xy9")) == around.replace("@@", MASK)


def test_an_id_of_ours_is_kept_beside_talk_of_secrets_unless_it_is_given_as_one():
    line = "Pin the credential helper. [2026-09-27, claude-code, fact_8de0e31390108a893061]"
    assert redact(line) == line != redact(line.replace("fact_", "live_"))
    assert "fact_" not in redact("password=fact_8de0e31390108a893061")


def test_names_may_be_random_and_a_value_is_a_secret_by_its_predicate():
    names = {"key": f"user:{NOISE}", "session": NOISE, "endCursor": NOISE, "files": [f"tmp/{NOISE}"]}
    assert redacted(names | {"text": NOISE}) == names | {"text": MASK}
    fact = {"subject": "staging", "predicate": "db_pass", "value": "swordfish", "text": "staging: swordfish"}
    assert redacted(fact) == fact | {"value": MASK, "text": f"staging: {MASK}"}


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a <private>b\nc</private> d <PRIVATE>e</PRIVATE> f", "a  d  f"),
        ("a <private>b <private>c</private> d</private> e", "a  e"),
        ("a <private>never closed", f"a {MASK}"),
        ('a <private reason="x > y" for=me>b</private> c', "a  c"),
        ("the log says: connection to <private> failed.\nWhy?", "the log says: connection to <private> failed.\nWhy?"),
        ("host=<private> a <private>b</private> c", "host=<private> a  c"),
        ("error at <private>: a <private> b\nc", "error at <private>: a <private> b\nc"),
        ("<private> the error in my log\nb", MASK),
        ("a </private> b", "a </private> b"),
    ],
)
def test_private_spans_are_dropped(text, kept):
    assert redact(text) == kept


def test_a_lone_surrogate_is_replaced_and_a_split_pair_is_joined():
    assert redact("deploy \ud83d failed \ud83c\udf89") == "deploy \ufffd failed 🎉"


PIECES = [
    *("password", "DB_PASSWORD", "token", "api_key", "=", ": ", " ", "\n", '"', "'", "\\", "://", "@", ":", "a", "|"),
    *("Bearer ", "Authorization", "<private>", "</private>", MASK, "hunter2", "--", "curl -u ", "mysql ", "-p", "&"),
    *(" is ", "echo ", "$ ", "login ", "auth(", ", ", " / ", "admin", "value: ", "Xy9!", "<private a=", ">"),
    *(PEM, PEM_END, NOISE, "sk-", "eyJ", ".", "\ud83d", "İ", ")", "]"),
]


@settings(max_examples=600, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_redacting_twice_changes_nothing_more(text):
    once = redact(text)
    assert redact(once) == once
    once.encode()


def test_cut_text_fits_says_so_and_shows_no_part_of_a_secret_at_the_cut():
    for padding in range(700, 820, 7):
        cut = redacted_within("é" * (padding // 2) + f" {TOKENS[0]} " + "z" * 50_000, 1_000)
        assert len(cut.encode()) <= 1_000
        assert cut.endswith(" characters]")
        assert "sk-" not in cut
