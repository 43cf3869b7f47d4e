"""A commit's Rust files that only tests bring in."""

from collections.abc import Iterator

from calibrate.git.history import files_naming
from calibrate.git.repository import Repository
from mutants.rust.modules import is_test_module


def only_serves_tests(repo: Repository, commit: str, path: str) -> bool:
    def rust_files(word: str) -> Iterator[tuple[str, bytes]]:
        for name in files_naming(repo, commit, [word], ["*.rs"]):
            # A name that is not UTF-8 leads to no file, which declares nothing.
            yield name, repo.git.attempt("cat-file", "blob", f"{commit}:{name}")[1]

    return is_test_module(path, rust_files)
