"""Scenarios for people: round numbers, no table values, and differences where they matter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from math import ceil, floor, log10
from statistics import geometric_mean
from typing import cast

from verus_agent.engine.formula import Atom, Call, Node, Number, all_of, any_of, differ, equal, is_op, walk
from verus_agent.engine.language.vocabulary import NUMERIC, show
from verus_agent.engine.limits import EXTRA_SECONDS, MAX_SCENARIO_TERMS
from verus_agent.engine.solving.solver import Model, Solver
from verus_agent.engine.tasks.case import Focus
from verus_agent.logic import Facts

MAX_PREFERRED = 40
"""How many inputs of one scenario are given plain values."""
MAX_TRIED = 4
MAX_SIEVED = 30
"""Up to this many candidates, reading them all from each model is cheaper than a check for each."""


def scenario(focus: Focus, model: Model, terms: Sequence[Atom | Call] | None = None) -> Facts:
    case = focus.case
    shown = [term for term in focus.terms if case.role(term) != "table"] if terms is None else terms
    values = ((term, model.value(term)) for term in shown[:MAX_SCENARIO_TERMS])
    return {
        case.name(term): show(value, case.vocabulary.root(term.sort)) for term, value in values if value is not None
    }


def natural_model(focus: Focus, *extra: Node, unlike: Sequence[Model] = ()) -> Model | None:
    """A model with plain inputs (no special circumstances, round and positive numbers) as far as the rules allow.

    It has other outcomes, elements and numbers than the models that it should be `unlike`, where it can.
    """
    if (model := focus.solver.model(*extra)) is None:
        return None
    wishes = _Wishes(focus, model, list(extra), unlike)
    with focus.case.clock.at_most(EXTRA_SECONDS / 4):
        outcomes = [term for term in focus.unknown if focus.case.role(term) == "derived" and term.sort not in NUMERIC]
        wishes.grant(all_of(_unlike(other, outcomes) for other in unlike))
        wishes.settle(sorted(focus.inputs[:MAX_PREFERRED], key=lambda term: term.sort in NUMERIC))
    return wishes.model


@dataclass
class _Wishes:
    """A model that keeps every wish granted so far."""

    focus: Focus
    model: Model
    granted: list[Node]
    unlike: Sequence[Model]

    def grant(self, wish: Node) -> bool:
        found = self.model if self.model[wish] else self.focus.solver.model(*self.granted, wish)
        if found:
            self.model = found
            self.granted.append(wish)
        return found is not None

    def settle(self, terms: Sequence[Atom | Call]) -> None:
        """First choices seldom clash, so they are tried together, and then by halves."""
        if len(terms) == 1:
            any(map(self.grant, self._for(terms[0])))
        elif terms and not self.grant(all_of(wish for term in terms for wish in self._for(term)[:1])):
            self.settle(terms[: len(terms) // 2])
            self.settle(terms[len(terms) // 2 :])

    def _for(self, term: Atom | Call) -> list[Node]:
        used = [other.value(term) for other in self.unlike]
        return [equal(term, value) for value in _plain_values(self.focus, term, self.model, used)]


def _plain_values(focus: Focus, term: Atom | Call, model: Model, used: Sequence[Node | None]) -> Sequence[Node]:
    """The values to try for an input, the best first."""
    if term.sort == "Bool":
        return [False]
    if term.sort in NUMERIC:
        candidates = (*_typical(focus, term), *_rounder(cast(Number, model[term]), term.sort))
        return sorted(dict.fromkeys(candidates), key=used.count)
    listed = focus.case.vocabulary.sorts[term.sort].values or ()
    return sorted(listed, key=used.count)[:MAX_TRIED] if used else []


def _typical(focus: Focus, term: Atom | Call) -> list[int]:
    """Round numbers amid those that the rules compare an input with."""
    formulas = (constraint.formula for constraint in focus.constraints if term.key in constraint.keys)
    pairs = (
        part.args for formula in formulas for part in walk(formula) if is_op(part, "<", "=<") and term in part.args
    )
    marks = {max(mark, 1) for pair in pairs for mark in pair if isinstance(mark, int | Fraction)}
    if not marks or term.sort == "Date":
        return []
    middle = geometric_mean(marks)
    unit = 10 ** floor(log10(middle))
    return [(ceil(middle / unit) + step) * unit for step in (0, 1, 2)]


def _rounder(value: Number, sort: str) -> Iterator[Number]:
    if sort == "Date":
        yield from (date.today().toordinal() + days for days in (0, 30, -30, 365, -365))
        return
    if value < 2:
        yield from (10, 20, 5, 2, 1, 100, 1000)
    elif value < 100 and value.denominator == 1:
        yield int(value)
    if value:
        top = floor(log10(max(value, -value)))
        for digits in range(top, top - 5 if sort == "Real" else max(top - 5, -1), -1):
            unit = Fraction(10) ** digits
            near = (ceil(value / unit) * unit, floor(value / unit) * unit)
            yield from (int(number) if number.denominator == 1 else number for number in near if number)
    yield from (int(value) * factor for factor in (2, 3, 1))


def different_models(focus: Focus, count: int, first: Sequence[Node], *extra: Node) -> list[Model]:
    """Models that differ in `first` while they can, then in the inputs that are choices, then in anything."""
    choices = [term for term in focus.inputs if term.sort not in NUMERIC]
    shown = [term for term in focus.unknown if focus.case.role(term) != "table"]
    models: list[Model] = []
    for terms in (first, choices, focus.inputs, shown):
        apart = [_unlike(model, terms) for model in models]
        while (
            len(models) < count
            and (terms or terms is shown)
            and (model := natural_model(focus, *extra, *apart, unlike=models))
        ):
            models.append(model)
            apart.append(_unlike(model, terms))
    return models


def _unlike(model: Model, terms: Sequence[Node]) -> Node:
    return any_of(differ(term, value) for term in terms if (value := model.value(term)) is not None)


def fixed_values(solver: Solver, terms: Sequence[Node]) -> dict[Node, Node]:
    """The terms that have one value in every model. Each model that is found rules out all that it changes."""
    model = solver.some_model()
    fixed = {term: value for term in terms if (value := model.value(term)) is not None}
    for term in list(fixed):
        if term in fixed and (other := solver.model(differ(term, fixed[term]))):
            del fixed[term]
            if len(fixed) <= MAX_SIEVED:
                fixed = {kept: value for kept, value in fixed.items() if other[equal(kept, value)]}
    return fixed
