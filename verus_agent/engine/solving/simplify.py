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
    is_literal,
    is_op,
    leaves,
    make,
    substitute,
    walk,
)

MAX_SPLIT = 400
"""The most nodes in a term that is split into its cases."""


def propagate_values(formulas: Iterable[Node]) -> tuple[dict[Atom | Call, Literal], list[Node]]:
    """Unit propagation: the values that the formulas state outright, and what is left of the formulas given those."""
    left = list(formulas)
    users = defaultdict(list)
    for index, formula in enumerate(left):
        for leaf in leaves(formula):
            users[leaf].append(index)
    known: dict[Atom | Call, Literal] = {}
    waiting = deque(range(len(left)))
    queued = set(waiting)
    while waiting:
        queued.remove(index := waiting.popleft())
        left[index] = substitute(left[index], known)
        for stated in map(assignment, conjuncts(left[index])):
            if stated and stated[0] not in known:
                known[stated[0]] = stated[1]
                fresh = [user for user in users[stated[0]] if user not in queued]
                queued.update(fresh)
                waiting.extend(fresh)
    return known, [part for formula in left for part in conjuncts(formula)]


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
