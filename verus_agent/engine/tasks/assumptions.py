"""Which values of unknown inputs an optimum assumes."""

from collections.abc import Sequence

from verus_agent.engine.formula import Atom, Call, Node, differ, equal
from verus_agent.engine.limits import EXTRA_SECONDS
from verus_agent.engine.solving.cores import minimal
from verus_agent.engine.solving.solver import Model
from verus_agent.engine.tasks.case import Focus

MAX_TRIED_VALUES = 12


def relied_on(focus: Focus, model: Model, at_best: Node, varied: Sequence[Node]) -> list[Atom | Call]:
    """Inputs that, as in the model, give the optimum, and inputs with a value that would put it out of reach."""
    solver = focus.solver
    inputs = [term for term in focus.inputs if term not in varied]
    with focus.case.clock.at_most(EXTRA_SECONDS):
        pins = {term: equal(term, value) for term in (*varied, *inputs) if (value := model.value(term)) is not None}
        chosen = [pins[term] for term in varied if term in pins and term in focus.inputs]

        def suffice(terms: Sequence[Atom | Call]) -> bool:
            return solver.entails(at_best, *chosen, *(pins[term] for term in terms if term in pins))

        giving = minimal(inputs, suffice) if suffice(inputs) else []
        return [term for term in inputs if term in giving or _limits(focus, model, at_best, term)]
    return inputs


def _limits(focus: Focus, model: Model, at_best: Node, term: Atom | Call) -> bool:
    solver, others = focus.solver, list(focus.case.vocabulary.named(term.sort))
    if not 0 < len(others) <= MAX_TRIED_VALUES:
        value = model.value(term)
        other = None if value is None else solver.model(differ(term, value))
        others = [found] if other and (found := other.value(term)) is not None else []
    return any(
        not solver.possible(at_best, equal(term, value)) and solver.possible(equal(term, value)) for value in others
    )
