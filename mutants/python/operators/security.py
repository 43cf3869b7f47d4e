"""A defence that is missing or weakened."""

import re
from collections.abc import Iterator

import libcst as cst

from mutants.operator import operator
from mutants.python.editing import unwrapped, with_values, without_argument, without_guard
from mutants.python.mutation import REMOVE, Mutation
from mutants.python.roles import Role, call_role, check_role, guard_role
from mutants.python.syntax import called_name, dotted_name, has_plain_arguments
from mutants.python.tree import Site

_ACCESS_DECORATOR = re.compile(
    r"(login|auth|admin|staff|perm|role|jwt)\w*_required|requires?_(auth|login|admin|perm|role)"
)
_ESCAPES = re.compile(
    r"(?!re\.)(.*\.)?_?(escape|escape_html|html_escape|quote|quote_plus|secure_filename|saniti[sz]e\w*)"
)
_PLACEHOLDER = re.compile(r"\?|%s")
_SQL = re.compile(r"\b(select|insert|update|delete)\b", re.IGNORECASE)
_UNSAFE = {
    "yaml.safe_load": ("yaml.unsafe_load", "a crafted document can run code"),
    "ast.literal_eval": ("eval", "crafted text can run code"),
    "safe_join": ("os.path.join", "a crafted name can leave the directory"),
    "secrets.choice": ("random.choice", "the secret is predictable"),
    "os.urandom": ("random.randbytes", "the secret is predictable"),
    "ssl.create_default_context": ("ssl.SSLContext", "certificates are not verified"),
}


def _dropped(role: Role, node: cst.CSTNode, site: Site, effect: str) -> Iterator[Mutation]:
    """The check is a guard, a call, or the last clause of a condition."""
    if isinstance(node, cst.BooleanOperation):
        decides = isinstance(site.parent_node, cst.If | cst.Return)
        if decides and check_role(site.code(node.right)) == role and _loosens(node, site):
            yield Mutation(node, node.left, effect, node.right)
    elif isinstance(node, cst.If) and guard_role(node, site) == role:
        yield without_guard(site, effect)
    elif isinstance(node, cst.Expr) and call_role(node, site) == role:
        yield Mutation(node, REMOVE, effect)


def _loosens(node: cst.BooleanOperation, site: Site) -> bool:
    """Whether losing the clause lets more through: it was a condition of access, or a ground for refusal."""
    refuses = bool(re.search(r"\bnot\b|!=|isabs|\.\.", site.code(node.right)))
    return refuses == isinstance(node.operator, cst.Or)


_CHECK = (cst.If, cst.Expr, cst.BooleanOperation)


@operator(
    "security",
    *_CHECK,
    fires=("if not user.is_admin:\n    raise PermissionError\ndelete(post)", "delete(post)"),
    spares="if not post.title:\n    raise ValueError('no permission slip')\nsave(post)",
)
def dropped_permission_check(node: cst.CSTNode, site: Site) -> Iterator[Mutation]:
    """A check of who may do something is missing."""
    return _dropped("permission", node, site, "a caller without the right is let through")


@operator(
    "security",
    *_CHECK,
    fires=("if not path.is_relative_to(root):\n    raise ValueError(path)\nserve(path)", "serve(path)"),
    spares="if not path.exists():\n    raise ValueError(path)\nserve(path)",
)
def dropped_path_check(node: cst.CSTNode, site: Site) -> Iterator[Mutation]:
    """A check that a path stays inside its directory is missing."""
    return _dropped("path", node, site, "a crafted path can reach files outside the directory")


@operator(
    "security",
    *_CHECK,
    fires=("if not hmac.compare_digest(given, wanted):\n    abort(400)\naccept(body)", "accept(body)"),
    spares="if not body:\n    abort(400)\naccept(body)",
)
def dropped_signature_check(node: cst.CSTNode, site: Site) -> Iterator[Mutation]:
    """A check of a signature, token or password is missing."""
    return _dropped("signature", node, site, "forged input is accepted")


@operator(
    "security",
    cst.Parameters,
    fires=("@route\n@login_required\ndef edit():\n    save()", "@route\ndef edit():\n    save()"),
    spares="@route\ndef edit():\n    save()",
)
def dropped_access_decorator(node: cst.Parameters, site: Site) -> Iterator[Mutation]:
    """A decorator such as `@login_required` is missing."""
    function = site.parent_node
    if isinstance(function, cst.FunctionDef):
        for lost in function.decorators:
            if _ACCESS_DECORATOR.search(site.code(lost.decorator)):
                new = function.with_changes(
                    decorators=[each for each in function.decorators if each is not lost]
                )
                yield Mutation(function, new, "anyone can call it", lost.decorator)


