"""Relevance: the unknown inputs that can still change a goal, the most deciding first.

Two scenarios are laid side by side. An input matters if the goal can differ between them while no other input does.
"""

from collections.abc import Sequence

from verus_agent.engine.formula import (
    Atom,
    Call,
    Node,
    all_of,
    any_of,
    differ,
    equal,
    leaves,
    negate,
    symbol_of,
    twin,
)
from verus_agent.engine.limits import EXTRA_SECONDS, MAX_STUDIED
from verus_agent.engine.solving.cores import minimal
from verus_agent.engine.solving.solver import Solver
from verus_agent.engine.tasks.case import Focus
from verus_agent.engine.tasks.scenarios import fixed_values

MAX_RANKED = 40
MAX_TRIED_VALUES = 8

Leaf = Atom | Call


def needs(focus: Focus, goals: Sequence[Node]) -> tuple[str, ...]:
    """For goals that are not fixed. Never empty: failing all else, it is whatever the goals themselves leave open."""
    clock = focus.case.clock
    near = _nearby(focus, goals)
    if len(focus.constraints) > MAX_STUDIED:
        return tuple(map(focus.case.name, near[:MAX_RANKED])) or _last_resort(focus, goals)
    found: dict[Leaf, list[Node]] = {term: [] for term in near}
    with clock.at_most(clock.left() / 2):
        found = _deciding(focus, goals, near)
    order = list(found)
    with clock.at_most(EXTRA_SECONDS):
        scores = {term: _settling(focus, goals, term, found[term]) for term in order[:MAX_RANKED]}
        order.sort(key=lambda term: -scores.get(term, 0))
        if focus.solver.quantified:
            # Quantifiers tie all things together, so keep what is seen to decide, or is about the things asked.
            about = [term for term in order if _is_about(term, goals)]
            order = [term for term in order if scores.get(term) or (term in about and term.sort != "Bool")] or about
        elif order == list(goals) and order[0].sort == "Bool":
            # The goal is itself an input, so only one-way rules can settle it: their conditions are asked first.
            beyond = _nearby(focus, goals, through=order)[:MAX_RANKED]
            order[:0] = [term for term in beyond if term not in order and _settling(focus, goals, term, [])]
    return tuple(map(focus.case.name, order)) or _last_resort(focus, goals)


def _deciding(focus: Focus, goals: Sequence[Node], near: list[Leaf]) -> dict[Leaf, list[Node]]:
    """Each input that matters, with two values that show it."""
    if not focus.solver.quantified:
        known, rest = focus.propagated
        inputs = [term for term in focus.inputs if term not in known]
        first = [*rest, *(equal(term, known[term]) for term in leaves(*goals) if term in known)]
        pair = focus.case.solver([*first, *map(twin, first), any_of(differ(goal, twin(goal)) for goal in goals)])
        same = {term: equal(term, twin(term)) for term in inputs}
        if not pair.possible(*same.values()):
            return _differences(pair, same)
    # The inputs leave the goals open, so two scenarios prove nothing: take the inputs that the rules tie to them.
    near = near[:MAX_RANKED] if focus.solver.quantified else near
    fixed = fixed_values(focus.solver, near)
    return {term: [] for term in near if term not in fixed}


def _differences(pair: Solver, same: dict[Leaf, Node]) -> dict[Leaf, list[Node]]:
    found: dict[Leaf, list[Node]] = {}

    def search(group: list[Leaf]) -> None:
        """Halving skips at once a whole group in which nothing matters."""
        inside = set(group)
        if model := pair.model(*(formula for term, formula in same.items() if term not in inside)):
            if len(group) == 1:
                found[group[0]] = [model[group[0]], model[twin(group[0])]]
            elif group:
                search(group[: len(group) // 2])
                search(group[len(group) // 2 :])

    search(list(same))
    # Inputs that can only change together escape that test, so add the fewest that then fix the goals.
    held = [same[term] for term in found]
    rest = [term for term in same if term not in found]
    together = minimal(rest, lambda terms: not pair.possible(*held, *(same[term] for term in terms)))
    return found | {term: [] for term in together}


def _nearby(focus: Focus, goals: Sequence[Node], through: Sequence[Leaf] = ()) -> list[Leaf]:
    """The unknown inputs that the goals reach through what is left of the rules, without passing another input."""
    links = [constraint.keys for constraint in focus.constraints]
    if len(links) <= MAX_STUDIED:
        links = [focus.case.theory.keys(formula) for formula in focus.propagated[1]]
    stops = {term.key for term in focus.inputs if isinstance(term, Atom) and term not in through}
    reached = {leaf.key for leaf in leaves(*goals)}
    frontier = reached - stops
    while frontier:
        new = set().union(*(link for link in links if not link.isdisjoint(frontier))) - reached
        reached |= new
        frontier = new - stops
    near = [term for term in focus.inputs if term.key in reached]
    return sorted(near, key=lambda term: not _is_about(term, goals))


def _is_about(term: Leaf, goals: Sequence[Node]) -> bool:
    return isinstance(term, Atom) or not set(term.args).isdisjoint(leaves(*goals))


def _settling(focus: Focus, goals: Sequence[Node], term: Leaf, witnesses: list[Node]) -> float:
    """The share of an input's values that settle the goals with no further question."""
    solver, listed = focus.solver, focus.case.vocabulary.named(term.sort)
    values = listed if 0 < len(listed) <= MAX_TRIED_VALUES else witnesses
    settled = 0
    for value in values:
        if solver.possible(pin := equal(term, value)):
            settled += all(_is_fixed(focus, goal, pin) for goal in goals)
    return settled / max(len(values), 1)


def _is_fixed(focus: Focus, goal: Node, pin: Node) -> bool:
    solver = focus.solver
    if focus.case.vocabulary.root_of(goal) == "Bool":
        return solver.entails(goal, pin) or solver.entails(negate(goal), pin)
    value = solver.some_model(pin).value(goal)
    return value is not None and solver.entails(equal(goal, value), pin)


def _last_resort(focus: Focus, goals: Sequence[Node]) -> tuple[str, ...]:
    used = leaves(*goals)
    own = [term for term in focus.unknown if term in used]
    candidates = own or focus.unknown[:MAX_RANKED]
    with focus.case.clock.at_most(EXTRA_SECONDS):
        fixed = fixed_values(focus.solver, candidates)
        candidates = [term for term in candidates if term not in fixed]
    symbols = (symbol_of(leaf) for leaf in (*used, *leaves(*focus.formulas)) if focus.case.role(leaf))
    return tuple(map(focus.case.name, candidates)) or tuple(dict.fromkeys(symbols))[:1]


def constrained_inputs(focus: Focus) -> list[Leaf]:
    """With no goal: the inputs whose value alone can turn a scenario into one that the rules reject."""
    found = []
    for term in focus.inputs:
        own = [c.formula for c in focus.constraints if term.key in c.keys]
        changed = _with_other(all_of(own), term.key)
        if own and focus.solver.possible(negate(changed)):
            found.append(term)
    fixed = fixed_values(focus.solver, found)
    return [term for term in found if term not in fixed]


def _with_other(formula: Node, key: str) -> Node:
    return twin(formula, lambda leaf: leaf.key != key)
