"""Ground formulas as plain immutable data, with constructors that fold constants exactly.

A literal is a bool, an int (also a date's ordinal), a Fraction or an element's name.
"""

import operator
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple, TypeAlias, TypeGuard

Number: TypeAlias = int | Fraction
Literal: TypeAlias = bool | int | Fraction | str

BOUND = "$"
"""Starts the key of a variable that is still quantified, over an open or infinite type."""
UNDEFINED = "?"
"""Starts the key of the free value that stands for a division by zero or the like."""
HELPER = "!"
"""Starts the key of any other atom that is not the author's."""


class Atom(NamedTuple):
    """A symbol applied to elements, such as `colour(Box)`: one unknown of the solver."""

    key: str
    sort: str


class Call(NamedTuple):
    """An application of a symbol whose arguments cannot be listed."""

    key: str
    sort: str
    args: tuple["Node", ...]


class Op(NamedTuple):
    """An operator. A quantifier has its variables, then its body; `min` and `max` have a default, then pairs."""

    name: str
    args: tuple["Node", ...]


Node: TypeAlias = Literal | Atom | Call | Op

_LITERALS = (bool, int, Fraction, str)
_COMPARISONS = {"=": operator.eq, "<": operator.lt, "=<": operator.le}
_ARITHMETIC: dict[str, Callable[[Any, Any], Number]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: Fraction(a) / b,
    "div": lambda a, b: (a - a % abs(b)) // b,
    "mod": lambda a, b: a % abs(b),
}
ARITHMETIC = frozenset(_ARITHMETIC)
DIVISIONS = ("/", "div", "mod")
QUANTIFIERS = ("forall", "exists")


def is_literal(node: Node) -> TypeGuard[Literal]:
    # By exact type, so that the approximation of an irrational is never folded.
    return type(node) in _LITERALS


def is_op(node: Node, *names: str) -> TypeGuard[Op]:
    return type(node) is Op and node.name in names


def _junction(name: str, unit: bool, parts: Iterable[Node]) -> Node:
    kept: list[Node] = []
    for part in parts:
        if part is (not unit):
            return not unit
        if is_op(part, name):
            kept.extend(part.args)
        elif part is not unit:
            kept.append(part)
    return Op(name, tuple(kept)) if len(kept) > 1 else kept[0] if kept else unit


def all_of(parts: Iterable[Node]) -> Node:
    return _junction("and", True, parts)


def any_of(parts: Iterable[Node]) -> Node:
    return _junction("or", False, parts)


def negate(node: Node) -> Node:
    if isinstance(node, bool):
        return not node
    return node.args[0] if is_op(node, "not") else Op("not", (node,))


def implies(premise: Node, conclusion: Node) -> Node:
    if isinstance(premise, bool) or isinstance(conclusion, bool):
        return any_of([negate(premise), conclusion])
    return Op("=>", (premise, conclusion))


def equal(left: Node, right: Node) -> Node:
    """Equality of terms, or equivalence of formulas."""
    if isinstance(right, bool):
        return left if right else negate(left)
    if isinstance(left, bool):
        return equal(right, left)
    return compare("=", left, right)


def differ(left: Node, right: Node) -> Node:
    return negate(equal(left, right))


def compare(sign: str, left: Node, right: Node) -> Node:
    if sign in (">", ">="):
        return compare("<" if sign == ">" else "=<", right, left)
    if is_literal(left) and is_literal(right):
        return bool(_COMPARISONS[sign](left, right))
    return Op(sign, (left, right))


def choose(condition: Node, then: Node, otherwise: Node) -> Node:
    if isinstance(condition, bool):
        return then if condition else otherwise
    if isinstance(then, bool):
        return any_of([condition, otherwise]) if then else all_of([negate(condition), otherwise])
    if isinstance(otherwise, bool):
        return implies(condition, then) if otherwise else all_of([condition, then])
    return Op("if", (condition, then, otherwise))


def calculate(sign: str, *args: Node) -> Node:
    if len(args) < 2:
        return args[0] if args else 0
    if all(map(is_literal, args)) and not (sign in DIVISIONS and args[1] == 0):
        return reduce(_ARITHMETIC[sign], args)
    return Op(sign, args)


