"""`--include` and `--exclude`, which take patterns as .gitignore does."""

from collections.abc import Sequence
from dataclasses import dataclass

from pathspec import GitIgnoreSpec


@dataclass(frozen=True)
class PathFilter:
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()

    def allows(self, path: str) -> bool:
        included = not self.include or GitIgnoreSpec.from_lines(self.include).match_file(path)
        return included and not GitIgnoreSpec.from_lines(self.exclude).match_file(path)
