"""Scenarios for people: round numbers, no table values, and differences where they matter."""

from collections.abc import Iterator, Sequence
from datetime import date
from fractions import Fraction
from math import ceil, floor, log10

from verus_agent.engine.formula import Atom, Call, Node, Number, any_of, differ, equal
from verus_agent.engine.language.vocabulary import NUMERIC, show
from verus_agent.engine.limits import EXTRA_SECONDS
from verus_agent.engine.solving.solver import Model, Solver
from verus_agent.engine.tasks.case import Focus
from verus_agent.logic import Facts

MAX_ROUNDED = 30
"""How many numbers of one scenario are made round."""


def scenario(focus: Focus, model: Model, terms: Sequence[Atom | Call] | None = None) -> Facts:
    case = focus.case
    shown = [term for term in focus.terms if case.role(term) != "table"] if terms is None else terms
    values = ((term, model.value(term)) for term in shown)
    return {
        case.name(term): show(value, case.vocabulary.root(term.sort)) for term, value in values if value is not None
    }


def natural_model(focus: Focus, *extra: Node) -> Model | None:
    """A model in which the unknown inputs are round and positive, as far as the rules allow."""
    model, pins = focus.solver.model(*extra), list(extra)
    numbers = [term for term in focus.inputs if term.sort in NUMERIC]
    with focus.case.clock.at_most(EXTRA_SECONDS / 4):
        for term in numbers[:MAX_ROUNDED]:
            if model is None or not isinstance(value := model[term], int | Fraction):
                break
            for candidate in dict.fromkeys(_rounder(value, term.sort)):
                if found := model if candidate == value else focus.solver.model(*pins, equal(term, candidate)):
                    model = found
                    pins.append(equal(term, candidate))
                    break
    return model


def _rounder(value: Number, sort: str) -> Iterator[Number]:
    if sort == "Date":
        yield from (date.today().toordinal() + days for days in (0, 30, -30, 365, -365))
        return
    if value <= 0:
        yield from (10, 20, 5, 1, 100, 1000, 0)
    elif value < 100 and value.denominator == 1:
        yield int(value)
    if value:
        top = floor(log10(abs(value)))
        for digits in range(top, top - 5 if sort == "Real" else max(top - 5, -1), -1):
            unit = Fraction(10) ** digits
            near = (ceil(value / unit) * unit, floor(value / unit) * unit)
            yield from (int(number) if number.denominator == 1 else number for number in near if number)


def different_models(focus: Focus, count: int, first: Sequence[Node], *extra: Node) -> list[Model]:
    """Models that differ in `first` while they can, then in the inputs that are choices, then in anything."""
    choices = [term for term in focus.inputs if term.sort not in NUMERIC]
    shown = [term for term in focus.unknown if focus.case.role(term) != "table"]
    models: list[Model] = []
    for terms in (first, choices, focus.inputs, shown):
        apart = [_unlike(model, terms) for model in models]
        while len(models) < count and (terms or terms is shown) and (model := natural_model(focus, *extra, *apart)):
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
            if len(fixed) <= MAX_ROUNDED:
                fixed = {kept: value for kept, value in fixed.items() if other[equal(kept, value)]}
    return fixed
