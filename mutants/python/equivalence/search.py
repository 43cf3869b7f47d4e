"""Make up samples, and look for one in which the two expressions differ."""

import ast
import builtins
import itertools
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from mutants.python.ast_syntax import dotted_name, integer
from mutants.python.equivalence.difference import Rewrite, innermost
from mutants.python.equivalence.interpreter import UNKNOWN, Interpreter, plain
from mutants.python.equivalence.kinds import kinds_in
from mutants.python.equivalence.model import OBJECT, Unsupported
from mutants.python.equivalence.scope import Namespace

_MAX_SAMPLES = 200
_MAX_EXAMPLE = 400
_MAX_LITERAL = 40
_PYTHON_ERRORS = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


@dataclass(frozen=True)
class _Raised:
    error: type[Exception]


class _Inputs:
    """The names, unknown calls and literals of an expression."""

    def __init__(self, module: Namespace, node: ast.expr) -> None:
        self.module = module
        self.names: list[str] = []
        self.owners: set[str] = set()
        self.unknowns: dict[ast.AST, str] = {}
        self.literals: list[object] = []
        self._collect(node)

    def _collect(self, node: ast.AST) -> None:
        children = list(ast.iter_child_nodes(node))
        if name := dotted_name(node):
            self.names.append(name)
            self.owners.update(_owners(name))
            self.literals.append(self.module.constants.get(name))
            return
        if self._is_unknown(node):
            self.unknowns[node] = ast.unparse(node)
            self.owners.update(owner for part in ast.walk(node) for owner in _owners(dotted_name(part) or ""))
            return
        if isinstance(node, ast.Call):
            children[:1] = [node.func.value] if isinstance(node.func, ast.Attribute) else []
        self.literals.append(node.value if isinstance(node, ast.Constant) else integer(node))
        for child in children:
            self._collect(child)

    def _is_unknown(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Attribute | ast.Await):
            return self._is_unknown(node.value)
        return isinstance(node, ast.Call) and not self.module.models(node)


def find_example(difference: Rewrite) -> str | None:
    """A sentence that gives values on which the plant shows, or None for "cannot compare"."""
    old, new = _Inputs(difference.module, difference.old), _Inputs(difference.module, difference.new)
    if difference.use is None or not _calls_comparable(difference, old, new):
        return None
    unknowns = old.unknowns | new.unknowns
    crash = None
    for sample in _samples(_pools(difference, old, new)):
        correct, planted = (Interpreter(difference.module, sample, unknowns) for _ in range(2))
        try:
            before = _outcome(correct, difference.old, difference)
            if isinstance(before, _Raised):
                continue
            after = _outcome(planted, difference.new, difference)
            read = correct.read | planted.read
            if isinstance(after, _Raised):
                # Without a None, a type error more likely shows a wrongly guessed kind than a bug.
                mistyped = issubclass(after.error, TypeError | AttributeError)
                if not mistyped or any(value is None for value in read.values()):
                    crash = crash or _sentence(read, before, f"raises {after.error.__name__}")
            elif _differ(before, after) and (example := _sentence(read, before, repr(after))):
                return example
        except Unsupported:
            continue
    return crash


def _calls_comparable(difference: Rewrite, old: _Inputs, new: _Inputs) -> bool:
    """An unknown call may go with its clause. Otherwise it may equal what replaces it, as `copy(x)` does `x`."""
    before, after = set(old.unknowns.values()), set(new.unknowns.values())
    return before == after or (after < before and isinstance(innermost(difference)[1], ast.BoolOp))


def _outcome(interpreter: Interpreter, node: ast.expr, difference: Rewrite) -> Any:
    try:
        value = interpreter.value(node, {})
        if difference.use == "truth":
            return bool(value)
        if value is OBJECT and difference.use == "items":
            raise Unsupported
        return value if value is OBJECT else plain(list(value) if difference.use == "items" else value)
    except _PYTHON_ERRORS as error:
        return _Raised(type(error))


def _differ(before: object, after: object) -> bool:
    if before is OBJECT or after is OBJECT:
        return before is None or after is None
    return before != after


