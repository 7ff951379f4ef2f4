"""Rewrites that need no solver: putting known values in, and making products linear where that is possible."""

from collections import defaultdict, deque
from collections.abc import Iterable

from verus_agent.engine.formula import (
    ARITHMETIC,
    DIVISIONS,
    HELPER,
    Atom,
    Call,
    Literal,
    Node,
    Number,
    Op,
    all_of,
    any_of,
    assignment,
    choose,
    conjuncts,
    equal,
    implies,
    is_literal,
    is_op,
    leaves,
    make,
    negate,
    substitute,
    walk,
)

MAX_SPLIT = 400
"""The most nodes in a term that is split into its cases."""
MAX_AROUND_TABLE = 50
"""The most nodes that are repeated for each row of a table."""


def propagate_values(formulas: Iterable[Node]) -> tuple[dict[Atom | Call, Literal], list[Node]]:
    """Unit propagation: the values that the formulas state outright, and what is left of the formulas given those."""
    left = list(formulas)
    users: dict[Atom | Call, dict[int, None]] = defaultdict(dict)
    known: dict[Atom | Call, Literal] = {}
    waiting = deque(range(len(left)))
    queued = set(waiting)
    while waiting:
        queued.remove(index := waiting.popleft())
        left[index] = formula = substitute(left[index], known)
        if type(formula) is bool:
            continue
        for leaf in leaves(formula):
            users[leaf][index] = None
        for stated in map(assignment, conjuncts(formula)):
            if stated and stated[0] not in known:
                known[stated[0]] = stated[1]
                fresh = [user for user in users[stated[0]] if user not in queued]
                queued.update(fresh)
                waiting.extend(fresh)
    return known, [part for formula in left for part in conjuncts(formula)]


def simplified(formulas: Iterable[Node]) -> list[Node]:
    """Equivalent formulas, with the known values put in and each long table lookup split into its rows."""
    known, rest = propagate_values(formulas)
    return [*(equal(term, value) for term, value in known.items()), *map(_by_rows, rest)]


def _by_rows(formula: Node) -> Node:
    """The solver refutes a bound for each row at once, where a choice between numbers takes it seconds."""
    parts = walk(formula)
    tables = (part for part in parts if len(parts) > MAX_SPLIT and is_op(part, "if") and outcomes(part))
    if (table := next(tables, None)) is None or len(parts) - len(walk(table)) > MAX_AROUND_TABLE:
        return formula

    def with_value(node: Node, value: Node) -> Node:
        if node is table or not isinstance(node, Op):
            return value if node is table else node
        args = [with_value(arg, value) for arg in node.args]
        if node.name == "=" and any(arg is value for arg in args):
            return all_of([make("=<", *args), make("=<", *reversed(args))])
        return make(node.name, *args)

    rows = _rows(table)
    return all_of(implies(held, with_value(formula, value)) for held, value in rows) if rows else formula


def _rows(table: Node) -> list[tuple[Node, Node]]:
    """The condition and value of each row, if the table only ever asks which value one term has."""
    tests = list(dict.fromkeys(test for part in walk(table) if is_op(part, "if") for test in _disjuncts(part.args[0])))
    stated = {found for found in map(assignment, tests) if found}
    if len(stated) < len(tests) or len({term for term, _ in stated}) > 1:
        return []

    def descend(node: Node, cases: list[Node]) -> list[tuple[Node, Node]]:
        if not is_op(node, "if"):
            return [(case, node) for case in cases]
        passing = set(_disjuncts(node.args[0]))
        then = descend(node.args[1], [case for case in cases if case in passing])
        return then + descend(node.args[2], [case for case in cases if case not in passing])

    return descend(table, [*tests, negate(any_of(tests))])


def _disjuncts(node: Node) -> tuple[Node, ...]:
    return node.args if is_op(node, "or") else (node,)


def without_quotients(formula: Node) -> Node:
    """An equally satisfiable formula, in which each division by an unknown has become a product."""
    quotients: dict[Op, Atom] = {}

    def replaced(node: Node) -> Node:
        if not isinstance(node, Op):
            return node
        node = Op(node.name, tuple(map(replaced, node.args)))
        if node.name == "/" and not is_literal(node.args[1]):
            return quotients.setdefault(node, Atom(f"{HELPER}quotient{len(quotients)}", "Real"))
        return node

    parts = [replaced(formula)]
    for division, quotient in quotients.items():
        dividend, divisor = division.args
        parts.append(any_of([equal(divisor, 0), equal(make("*", quotient, divisor), dividend)]))
    return all_of(parts)


class Linearizer:
    """Rewrites formulas into equivalent ones in which a factor with few values has become a choice between products."""

    def __init__(self, formulas: Iterable[Node]) -> None:
        known, rest = propagate_values(formulas)
        self._values: dict[Node, Node] = dict(known.items())
        stated = [equal(term, value) for term, value in known.items()]
        definitions = [formula for formula in rest if is_op(formula, "=") and isinstance(formula.args[0], Atom)]
        for formula in definitions:
            head, body = formula.args[0], self.rewrite(formula.args[1])
            if head not in self._values and _is_table(body) and head not in leaves(body):
                self._values[head] = body
                stated.append(equal(head, body))
                rest.remove(formula)
        self.formulas = [*stated, *map(self.rewrite, rest)]

    def rewrite(self, node: Node) -> Node:
        return _split(substitute(node, self._values))


def outcomes(node: Node) -> list[Number]:
    """The numbers that a term chooses between; none if it is not such a choice."""
    if is_op(node, "if"):
        then, otherwise = outcomes(node.args[1]), outcomes(node.args[2])
        return then + otherwise if then and otherwise else []
    return [node] if is_literal(node) and not isinstance(node, bool | str) else []


def _is_table(node: Node) -> bool:
    return bool(outcomes(node)) and len(walk(node)) <= MAX_SPLIT


def _split(node: Node) -> Node:
    if not isinstance(node, Op):
        return node
    return _distribute(node.name, [_split(arg) for arg in node.args])


def _distribute(name: str, args: list[Node]) -> Node:
    if name in ARITHMETIC and len(args) == 2:
        for index, arg in enumerate(args):
            is_factor = name == "*" or (name in DIVISIONS and index == 1)
            if is_op(arg, "if") and _is_table(arg) and (is_factor or _is_table(args[1 - index])):
                cases = (_distribute(name, [*args[:index], case, *args[index + 1 :]]) for case in arg.args[1:])
                return choose(arg.args[0], *cases)
    return make(name, *args)