@operator(
    "security",
    cst.Call,
    fires=("return not hmac.compare_digest(given, wanted)", "return given != wanted"),
    spares="return hmac.new(key, body)",
)
def timing_unsafe_comparison(node: cst.Call, site: Site) -> Iterator[Mutation]:
    """A secret is compared with `==`, not in constant time."""
    if not called_name(node).endswith(("compare_digest", "constant_time_compare")) or len(node.args) != 2:
        return
    left, right = (argument.value for argument in node.args)
    if all(isinstance(side, cst.Name | cst.Attribute | cst.Call | cst.Subscript) for side in (left, right)):
        parent = site.parent_node
        negation = parent if isinstance(parent, cst.UnaryOperation) else None
        new = cst.Comparison(left, [cst.ComparisonTarget(cst.NotEqual() if negation else cst.Equal(), right)])
        yield Mutation(negation or node, new, "the time that the comparison takes leaks the secret")


@operator(
    "security",
    cst.Call,
    fires=(
        'db.execute("SELECT * FROM users WHERE name = ?", (name,))',
        "db.execute(f\"SELECT * FROM users WHERE name = '{name}'\")",
    ),
    spares='db.execute("SELECT * FROM users LIMIT ?", (10,))',
)
def formatted_sql(node: cst.Call, site: Site) -> Iterator[Mutation]:
    """Bound SQL parameters are formatted into the statement."""
    if len(node.args) != 2 or not called_name(node).endswith(("execute", ".raw", ".query")):
        return
    query, bound = (argument.value for argument in node.args)
    if not isinstance(bound, cst.Tuple | cst.List) or not _SQL.search(text := site.code(query)):
        return
    values = [site.code(element.value) for element in bound.elements]
    if not isinstance(query, cst.SimpleString | cst.ConcatenatedString) or re.search("[{}]", text):
        return
    if len(_PLACEHOLDER.findall(text)) != len(values) or all(value.isdecimal() for value in values):
        return
    if not any(re.search(r"[\"'\\\n:!{]", value) for value in values):
        new = with_values(node, {0: _formatted(query, iter(values))})
        yield Mutation(node, without_argument(new, 1), "a crafted value can inject SQL")


def _formatted(query: cst.BaseExpression, values: Iterator[str]) -> cst.BaseExpression:
    if isinstance(query, cst.ConcatenatedString):
        return query.with_changes(left=_formatted(query.left, values), right=_formatted(query.right, values))
    if not isinstance(query, cst.SimpleString) or query.prefix or not _PLACEHOLDER.search(query.value):
        return query
    text = _PLACEHOLDER.sub(lambda _: f"'{{{next(values)}}}'", query.raw_value)
    quote = query.quote.replace("'", '"') if '"' not in text else query.quote
    return cst.FormattedString([cst.FormattedStringText(text)], start=f"f{quote}", end=quote)  # type: ignore[arg-type]


@operator(
    "security",
    cst.Call,
    fires=("return '<b>' + html.escape(name)", "return '<b>' + name"),
    spares="return '<b>' + html.escape('&')",
)
def dropped_escaping(node: cst.Call, site: Site) -> Iterator[Mutation]:
    """A value is not escaped, quoted or sanitised."""
    if node.args and _ESCAPES.fullmatch(called_name(node)) and not isinstance(site.parent_node, cst.Expr):
        first = node.args[0]
        if not first.star and not isinstance(first.value, cst.SimpleString):
            yield unwrapped(site, first.value, "special characters in the value get through", node.func)


@operator(
    "security",
    cst.Call,
    fires=("return ast.literal_eval(text)", "return eval(text)"),
    spares="return json.loads(text)",
)
def unsafe_variant(node: cst.Call, site: Site) -> Iterator[Mutation]:
    """A safe function becomes its unsafe relative."""
    if (found := _UNSAFE.get(dotted_name(node.func))) and has_plain_arguments(node):
        yield Mutation(node, node.with_changes(func=cst.parse_expression(found[0])), found[1], node.func)
