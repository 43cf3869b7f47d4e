"""Show two expressions equal where a few samples cover every case."""

import ast
import itertools
import math
from collections import Counter

from mutants.python.ast_syntax import bound_names, has_effects, integer, parameters, same
from mutants.python.equivalence.difference import Rewrite, sole_difference
from mutants.python.equivalence.interpreter import OPERATORS
from mutants.python.equivalence.scope import Namespace

_MAX_SAMPLES = 512
_ORDER = (ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_NEGATIONS: dict[type, ast.cmpop] = {ast.IsNot: ast.Is(), ast.NotIn: ast.In()}


def equivalence_reason(difference: Rewrite) -> str | None:
    """Why the expressions are equal, trying each smaller part that holds the whole difference."""
    old: ast.AST = difference.old
    new: ast.AST = difference.new
    is_condition = difference.use == "truth"
    while True:
        if isinstance(old, ast.expr) and isinstance(new, ast.expr):
            if _spells_out_default(old, new, difference.module):
                return f"`{ast.unparse(old)}` and `{ast.unparse(new)}` differ only by a default written out"
            both_bool = _is_bool(old, difference.module) and _is_bool(new, difference.module)
            if (is_condition or both_bool) and _Cases(difference).agree(old, new):
                return f"`{ast.unparse(old)}` and `{ast.unparse(new)}` are true in exactly the same cases"
        found = sole_difference(old, new)
        if not found or not (isinstance(found[1], ast.AST) and isinstance(found[2], ast.AST)):
            return None
        passes_truth = is_condition and isinstance(old, ast.BoolOp | ast.IfExp)
        negates = isinstance(old, ast.UnaryOp) and isinstance(old.op, ast.Not)
        field, old, new = found
        is_condition = passes_truth or negates or field in ("test", "ifs")


def _spells_out_default(old: ast.expr, new: ast.expr, module: Namespace) -> bool:
    before, after = _with_defaults(old, module), _with_defaults(new, module)
    return before is not None and same(before, after)


def _with_defaults(node: ast.expr, module: Namespace) -> list[object] | None:
    zero, one = ast.Constant(0, None), ast.Constant(1, None)
    match node:
        case ast.Subscript(slice=ast.Slice(lower, upper, step)) if step is None or (integer(step) or 0) > 0:
            return [node.value, lower or zero, upper, step or one]
        case ast.Call(args=[*args], keywords=[]) if module.is_builtin(node.func, "range"):
            if any(isinstance(arg, ast.Starred) for arg in args):
                return None
            return {1: ["range", zero, *args, one], 2: ["range", *args, one], 3: ["range", *args]}.get(
                len(args)
            )
    return None


def _is_bool(node: ast.expr, module: Namespace) -> bool:
    match node:
        case ast.BoolOp():
            return all(_is_bool(value, module) for value in node.values)
        case ast.UnaryOp(op=ast.Not()) | ast.Compare(ops=[ast.Is() | ast.IsNot() | ast.In() | ast.NotIn()]):
            return True
        case ast.Compare(left=left, comparators=[right]):
            # Other classes may compare to anything, as arrays do.
            is_length = isinstance(left, ast.Call) and module.is_builtin(left.func, "len")
            return is_length and integer(right) is not None
    return False


class _Cases:
    """A condition as `and`, `or` and `not` over opaque tests, and over integers compared with literals.

    An opaque test is true or false. An integer matters only by where it lies among the literals.
    A test may raise or have effects, so both conditions must also run the same tests in the same order.
    """

    def __init__(self, difference: Rewrite) -> None:
        self.difference = difference
        self.domains: dict[str, set[int]] = {}
        self.counts: Counter[str] = Counter()
        self.inert: set[str] = set()
        self.effects = False

    def agree(self, old: ast.expr, new: ast.expr) -> bool:
        before = self._formula(old)
        most, self.counts = max(self.counts.values()), Counter()
        after = self._formula(new)
        if self.effects and max(most, *self.counts.values()) > 1:
            return False  # A call can change what a repeated test gives.
        if math.prod(map(len, self.domains.values())) > _MAX_SAMPLES:
            return False
        samples = (dict(zip(self.domains, v, strict=True)) for v in itertools.product(*self.domains.values()))
        return all(self._run(before, sample) == self._run(after, sample) for sample in samples)

    def _run(self, formula: ast.expr, sample: dict[str, int]) -> tuple[bool, list[str]]:
        tested: dict[str, None] = {}

        def holds(node: ast.expr) -> bool:
            match node:
                case ast.BoolOp():
                    return (all if isinstance(node.op, ast.And) else any)(map(holds, node.values))
                case ast.UnaryOp():
                    return not holds(node.operand)
                case ast.Compare(ast.Name(key), [op], [ast.Constant(bound)]):
                    tested[key] = None
                    return bool(OPERATORS[type(op)](sample[key], bound))
            raise AssertionError(node)

        return holds(formula), [key for key in tested if self.effects or key not in self.inert]

    def _formula(self, node: ast.expr) -> ast.expr:
        """The condition with each test turned into `key <op> literal`."""
        match node:
            case ast.BoolOp():
                return ast.BoolOp(node.op, [self._formula(value) for value in node.values])
            case ast.UnaryOp(op=ast.Not()):
                return ast.UnaryOp(node.op, self._formula(node.operand))
            case ast.Compare(left, [op], [right]) if type(op) in _NEGATIONS:
                return ast.UnaryOp(
                    ast.Not(), self._formula(ast.Compare(left, [_NEGATIONS[type(op)]], [right]))
                )
            case ast.Compare(left, [op], [right]) if isinstance(op, _ORDER):
                if (bound := integer(right)) is not None and self._is_integer(left):
                    return self._test(left, op, bound)
        return self._test(node, ast.NotEq(), 0)

    def _test(self, node: ast.expr, op: ast.cmpop, bound: int) -> ast.expr:
        key, length_of = ast.dump(node), self._length_of(node)
        values = {0, 1}
        if self._is_integer(node):
            values |= {n for n in (bound - 1, bound, bound + 1) if n >= 0 or not length_of}
        self.domains.setdefault(key, set()).update(values)
        self.counts[key] += 1
        self.effects |= has_effects(length_of or node)
        match node:
            case ast.Name(name) | ast.Compare(ast.Name(name), [ast.Is()], [ast.Constant(None)]):
                # Only a parameter is surely bound, so that testing it cannot raise.
                if any(parameter.arg == name for parameter, _ in parameters(self.difference.scope)):
                    self.inert.add(key)
        return ast.Compare(ast.Name(key), [op], [ast.Constant(bound)])

    def _length_of(self, node: ast.expr) -> ast.expr | None:
        match node:
            case ast.Call(function, [argument], []) if self.difference.module.is_builtin(function, "len"):
                return argument
        return None

    def _is_integer(self, node: ast.expr) -> bool:
        """A length, or a parameter that is declared `int` and never rebound."""
        if not isinstance(node, ast.Name):
            return self._length_of(node) is not None
        scope = self.difference.scope
        for parameter, default in parameters(scope):
            if parameter.arg == node.id and parameter.annotation and scope is not self.difference.statement:
                declared = self.difference.module.is_builtin(parameter.annotation, "int")
                fits = default is None or integer(default) is not None
                return declared and fits and list(bound_names(scope)).count(node.id) == 1
        return False
