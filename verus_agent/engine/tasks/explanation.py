"""Why a claim holds, or why there is no scenario: a minimal set of rules and facts, in the order of the derivation."""

from collections import defaultdict
from collections.abc import Sequence

from verus_agent.engine.formula import Node, negate
from verus_agent.engine.limits import EXTRA_SECONDS, MAX_STUDIED
from verus_agent.engine.solving.cores import Subsets, minimal
from verus_agent.engine.solving.theory import Constraint
from verus_agent.engine.tasks.case import Focus, Given
from verus_agent.engine.tasks.derivation import Derivation
from verus_agent.logic import Reason

MAX_COMPARED = 30
"""For an explanation of up to this many reasons, a shorter one is looked for."""
NOT_MINIMAL = "The explanation is sufficient, but the solver could not confirm that all of it is needed."

Item = Given | str
"""A given, or the id of a rule."""


def reasons(focus: Focus, claim: Node = False) -> tuple[Reason, ...]:
    """The claim must follow from the focus. The default explains a conflict."""
    distances = _distances(focus, claim)
    core = _Cores(focus, claim).shortest([*focus.givens, *distances])
    givens = [item for item in core if isinstance(item, Given)]
    rules = sorted((item for item in core if isinstance(item, str)), key=lambda rule: -distances[rule])
    derivation = Derivation(focus.case, givens, _active(focus.constraints, core), claim)
    facts = (Reason(kind="fact", term=given.text, value=given.shown) for given in givens)
    return (*facts, *derivation.reasons(rules))


def cheap_reasons(focus: Focus, claim: Node) -> tuple[Reason, ...]:
    """For an answer that stands without them."""
    with focus.case.clock.at_most(EXTRA_SECONDS):
        return reasons(focus, claim) if len(focus.constraints) <= MAX_STUDIED else ()
    return ()


def _active(constraints: Sequence[Constraint], items: Sequence[Item]) -> list[Constraint]:
    chosen = set(items)
    return [constraint for constraint in constraints if chosen.issuperset(constraint.rules)]


def _distances(focus: Focus, claim: Node) -> dict[str, int]:
    """How many steps each rule is from the claim, or from the givens in a conflict; the nearest first."""
    users = defaultdict(list)
    for constraint in focus.constraints:
        for key in constraint.keys:
            users[key].append(constraint)
    starts = [given.formula for given in focus.givens] if claim is False else [claim]
    frontier = focus.case.theory.keys(*starts)
    steps: dict[Constraint, int] = {}
    step = 0
    while frontier:
        step += 1
        layer = [constraint for key in frontier for constraint in users.pop(key, ()) if constraint not in steps]
        steps |= dict.fromkeys(layer, step)
        frontier = frozenset().union(*(constraint.keys for constraint in layer))
    distances: dict[str, int] = {}
    for constraint in sorted(focus.constraints, key=lambda constraint: steps.get(constraint, step)):
        for rule in constraint.rules:
            # A conflict is derived from the facts outward, a claim toward itself.
            distances.setdefault(rule, steps.get(constraint, step) * (-1 if claim is False else 1))
    return distances


class _Cores:
    def __init__(self, focus: Focus, claim: Node) -> None:
        self.case = focus.case
        rules = [(constraint.formula, constraint.rules) for constraint in focus.constraints]
        facts = [(given.formula, [given]) for given in focus.givens]
        self.subsets = Subsets[Item](self.case.solver([negate(claim)]), rules, facts)

    def shortest(self, items: list[Item]) -> list[Item]:
        """Prefers early items, and then fewer rules: it tries to do without each member in turn."""
        if self.subsets.is_hard or len(core := self.subsets.core(items)) > MAX_COMPARED:
            certain, core = [], items
        else:
            # What no explanation can do without is usually all there is to it.
            certain = [member for member in core if not self.subsets.conflict(_without(items, member))]
        if certain == core:
            return core
        optional = [item for item in items if item not in certain]
        best = minimal(optional, lambda more: self._suffices([*certain, *more]))
        with self.case.clock.at_most(EXTRA_SECONDS / 4):
            for member in best if len(best) <= MAX_COMPARED else ():
                if member in best and self.subsets.conflict(_without(items, member)):
                    other = minimal(_without(optional, member), lambda more: self.subsets.conflict([*certain, *more]))
                    best = min(best, other, key=_length)
        chosen = {*certain, *best}
        return [item for item in items if item in chosen]

    def _suffices(self, items: Sequence[Item]) -> bool:
        """What the solver cannot decide quickly stays in."""
        with self.case.clock.at_most(self.case.clock.left() / (8 if self.subsets.is_hard else 1)):
            return self.subsets.conflict(items)
        self.case.clock.left()
        self.case.warnings.append(NOT_MINIMAL)
        return False


def _without(items: Sequence[Item], member: Item) -> list[Item]:
    return [item for item in items if item != member]


def _length(core: Sequence[Item]) -> tuple[int, int]:
    return sum(isinstance(item, str) for item in core), len(core)
