"""The table of languages."""

from mutants.catalogue import CATEGORIES
from mutants.go.language import Go
from mutants.grammars.c import C
from mutants.grammars.csharp import CSharp
from mutants.grammars.kotlin import Kotlin
from mutants.grammars.php import Php
from mutants.grammars.ruby import Ruby
from mutants.java.language import Java
from mutants.javascript.language import JavaScript
from mutants.language import Language
from mutants.outline import Outline
from mutants.python.language import Python
from mutants.rust.language import Rust

LANGUAGES: tuple[Language, ...] = (
    Python(),
    JavaScript(),
    Go(),
    Java(),
    Rust(),
    CSharp(),
    Kotlin(),
    Ruby(),
    C(),
    Php(),
)
NOT_SOURCE = "not source in a supported language"

_UNKNOWN = Language()


def language_of(path: str) -> Language:
    return next(
        (each for each in LANGUAGES if path.endswith((*each.suffixes, *each.other_suffixes))), _UNKNOWN
    )


def is_source(path: str) -> bool:
    return path.endswith(language_of(path).suffixes)


def has_outline(path: str) -> bool:
    return is_source(path) and language_of(path).has_outline


def outline_of(path: str, data: bytes) -> Outline:
    """Raises `Unreadable`."""
    return language_of(path).outline(path, data)


def has_inline_tests(path: str) -> bool:
    """Whether its language keeps tests inside source files."""
    return language_of(path).test_mark is not None


def known_categories() -> tuple[str, ...]:
    added = (operator.category for language in LANGUAGES for operator in language.added_operators())
    return tuple(dict.fromkeys([*CATEGORIES, *added]))


def known_operators() -> list[str]:
    return sorted({op.name for each in LANGUAGES for op in (*each.operators(), *each.added_operators())})
