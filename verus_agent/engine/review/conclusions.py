"""Reads ground constraints as "when this holds, that term has that value"."""

from collections.abc import Iterator
from typing import NamedTuple

from verus_agent.engine.formula import Atom, Node, all_of, assignment, is_op, negate
from verus_agent.engine.solving.theory import Constraint


class Conclusion(NamedTuple):
    guard: Node
    head: Atom
    value: Node
    only_if: bool
    """It reads `p => condition` backwards: without the condition, p is false."""
    source: Constraint


def conclusions(constraint: Constraint) -> list[Conclusion]:
    return [Conclusion(*found, constraint) for found in _read(constraint.formula, True)]


def _read(formula: Node, guard: Node) -> Iterator[tuple[Node, Atom, Node, bool]]:
    if is_op(formula, "and"):
        for part in formula.args:
            yield from _read(part, guard)
    elif is_op(formula, "=>"):
        premise, conclusion = formula.args
        yield from _read(conclusion, all_of([guard, premise]))
        if isinstance(premise, Atom):
            yield all_of([guard, negate(conclusion)]), premise, False, True
    elif is_op(formula, "=") and isinstance(formula.args[0], Atom):
        yield guard, formula.args[0], formula.args[1], False
    elif is_op(formula, "="):
        # A band: `kind() = A <=> condition`.
        for side, condition in (formula.args, formula.args[::-1]):
            if is_op(side, "=") and (stated := assignment(side)) and isinstance(stated[0], Atom):
                yield all_of([guard, condition]), stated[0], stated[1], False
    elif (stated := assignment(formula)) and isinstance(stated[0], Atom):
        yield guard, stated[0], stated[1], False


def branches(node: Node, path: Node = True) -> Iterator[Node]:
    """The condition for reaching each branch of an if-then-else that compares numbers."""
    if is_op(node, "if"):
        condition, then, otherwise = node.args
        for taken, branch in ((condition, then), (negate(condition), otherwise)):
            if is_op(condition, "<", "=<", "and", "or"):
                yield all_of([path, taken])
            yield from branches(branch, all_of([path, taken]))
    elif is_op(node, "=", "+", "-", "*", "/", "and", "=>"):
        for part in node.args:
            yield from branches(part, path)
