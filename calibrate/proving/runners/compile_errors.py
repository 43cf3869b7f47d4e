"""Compilers' errors, in the output of a command that both builds and tests."""

import re

_COMPILE_ERROR = re.compile(
    r"""
      \.(?:java|kts?|scala|swift|zig|[ch](?:c|pp|xx)?|mm?):\d+(?::\d+)?:\ (?:fatal\ )?error:\ (?!-\[|\w+\.test)
    | ^\[ERROR\]\ (?:COMPILATION\ ERROR|.*\.(?:java|kt):\ ?[\[(]\d+,) | ^e:\ .*\.kts?\b
    | \berror\ (?:TS|CS|FS)\d{4,5}: | ^error(?:\[E\d{4}\]|:\ could\ not\ compile)
    | \[(?:build|setup)\ failed\] | ^\S+\.go:\d+:\d+:\ | \bundefined\ reference\ to\b | \bCompilation\ failed\b
    """,
    re.VERBOSE | re.MULTILINE,
)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


def plain(output: bytes | str) -> str:
    return _COLOUR.sub("", output if isinstance(output, str) else output.decode(errors="replace"))


def shows_compile_error(output: str) -> bool:
    return bool(_COMPILE_ERROR.search(plain(output)))
