"""Evaluate an expression on one sample of values, within fixed bounds on steps and sizes."""

import ast
import operator
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from mutants.python.ast_syntax import dotted_name
from mutants.python.equivalence.model import BUILTINS, METHOD_OWNERS, OBJECT, TYPES, Unsupported
from mutants.python.equivalence.scope import Namespace

UNKNOWN = "()"
"""The sample's key for the one value that all unknown calls share, so that no two are assumed to differ."""
MAX_SIZE = 200
_MAX_STEPS = 500
_MAX_BITS = 80

OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda item, container: item in container,
    ast.NotIn: lambda item, container: item not in container,
}
Locals = dict[str, Any]


class Interpreter:
    """One evaluation. Raises what Python would raise, or `Unsupported`."""

    def __init__(self, module: Namespace, sample: Mapping[str, Any], unknowns: Mapping[ast.AST, str]) -> None:
        self.module, self.sample, self.unknowns = module, sample, unknowns
        self.read: dict[str, Any] = {}
        """The made-up values that the result depends on."""
        self.steps = 0

    def value(self, node: ast.expr, local: Locals) -> Any:
        self.steps += 1
        if self.steps > _MAX_STEPS:
            raise Unsupported
        result = self._unknown(node, local) if node in self.unknowns else self._compute(node, local)
        if _size(result) > MAX_SIZE:
            raise Unsupported
        return result

    def _known(self, node: ast.expr, local: Locals) -> Any:
        result = self.value(node, local)
        if result is OBJECT:
            raise Unsupported
        return result

    def _compute(self, node: ast.expr, local: Locals) -> Any:
        match node:
            case ast.Constant():
                return node.value
            case ast.Name() | ast.Attribute():
                return self._look_up(node, local)
            case ast.BoolOp():
                for operand in node.values[:-1]:
                    result = self.value(operand, local)
                    if bool(result) == isinstance(node.op, ast.Or):
                        return result
                return self.value(node.values[-1], local)
            case ast.UnaryOp(op=ast.Not()):
                return not self.value(node.operand, local)
            case ast.UnaryOp():
                return OPERATORS[type(node.op)](self._known(node.operand, local))
            case ast.BinOp():
                return _arithmetic(node.op, self._known(node.left, local), self._known(node.right, local))
            case ast.Compare():
                return self._compare(node, local)
            case ast.IfExp():
                return self.value(node.body if self.value(node.test, local) else node.orelse, local)
            case ast.List() | ast.Tuple():
                items = [self._known(item, local) for item in node.elts]
                return items if isinstance(node, ast.List) else tuple(items)
            case ast.Dict() if all(node.keys):
                pairs = zip(node.keys, node.values, strict=True)
                return dict([(self._known(k, local), self._known(v, local)) for k, v in pairs if k])  # noqa: C404
            case ast.Subscript():
                return self._known(node.value, local)[self._known(node.slice, local)]
            case ast.Slice():
                return slice(
                    *[part and self._known(part, local) for part in (node.lower, node.upper, node.step)]
                )
            case ast.JoinedStr():
                return "".join([self.value(part, local) for part in node.values])
            case ast.FormattedValue(format_spec=None, conversion=conversion) if conversion != ord("a"):
                shown = plain(self.value(node.value, local))
                return repr(shown) if conversion == ord("r") else str(shown)
            case ast.ListComp():
                return list(self._comprehension(node, local))
            case ast.Call():
                return self._call(node, local)
        raise Unsupported

    def _look_up(self, node: ast.Name | ast.Attribute, local: Locals) -> Any:
        text = dotted_name(node)
        if text in local:
            return local[text]
        if text is None or text.partition(".")[0] in local or text not in self.sample:
            raise Unsupported
        self._require_owners(text)
        self.read[text] = self.sample[text]
        return self.sample[text]

    def _require_owners(self, text: str) -> None:
        """`a.b` exists only in the samples where `a` is an object."""
        owner = text.rpartition(".")[0]
        if not owner:
            return
        self._require_owners(owner)
        value = self.sample.get(owner, OBJECT)
        if value is None:
            self.read[owner] = None
            raise AttributeError
        if value is not OBJECT:
            raise Unsupported

    def _unknown(self, node: ast.expr, local: Locals) -> Any:
        names = {text for part in ast.walk(node) if (text := dotted_name(part))}
        if not names.isdisjoint(local):
            raise Unsupported  # It may give another value on each turn of the loop.
        if isinstance(node, ast.Call) and (callee := dotted_name(node.func)):
            self._require_owners(callee)
        if any(self.sample.get(name, OBJECT) is None for name in names):
            raise Unsupported  # It may well raise on None.
        self.read[self.unknowns[node]] = self.sample[UNKNOWN]
        return self.sample[UNKNOWN]

    def _compare(self, node: ast.Compare, local: Locals) -> bool:
        left = self.value(node.left, local)
        for op, operand in zip(node.ops, node.comparators, strict=True):
            # A set's order varies between runs, so sets are modelled for membership only.
            if isinstance(operand, ast.Set) and isinstance(op, ast.In | ast.NotIn):
                right: Any = set([self._known(item, local) for item in operand.elts])  # noqa: C403
            else:
                right = self.value(operand, local)
            if isinstance(op, ast.Is | ast.IsNot):
                if not any(side is None or isinstance(side, bool) for side in (left, right)):
                    raise Unsupported
                holds = (left is right) == isinstance(op, ast.Is)
            elif left is OBJECT or right is OBJECT or isinstance(right, range):
                raise Unsupported
            else:
                holds = OPERATORS[type(op)](left, right)
            if not holds:
                return False
            left = right
        return True

    def _comprehension(self, node: ast.ListComp | ast.GeneratorExp, local: Locals) -> Iterator[Any]:
        if len(node.generators) != 1 or node.generators[0].is_async:
            raise Unsupported
        loop = node.generators[0]
        turns = (local | _bind(loop.target, item) for item in self._known(loop.iter, local))
        return (self._known(node.elt, t) for t in turns if all(self.value(test, t) for test in loop.ifs))

    def _call(self, node: ast.Call, local: Locals) -> Any:
        if isinstance(node.func, ast.Attribute):
            receiver = self._known(node.func.value, local)
            if receiver is not None and type(receiver).__name__ not in METHOD_OWNERS[node.func.attr]:
                raise Unsupported
            function = getattr(receiver, node.func.attr)
        elif dotted_name(node.func) == "isinstance":
            types = tuple(TYPES[part.id] for part in ast.walk(node.args[1]) if isinstance(part, ast.Name))
            return isinstance(self._known(node.args[0], local), types)
        else:
            function = BUILTINS[dotted_name(node.func) or ""]
        args = [
            self._comprehension(arg, local) if isinstance(arg, ast.GeneratorExp) else self._known(arg, local)
            for arg in node.args
        ]
        # `str` with an encoding would load a codec, and it prints addresses for iterators.
        if function is str and (node.keywords or len(plain(args)) > 1):
            raise Unsupported
        if not all(keyword.arg for keyword in node.keywords):
            raise Unsupported
        return function(*args, **{k.arg: self._known(k.value, local) for k in node.keywords if k.arg})


