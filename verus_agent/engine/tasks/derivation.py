"""Replays an explanation forward from the facts, to order its rules and to find what each one decides."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from verus_agent.engine.formula import (
    Atom,
    Call,
    Node,
    Op,
    assignment,
    conjuncts,
    differ,
    is_op,
    leaves,
    substitute,
)
from verus_agent.engine.language.vocabulary import show
from verus_agent.engine.limits import EXTRA_SECONDS
from verus_agent.engine.solving.theory import Constraint
from verus_agent.engine.tasks.case import Case, Given
from verus_agent.engine.tasks.working import working
from verus_agent.logic import Reason


class Step(NamedTuple):
    constraint: Constraint
    term: Atom | Call | None
    """None for the constraint that fails, in a conflict."""


class Derivation:
    def __init__(self, case: Case, givens: Sequence[Given], constraints: Sequence[Constraint], claim: Node) -> None:
        self.case, self.claim = case, claim
        stated = (assignment(part) for given in givens for part in conjuncts(given.formula))
        self.known: dict[Atom | Call, Node] = {
            g.term: g.value for g in givens if isinstance(g.term, Atom | Call) and g.value is not None
        }
        self.known.update(filter(None, stated))
        self.steps: list[Step] = []
        with case.clock.at_most(EXTRA_SECONDS / 2):
            self._run(list(constraints))

    def reasons(self, rules: Sequence[str]) -> Iterator[Reason]:
        """Rules that decide no value keep their order, and come just before the last word on the claim."""
        last = {rule: step for step in self._used() for rule in step.constraint.rules}
        position = {step: index for index, step in enumerate(self.steps)}
        asked = {None, *leaves(self.claim)}

        def rank(rule: str) -> tuple[int, int]:
            return (1, 0) if rule not in last else (2 * (last[rule].term in asked), position[last[rule]])

        for rule in sorted(rules, key=rank):
            step, stated = last.get(rule), self.case.theory.program.rules[rule]
            text = stated.text or stated.formula
            if step is None or step.term is None or not self.case.name(step.term):
                yield Reason(kind="rule", rule=rule, text=text)
                continue
            vocabulary = self.case.vocabulary
            yield Reason(
                kind="rule",
                rule=rule,
                text=text,
                term=self.case.name(step.term),
                value=show(self.known[step.term], vocabulary.root(step.term.sort)),
                working=working(step.constraint.formula, step.term, self.known, vocabulary),
            )

    def _run(self, waiting: list[Constraint]) -> None:
        while waiting:
            self.case.clock.left()
            before, left = len(self.steps), {}
            for constraint in waiting:
                rest = substitute(constraint.formula, self.known)
                if rest is False:
                    self.steps.append(Step(constraint, None))
                    return
                for term, value in filter(None, map(assignment, conjuncts(rest))):
                    self._learn(constraint, term, value)
                if rest is not True:
                    left[constraint] = rest
            if len(self.steps) == before and not any(map(self._solve, left, left.values())):
                return
            waiting = list(left)

    def _learn(self, constraint: Constraint, term: Atom | Call, value: Node) -> None:
        if term not in self.known:
            self.known[term] = value
            self.steps.append(Step(constraint, term))

    def _solve(self, constraint: Constraint, rest: Node) -> bool:
        """An equation with one unknown decides it too."""
        unknowns = leaves(rest)
        if len(unknowns) != 1 or not isinstance(term := unknowns[0], Atom) or not is_op(rest, "="):
            return False
        solver = self.case.solver([rest])
        model = solver.model()
        if model is None or (value := model.value(term)) is None or solver.possible(differ(term, value)):
            return False
        self._learn(constraint, term, value)
        return True

    def _used(self) -> list[Step]:
        """The steps that the claim rests on: a table row decides many terms, and few of them matter."""
        needed: set[Node | None] = {None, *self._live(self.claim)}
        used = []
        for step in reversed(self.steps):
            if step.term in needed:
                used.append(step)
                needed.update(self._live(step.constraint.formula))
        return used[::-1]

    def _live(self, node: Node) -> Iterator[Atom | Call]:
        """The terms in a formula, but for those in branches not taken."""
        if is_op(node, "if") and isinstance(taken := substitute(node.args[0], self.known), bool):
            parts = node.args[0], node.args[1 if taken else 2]
            yield from (term for part in parts for term in self._live(part))
        elif isinstance(node, Op):
            yield from (term for part in node.args for term in self._live(part))
        else:
            yield from leaves(node)
