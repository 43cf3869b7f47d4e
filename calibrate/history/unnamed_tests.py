"""A commit's source files that only tests bring in, though no name says so."""

from collections.abc import Iterator

from calibrate.git.history import files_naming
from calibrate.git.repository import Repository
from mutants.languages import language_of


def only_serves_tests(repo: Repository, commit: str, path: str) -> bool:
    language = language_of(path)

    def search(word: str) -> Iterator[tuple[str, bytes]]:
        for name in files_naming(repo, commit, [word], [f"*{suffix}" for suffix in language.suffixes]):
            # A name that is not UTF-8 leads to no file, which declares nothing.
            yield name, repo.git.attempt("cat-file", "blob", f"{commit}:{name}")[1]

    return language.is_test_module(path, search)