def _sentence(read: dict[str, Any], before: object, after: str) -> str | None:
    values = ", ".join(f"{name} = {value!r}" for name, value in read.items())
    text = (
        f"{f'with {values} ' if read else ''}the correct code gives {before!r} and the planted code {after}"
    )
    return text if len(text) <= _MAX_EXAMPLE else None


def _owners(name: str) -> Iterator[str]:
    while name := name.rpartition(".")[0]:
        yield name


def _pools(difference: Rewrite, old: _Inputs, new: _Inputs) -> dict[str, list[Any]]:
    module, kinds = difference.module, kinds_in(difference.scope)
    values = _values_by_kind(old.literals + new.literals)
    pools: dict[str, list[Any]] = {}
    for name in dict.fromkeys(old.names + new.names):
        allowed = kinds.of(name)
        is_definition = name in module.defined and module.bindings[name] == 1
        if (
            name in ("self", "cls")
            or is_definition
            or (name not in module.bindings and name in vars(builtins))
        ):
            allowed = ["object"]
        elif name in old.owners or name in new.owners:
            allowed = ["object", *(kind for kind in allowed if kind == "None")]
        made_up = [value for kind in dict.fromkeys(allowed) for value in values[kind]]
        pools[name] = [module.constants[name]] if name in module.constants else made_up
    if old.unknowns:
        kinds_of_result = _result_kinds(difference.old, old, difference.use == "truth")
        pools[UNKNOWN] = [value for kind in kinds_of_result for value in values[kind]]
    return pools


def _result_kinds(expression: ast.expr, inputs: _Inputs, is_condition: bool) -> list[str]:
    """Nothing declares what an unknown call returns, so only the expression around it tells."""
    tested = [expression] if is_condition else []
    for node in ast.walk(expression):
        if isinstance(node, ast.BoolOp):
            tested += node.values
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            tested.append(node.operand)
        elif isinstance(node, ast.IfExp):
            tested.append(node.test)
    if all(call in tested for call in inputs.unknowns):
        return ["bool"]
    return ["int", "str", "list"] if not any(isinstance(x, str) for x in inputs.literals) else ["str", "int"]


def _values_by_kind(literals: list[object]) -> dict[str, list[Any]]:
    numbers = [n for n in literals if isinstance(n, int) and not isinstance(n, bool)]
    ints = list(dict.fromkeys([*(n + step for n in numbers for step in (0, 1, -1)), 1, 2, 0, 3, -1]))
    ints.sort(key=lambda n: n < 0)  # Most numbers are counts, so a negative example convinces least.
    texts = list(dict.fromkeys(s for s in literals if isinstance(s, str) and 0 < len(s) <= _MAX_LITERAL))
    lengths = [n for n in ints if 0 <= n <= 8]
    near_texts = [form for s in texts for form in (s, f"{s}a", f"a{s}", f"a{s}b{s}c")]
    lists = [*([*range(1, n + 1)] for n in lengths), [2, 0, 1], ["b", "a"], *([s] for s in texts)]
    floats = [n + step for n in literals if isinstance(n, float) and math.isfinite(n) for step in (0, 1, -1)]
    return {
        "int": ints,
        "float": [*floats, *(float(n) for n in ints if abs(n) < 2**53), 0.5],
        "bool": [True, False],
        "str": [*near_texts, *("abcdefgh"[:n] for n in lengths), " A b "],
        "bytes": [*(b for b in literals if isinstance(b, bytes)), b"a", b"", b"abc"],
        "list": lists,
        "tuple": [tuple(items) for items in lists],
        "dict": [{}, *({key: value} for key in [*texts, "a", 1] for value in (1, 0))],
        "object": [OBJECT],
        "None": [None],
    }


def _samples(pools: dict[str, list[Any]]) -> Iterator[dict[str, Any]]:
    if math.prod(map(len, pools.values())) <= _MAX_SAMPLES:
        for values in itertools.product(*pools.values()):
            yield dict(zip(pools, values, strict=True))
        return
    chance = random.Random(0)  # The same plant always gets the same example.
    yield {name: pool[0] for name, pool in pools.items()}
    for _ in range(_MAX_SAMPLES):
        yield {name: chance.choice(pool) for name, pool in pools.items()}