def plain(value: Any) -> Any:
    """The value, when it prints and compares as a literal does."""
    if isinstance(value, list | tuple | dict):
        for item in value.items() if isinstance(value, dict) else value:
            plain(item)
    elif not (value is None or isinstance(value, int | float | str | bytes)) or value != value:
        raise Unsupported
    return value


def _bind(target: ast.expr, item: Any) -> Locals:
    if isinstance(target, ast.Name):
        return {target.id: item}
    if not (isinstance(target, ast.Tuple) and isinstance(item, tuple) and len(item) == len(target.elts)):
        raise Unsupported
    return {k: v for pair in zip(target.elts, item, strict=True) for k, v in _bind(*pair).items()}


def _size(value: Any) -> int:
    if isinstance(value, int):
        return 1 if value.bit_length() <= _MAX_BITS else MAX_SIZE + 1
    if isinstance(value, str | bytes | range):
        return len(value[: MAX_SIZE + 1]) or 1
    if isinstance(value, list | tuple | dict):
        return 1 + sum(map(_size, value.items() if isinstance(value, dict) else value))
    return 1


def _arithmetic(op: ast.operator, left: Any, right: Any) -> Any:
    """Refuses, before computing it, whatever could be huge."""
    match op:
        case ast.MatMult():
            raise Unsupported
        case ast.Mod() if isinstance(left, str | bytes):
            raise Unsupported
        case ast.Pow() | ast.LShift() if isinstance(right, int) and abs(right) > _MAX_BITS:
            raise Unsupported
        case ast.Mult():
            for items, times in ((left, right), (right, left)):
                if (
                    isinstance(items, str | bytes | list | tuple)
                    and isinstance(times, int)
                    and times > MAX_SIZE
                ):
                    raise Unsupported
    result = OPERATORS[type(op)](left, right)
    if isinstance(result, set):
        raise Unsupported
    return result
