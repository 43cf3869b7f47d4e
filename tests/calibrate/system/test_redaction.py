"""Secrets go in every spelling, and nothing else changes."""

import base64
import json
import shlex
import subprocess
import sys
from urllib.parse import quote, quote_plus

import pytest

from calibrate.system import redaction
from calibrate.system.redaction import HIDDEN, learn_secrets, redact

KEY = "q7Zr2Lw9Xk4Tn8Vb3Hs6"
ODD = f'/{KEY} "ü"+&\\x'


@pytest.fixture(autouse=True)
def no_commands(monkeypatch):
    monkeypatch.setattr(redaction, "_of_commands", set())


@pytest.mark.parametrize(
    "spell",
    [
        str,
        repr,
        quote,
        quote_plus,
        json.dumps,
        lambda value: json.dumps(json.dumps(value, ensure_ascii=False)),
        lambda value: json.dumps(value).replace("/", "\\/"),
        lambda value: base64.b64encode(value.encode()).decode(),
    ],
)
def test_a_variable_is_hidden_whole_in_each_spelling(monkeypatch, spell):
    monkeypatch.setenv("SHOP_PASS", ODD)
    assert redact(spell(ODD)).strip("\"'\\") == HIDDEN


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PGPASSWORD", KEY),
        ("SECRET_KEY_BASE", KEY),
        ("SHOP_PAT", KEY),
        ("SIGNING_KEY", f"first line\n{KEY}\nlast line"),
        ("DATABASE_URL", f"postgres://shop:{KEY}@db/shop"),
        ("SHOP_ACCOUNT", json.dumps({"client_secret": KEY})),
        ("SHOP_CUSTOM_HEADERS", f"X-Team: shop\nAuthorization: Bearer {KEY}"),
    ],
)
def test_the_secret_part_of_a_variable_is_hidden_alone(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    assert redact(f"first line, shop, {KEY}.") == f"first line, shop, {HIDDEN}."


@pytest.mark.parametrize(
    "arguments",
    [
        "--password=tr0ub4dor",
        "-u me:tr0ub4dor",
        "-H 'X-Api-Key: tr0ub4dor'",
        """-d '{"password": "tr0ub4dor"}'""",
        "'https://host/review?a=1&token=tr0ub4dor'",
        "-c " + shlex.quote("DB_PASS='tr0ub4dor' review"),
        KEY,
    ],
)
def test_an_argument_is_hidden_when_it_is_echoed(arguments):
    learn_secrets(f"review {arguments}")
    assert redact(f"refused\\n{KEY if arguments == KEY else 'tr0ub4dor'}!") == f"refused\\n{HIDDEN}!"


def test_a_password_that_is_a_word_is_hidden_only_after_its_name(monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "postgres")
    assert redact("DB_PASSWORD=postgres in postgres.py") == f"DB_PASSWORD={HIDDEN} in postgres.py"


@pytest.mark.parametrize(
    "key",
    [
        "sk-ant-" + KEY,
        "ghp_" + KEY,
        "AKIA" + KEY[:16].upper(),
        "xoxb-" + f"12-34-{KEY.lower()}",
        "sk_live_" + KEY * 2,
        f"eyJ{KEY}.eyJ{KEY}.{KEY}",
    ],
)
def test_a_key_that_nobody_named_is_known_by_its_format(key):
    assert json.loads(redact(json.dumps([f"saw\n{key}", "x"]))) == [f"saw\n{HIDDEN}", "x"]


def test_the_body_of_a_private_key_is_hidden():
    block = "-----BEGIN PRIVATE {0}-----\n{1}\n-----END PRIVATE {0}-----"
    assert redact(json.dumps(block.format("KEY", f"{KEY}\nAb=="))) == json.dumps(block.format("KEY", HIDDEN))


def test_text_with_no_secret_stays_as_it_is(monkeypatch, tmp_path):
    settings = {
        "SORT_KEY": "created_at",
        "TOKENIZER": "bert-base-uncased",
        "MAX_TOKEN": "4096",
        "SSH_PRIVATE_KEY": str(tmp_path),
        "GIT_AUTHOR_NAME": "developer2000x",
        "BUILD": KEY,
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    learn_secrets(f"review --auth oauth --pass security --token $TOKEN -k TestSha256Base64Encode {'a1' * 20}")
    said = [
        *(f"{name}={value}" for name, value in settings.items()),
        *("--auth oauth --pass security --token $TOKEN", "TestSha256Base64Encode", "a1" * 20),
        *(
            "http://localhost:3000",
            "@owner",
            "postgres://${USER}:${PASSWORD}@db",
            "password = read_password()",
        ),
        *("Bearer authentication-scheme", "sk-fading-circle-wrapper", f"sha512-{KEY}AKIA{KEY.upper()}"),
    ]
    text = json.dumps(said, separators=(",", ":"))
    assert redact(text) == text


def test_ordinary_output_does_not_load_the_scanner():
    said = f"src/cart/AbstractShoppingCartFactory.java:12 at {'a1' * 20}"
    code = f"import sys, calibrate.system.redaction as r; r.redact({said!r}); sys.exit('detect_secrets' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
