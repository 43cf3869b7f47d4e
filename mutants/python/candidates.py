"""Python source in, candidates out."""

from collections.abc import Iterator, Sequence
from functools import partial

import libcst as cst

from mutants.candidate import Candidate, SourceFile
from mutants.catalogue import BadOperator
from mutants.operator import Operator, by_node_type
from mutants.outline import Unreadable
from mutants.plant import Skip
from mutants.python import compiled
from mutants.python.depth import is_too_deep
from mutants.python.giveaways import SKIP_MARK
from mutants.python.ignored import IGNORED_RULES
from mutants.python.mutation import Mutation
from mutants.python.plugins import added_operators
from mutants.python.regions import Region, find_regions
from mutants.python.render import edits_wanted_lines, render
from mutants.python.tree import PythonFile, RegionTree, Site
from mutants.text import decode

_TOO_DEEP = "nested too deeply to parse safely"


def python_candidates(source: SourceFile, operators: Sequence[Operator]) -> Iterator[Candidate | Skip]:
    """The candidates in the wanted lines, and a skip for each part that cannot be edited."""
    lines = decode(source.data).lines
    try:
        module = compiled.parse(source.data)
        regions = list(find_regions(module.body, lines))
    except (RecursionError, MemoryError):
        yield Skip(file=source.path, reason=_TOO_DEEP)
        return
    except (SyntaxError, ValueError):
        # libcst reads newer syntax than the running Python, so let it try the whole file.
        module, regions = None, [Region(1, len(lines))]

    file, dispatch = PythonFile(source, lines, module), by_node_type(operators)
    for region in regions:
        if not source.touches(region.first, region.last):
            continue
        try:
            yield from _region_candidates(file, region, dispatch)
        except (Unreadable, RecursionError) as error:
            cause = error if isinstance(error, Unreadable) else _TOO_DEEP
            yield Skip(file=source.path, reason=f"lines {region.first}-{region.last}: {cause}")


def _region_candidates(
    file: PythonFile, region: Region, dispatch: dict[type | str, list[Operator]]
) -> list[Candidate]:
    if is_too_deep("\n".join(file.lines[region.first - 1 : region.last])):
        raise Unreadable(_TOO_DEEP)
    candidates = []
    for site in _plantable_sites(RegionTree(file, region)):
        for operator in dispatch.get(type(site.node), ()):
            try:
                mutations = list(operator.mutate(site.node, site))
            except cst.CSTValidationError:
                continue  # Such as a keyword put where the author left no spaces.
            except Exception as error:
                if operator not in added_operators():
                    raise
                raise BadOperator(
                    f"The operator `{operator.name}` raised {error!r} on {file.source.path}."
                ) from error
            for mutation in mutations:
                if line := _wanted_line(site, mutation):
                    make = partial(render, site, operator, mutation)
                    path, function = file.source.path, site.function_name
                    candidates.append(Candidate(path, line, operator.category, operator.name, function, make))
    return candidates


def _plantable_sites(tree: RegionTree) -> Iterator[Site]:
    ignored: set[int] = set()
    resume = 0
    for site in tree.sites:
        if site.index < resume:
            continue
        if rule := IGNORED_RULES.get(type(site.node)):
            ignored.update(map(id, rule(site.node, site)))
        if id(site.node) in ignored:
            resume = site.stop
        else:
            yield site


def _wanted_line(site: Site, mutation: Mutation) -> int | None:
    """The mutation's first line, unless it falls outside the wanted lines or on a marked one."""
    file = site.tree.file
    first, last = site.of(mutation.focus or mutation.target).lines
    if not file.source.touches(first, last):
        return None
    top, bottom = site.of(mutation.target).lines
    if any(SKIP_MARK.search(line) for line in file.lines[top - 1 : bottom]):
        return None
    wanted = file.source.lines
    partly_wanted = wanted is not None and not wanted.issuperset(range(first, last + 1))
    return None if partly_wanted and not edits_wanted_lines(site, mutation) else first
