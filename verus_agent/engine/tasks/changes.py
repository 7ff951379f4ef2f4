"""What would have to change: the fewest stated facts that, with other values, give a wanted outcome."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from math import ceil, floor
from typing import Any

from verus_agent.engine.formula import (
    Node,
    Number,
    all_of,
    compare,
    count,
    equal,
    negate,
    substitute,
    twin,
)
from verus_agent.engine.language.vocabulary import show
from verus_agent.engine.solving.clock import UndecidedError
from verus_agent.engine.solving.optimum import limit
from verus_agent.engine.solving.solver import Model, Solver
from verus_agent.engine.tasks.case import Case, Focus, Given
from verus_agent.engine.tasks.explanation import reasons
from verus_agent.engine.tasks.needs import needs
from verus_agent.logic import Answer, Facts

MAX_CHANGES = 5
"""Alternatives offered."""
MAX_COUNTEREXAMPLES = 8
ONLY_POSSIBLE = "A change makes this possible, but it would still depend on something that is not known."

Change = dict[Given, Node]


def changes(case: Case, want: Node, conflict: Focus | None) -> Answer:
    """The verdict is on the facts as they stand; each scenario has only the facts to change."""
    focus = case.focus(want, *(given.formula for given in case.givens if conflict))
    if not conflict and focus.solver.entails(want):
        return Answer(verdict="yes", reasons=reasons(focus, want))
    search = _Search(focus, want)
    if conflict and (broken := _lasting_conflict(case, search)):
        return Answer(status="conflict", reasons=reasons(broken))
    if not search.solver.possible(want):
        return Answer(verdict="no", reasons=reasons(search.free, negate(want)))
    sure: list[Change] = []
    with case.clock.at_most(case.clock.left() / 2):
        sure = search.smallest(sure=True)
    if not conflict and focus.solver.possible(want):
        return Answer(verdict="depends", needs=needs(focus, [want]), scenarios=tuple(map(search.shown, sure)))
    found = sure or search.smallest(sure=False)
    if not found:
        raise UndecidedError
    left_open = () if sure else needs(search.after(found[0]), [want])
    case.warnings += [] if sure else [ONLY_POSSIBLE]
    return Answer(verdict="no", scenarios=tuple(map(search.shown, found)), needs=left_open)


def _lasting_conflict(case: Case, search: "_Search") -> Focus | None:
    """One among the rules and the assumed conditions alone, which no change of a fact mends."""
    everything = replace(search.free, constraints=case.theory.constraints)
    return None if everything.solver.possible() else everything


class _Search:
    def __init__(self, focus: Focus, want: Node) -> None:
        self.focus, self.want = focus, want
        self.facts = {given: given.term for given in focus.givens if given.term is not None}
        conditions = [given for given in focus.givens if given not in self.facts]
        self.free = replace(focus, givens=conditions)
        self.solver = self.free.solver

    def shown(self, change: Change) -> Facts:
        roots = {given: self.focus.case.vocabulary.root_of(self.facts[given]) for given in change}
        return {given.text: show(value, roots[given]) for given, value in change.items()}

    def after(self, change: Change) -> Focus:
        givens = [replace(g, formula=equal(self.facts[g], change[g])) if g in change else g for g in self.focus.givens]
        return replace(self.focus, givens=givens)

    def smallest(self, *, sure: bool) -> list[Change]:
        """Changes of the least size after which the outcome is certain or, if not `sure`, possible."""
        demands = [self.want]
        for size in range(1, len(self.facts) + 1):
            few = compare("=", count(negate(given.formula) for given in self.facts), size)
            found: list[Change] = []
            seen: list[Node] = []
            while len(found) < MAX_CHANGES and (model := self.solver.model(few, *demands, *seen)):
                change = self._nearest(model, demands)
                counter = self.after(change).solver.model(negate(self.want)) if sure else None
                if counter is None:
                    found.append(change)
                    seen.append(negate(all_of(self._like(given, value) for given, value in change.items())))
                elif len(demands) > MAX_COUNTEREXAMPLES:
                    return found
                else:
                    demands.append(self._also_under(counter, len(demands)))
            if found:
                return found
        return []

    def _like(self, given: Given, value: Node) -> Node:
        """Another element is another alternative; another number is not."""
        return equal(self.facts[given], value) if isinstance(value, str) else negate(given.formula)

    def _also_under(self, counter: Model, number: int) -> Node:
        """That the outcome can be had with the unknown inputs as in a scenario that spoiled it."""
        inputs = {term: value for term in self.focus.inputs if (value := counter.value(term)) is not None}
        stated = set(self.facts.values())
        world = substitute(all_of([*self.free.formulas, self.want]), inputs)
        return twin(world, stated.__contains__, str(number))

    def _nearest(self, model: Model, demands: Sequence[Node]) -> Change:
        values = {given: model.value(term) for given, term in self.facts.items() if not model[given.formula]}
        change = {given: value for given, value in values.items() if value is not None}
        if len(change) < len(values):
            raise UndecidedError
        numbers = [
            given for given in change if isinstance(given.value, int | Fraction) and not isinstance(given.value, bool)
        ]
        pins = [given.formula for given in self.facts if given not in change]
        pins += [equal(self.facts[g], value) if g not in numbers else negate(g.formula) for g, value in change.items()]
        for given in numbers:
            change[given] = _nearest_number(self.solver.given(*demands, *pins), self.facts[given], given.value)
            pins.append(equal(self.facts[given], change[given]))
        return change


def _nearest_number(solver: Solver, term: Node, old: Any) -> Number:
    candidates: list[Number] = []
    for sign, direction in ((">", "min"), ("<", "max")):
        side = solver.given(compare(sign, term, old))
        if side.possible():
            edge = limit(side, term, direction)
            tried = _decimals(edge.value or 0, reached=edge.reached, upward=sign == ">")
            candidates.append(next((number for number in tried if side.possible(equal(term, number))), edge.value or 0))
    return min(candidates, key=lambda number: abs(number - old))


def _decimals(edge: Number, *, reached: bool, upward: bool) -> Iterator[Number]:
    """Numbers at or just past an edge that a person can write, so that the fact as shown is the one confirmed."""
    if reached and (edge * 10**6).denominator == 1:
        yield edge
    for places in range(2, 13):
        scaled = edge * 10**places
        yield Fraction(floor(scaled) + 1 if upward else ceil(scaled) - 1, 10**places)
