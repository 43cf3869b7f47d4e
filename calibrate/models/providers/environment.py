"""Reads keys, addresses and headers. No message quotes a value, since a bad one may hold a secret."""

import re
from collections.abc import Mapping
from urllib.parse import urlsplit

from calibrate.models.providers.endpoint import NoProvider


def read_key(env: Mapping[str, str], variable: str) -> str:
    key = env.get(variable, "").strip()
    # The HTTP library would quote such a key in its error.
    if not (key.isascii() and key.isprintable()):
        raise NoProvider(f"{variable} holds a line break or a character that no key has. Set it again.")
    return key


def read_headers(env: Mapping[str, str], variable: str) -> tuple[tuple[str, str], ...]:
    lines = filter(None, map(str.strip, env.get(variable, "").split("\n")))
    headers = [re.fullmatch(r"([\w.-]+) *:[ \t]*([ -~]*)", line, re.ASCII) for line in lines]
    if not all(headers):
        raise NoProvider(f"{variable} must hold one header a line, as `Name: value`, in ASCII. Set it again.")
    return tuple((header[1], header[2]) for header in headers if header)


def read_url(url: str, source: str) -> tuple[str, str | None]:
    """The address, and apart from it the `api-version` that Azure takes as a query."""
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not url.isprintable() or " " in url:
        raise NoProvider(f"{source} is not an http or https address, such as http://localhost:11434/v1.")
    version = re.fullmatch(r"api-version=([\w.-]+)", parts.query)
    if "@" in parts.netloc or (parts.query and not version) or parts.fragment:
        raise NoProvider(
            f"{source} holds a user name, a password or a query other than api-version, which reports would "
            "show. Leave that out, and give the key in its environment variable."
        )
    # Azure's portal shows the address of the call, and the SDK adds that path itself.
    return url.partition("?")[0].removesuffix("/chat/completions"), version[1] if version else None