def count(conditions: Iterable[Node]) -> Node:
    return calculate("+", *(choose(condition, 1, 0) for condition in conditions if condition is not False))


def make(name: str, *args: Node) -> Node:
    """Any operator, folded where its arguments allow."""
    if name in _MAKERS:
        return _MAKERS[name](*args)
    if name in _ARITHMETIC:
        return calculate(name, *args)
    if name in _COMPARISONS:
        return compare(name, *args)
    if name in QUANTIFIERS:
        return args[-1] if isinstance(args[-1], bool) or len(args) == 1 else Op(name, args)
    if name == "distinct":
        return len(set(args)) == len(args) if len(args) < 2 or all(map(is_literal, args)) else Op(name, args)
    members: list[Any] = [(term, held) for held, term in zip(args[1::2], args[2::2], strict=True) if held is not False]
    if all(held is True and is_literal(term) for term, held in members):
        return (min if name == "min" else max)((term for term, _ in members), default=args[0])
    return Op(name, args)


_MAKERS: dict[str, Callable[..., Node]] = {
    "and": lambda *args: all_of(args),
    "or": lambda *args: any_of(args),
    "not": negate,
    "=>": implies,
    "=": equal,
    "if": choose,
}


def rewrite(node: Node, leaf: Callable[[Atom | Call], Node]) -> Node:
    """Replace each atom and call, and fold what that makes constant."""
    if type(node) is Atom:
        return leaf(node)
    if type(node) is Op:
        return make(node.name, *[rewrite(arg, leaf) for arg in node.args])
    if type(node) is Call:
        return leaf(node._replace(args=tuple(rewrite(arg, leaf) for arg in node.args)))
    return node


def substitute(node: Node, values: Mapping[Any, Node]) -> Node:
    return rewrite(node, lambda leaf: values.get(leaf, leaf))


def twin(node: Node, shared: Callable[[Atom | Call], bool] = lambda _: False, mark: str = "'") -> Node:
    """The same formula about a second scenario, which has only the `shared` unknowns in common with the first."""
    return rewrite(node, lambda leaf: leaf if shared(leaf) else leaf._replace(key=f"{leaf.key}\0{mark}"))


def walk(node: Node) -> list[Node]:
    """A node and all that is inside it, left to right."""
    found, stack = [], [node]
    while stack:
        found.append(node := stack.pop())
        if type(node) is Op or type(node) is Call:
            stack += node.args[::-1]
    return found


def leaves(*nodes: Node) -> list[Atom | Call]:
    """The atoms and calls in the nodes, each once, in order of use."""
    return list({part: None for node in nodes for part in walk(node) if type(part) is Atom or type(part) is Call})


def conjuncts(node: Node) -> tuple[Node, ...]:
    return node.args if is_op(node, "and") else () if node is True else (node,)


def symbol_of(leaf: Atom | Call) -> str:
    return leaf.key.partition("\0")[0].partition("(")[0]


def assignment(node: Node) -> tuple[Atom | Call, Literal] | None:
    """The term and value that a formula states outright."""
    if isinstance(node, Atom | Call):
        return node, True
    if is_op(node, "not") and isinstance(node.args[0], Atom | Call):
        return node.args[0], False
    if is_op(node, "="):
        for term, value in (node.args, node.args[::-1]):
            # A fraction is no value for a term of whole numbers, even one such as 2.0.
            if (
                isinstance(term, Atom | Call)
                and is_literal(value)
                and (term.sort == "Real" or type(value) is not Fraction)
            ):
                return term, value
    return None


def to_json(node: Node) -> Any:
    if isinstance(node, Op | Call):
        return [*node[:-1], [to_json(arg) for arg in node.args]]
    return {"ratio": [node.numerator, node.denominator]} if isinstance(node, Fraction) else node


def from_json(data: Any) -> Node:
    if isinstance(data, dict):
        return Fraction(*data["ratio"])
    if isinstance(data, int | str):
        return data
    if isinstance(data[-1], str):
        return Atom(*data)
    args = tuple(map(from_json, data[-1]))
    return Op(data[0], args) if len(data) == 2 else Call(data[0], data[1], args)
