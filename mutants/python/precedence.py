"""Give a new expression the parentheses that its place needs, and no others. libcst adds none itself."""

import libcst as cst

from mutants.python.tree import Site

_LOOSEST, _LAMBDA, _CONDITIONAL, _OR, _AND, _NOT, _COMPARISON = range(7)
_BIT_OR, _BIT_XOR, _BIT_AND, _SHIFT, _SUM, _PRODUCT, _SIGN, _POWER, _AWAIT, _ATOM = range(7, 17)

_LEVELS: dict[int, tuple[type[cst.CSTNode], ...]] = {
    _LOOSEST: (cst.Tuple, cst.GeneratorExp, cst.NamedExpr, cst.Yield),
    _LAMBDA: (cst.Lambda,),
    _CONDITIONAL: (cst.IfExp,),
    _OR: (cst.Or,),
    _AND: (cst.And,),
    _NOT: (cst.Not,),
    _COMPARISON: (cst.Comparison,),
    _BIT_OR: (cst.BitOr,),
    _BIT_XOR: (cst.BitXor,),
    _BIT_AND: (cst.BitAnd,),
    _SHIFT: (cst.LeftShift, cst.RightShift),
    _SUM: (cst.Add, cst.Subtract),
    _PRODUCT: (cst.Multiply, cst.Divide, cst.FloorDivide, cst.Modulo, cst.MatrixMultiply),
    _SIGN: (cst.Plus, cst.Minus, cst.BitInvert),
    _POWER: (cst.Power,),
    _AWAIT: (cst.Await,),
}
_BINDING = {node_type: level for level, node_types in _LEVELS.items() for node_type in node_types}
_OPERATIONS = (cst.BinaryOperation, cst.BooleanOperation, cst.UnaryOperation)


def fit(site: Site, new: cst.BaseExpression) -> cst.BaseExpression:
    """`new`, ready to stand in place of the expression at `site`."""
    old = site.node
    assert isinstance(old, cst.BaseExpression)
    if new.lpar and new.lpar is old.lpar:
        return new
    # Parentheses around several lines are what lets them span lines.
    spans_lines = "\n" in site.code()
    if new.lpar and (spans_lines or _binding(new) == _LOOSEST):
        return new
    if old.lpar and spans_lines:
        return new.with_changes(lpar=old.lpar, rpar=old.rpar)
    bare = new.with_changes(lpar=(), rpar=())
    return _bound(bare, _required(site.parent_node, old))


def negated(node: cst.BaseExpression) -> cst.BaseExpression:
    return cst.UnaryOperation(cst.Not(), _bound(node, _NOT))


def offset(node: cst.BaseExpression, amount: int) -> cst.BaseExpression:
    """`node + amount`, or `node - amount` for a negative one."""
    sign = cst.Add() if amount > 0 else cst.Subtract()
    return cst.BinaryOperation(_bound(node, _SUM), sign, cst.Integer(str(abs(amount))))


def _bound(node: cst.BaseExpression, required: int) -> cst.BaseExpression:
    if node.lpar or _binding(node) >= required:
        return node
    return node.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])


def _binding(node: cst.CSTNode) -> int:
    return _BINDING.get(type(node.operator if isinstance(node, _OPERATIONS) else node), _ATOM)


def _required(parent: cst.CSTNode | None, child: cst.CSTNode) -> int:
    """How tightly an expression must bind to stand bare in this place."""
    if isinstance(parent, cst.BinaryOperation | cst.BooleanOperation):
        groups_from = parent.right if isinstance(parent.operator, cst.Power) else parent.left
        return _binding(parent) + (child is not groups_from)
    if isinstance(parent, cst.UnaryOperation):
        return _binding(parent)
    if isinstance(
        parent, cst.Comparison | cst.ComparisonTarget | cst.StarredElement | cst.StarredDictElement
    ):
        return _BIT_OR
    if isinstance(parent, cst.Attribute | cst.Subscript | cst.Call | cst.Await):
        return _ATOM
    if isinstance(parent, cst.IfExp | cst.CompFor | cst.CompIf | cst.FormattedStringExpression):
        return _OR
    return _LAMBDA
