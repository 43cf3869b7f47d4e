"""Why a command that works for the user may fail in a checkout."""

import re

from calibrate.git.change import Change

# Not Go's or cargo's, which fetch what each commit asks for.
_DEPENDENCIES = re.compile(
    r"(^|/)(package(-lock)?\.json|pnpm-lock\.yaml|(yarn|bun|uv|poetry|pdm|Pipfile|Gemfile|composer)\.lock|"
    r"pyproject\.toml|setup\.(py|cfg)|requirements[^/]*\.txt)$"
)
_RECIPE = "docs/guides/proving.md has a --setup-cmd that"


def why_it_may_fail(change: Change) -> str:
    git, commit = change.repo.git, change.commit.id
    said = []
    if git.attempt("grep", "-qF", "filter=lfs", commit, "--", "*.gitattributes")[0] == 0:
        said.append(
            f"This commit keeps files in Git LFS, and a checkout holds only their pointers: {_RECIPE} brings them."
        )
    _, changed, _ = git.attempt("diff-tree", "-r", "--name-only", "-z", commit, "HEAD", "--")
    paths = changed.decode(errors="replace").split("\0")
    if "go.mod" in paths and "go.mod" not in change.entries:
        said.append("This commit is from before go.mod, so `go test` cannot run there.")
    if manifests := [*filter(_DEPENDENCIES.search, paths)]:
        said.append(
            f"{manifests[0]} has changed since this commit, so it may need other dependencies than today's: "
            f"{_RECIPE} installs each commit's own."
        )
    said.append(
        "The command runs at the top of a fresh checkout, with no ignored files and no submodules: "
        "bring those with --copy or --link, or make them with --setup-cmd. "
        "If the tests need a service, such as a database, check that it is up."
    )
    return " ".join(said)
