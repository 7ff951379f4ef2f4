"""The least or greatest value of a term. Z3's optimizer only proposes; plain checks confirm, or else search."""

from collections import defaultdict
from fractions import Fraction
from math import ceil, floor, log10
from typing import Any, NamedTuple, cast

import z3

from verus_agent.engine.formula import Atom, Call, Node, Number, Op, all_of, calculate, compare, equal, is_op, walk
from verus_agent.engine.limits import MAX_DIGITS
from verus_agent.engine.solving.clock import UndecidedError
from verus_agent.engine.solving.encoder import Irrational
from verus_agent.engine.solving.incremental import milliseconds
from verus_agent.engine.solving.solver import Model, Solver

HUGE = 10 ** (2 * MAX_DIGITS + 1)
"""A term is unbounded if it can exceed this, and also all that the numbers in the rules can multiply up to."""
MAX_RESULT_DIGITS = 300
MAX_FOLLOWED = 200
PRECISION = Fraction(1, 10**13)
"""How near a non-linear search gets to a limit that it cannot reach exactly, relative to its size."""
PROPOSAL_SECONDS = 1.0
FIRST_STEPS = 4
"""With most facts known, a few improvements reach the optimum sooner than the optimizer starts."""


class Limit(NamedTuple):
    value: Number | None
    """None when there is no limit."""
    reached: bool = False


def limit(solver: Solver, term: Node, direction: str) -> Limit:
    """The infimum (`min`) or supremum (`max`) of a term. The solver's formulas must be satisfiable."""
    if direction == "max":
        return _Search(solver, term).run()
    found = _Search(solver, calculate("-", 0, term)).run()
    if isinstance(found.value, Irrational):
        return Limit(_negated(found.value), found.reached)
    return Limit(None if found.value is None else -found.value, found.reached)


def _negated(number: Irrational) -> Irrational:
    result = Irrational(-number)
    result.exactly = z3.simplify(-number.exactly)
    return result


class _Search:
    """Maximizes."""

    def __init__(self, solver: Solver, term: Node) -> None:
        self.solver, self.term = solver, term
        self.whole = solver.encoder.vocabulary.root_of(term) != "Real"

    def run(self) -> Limit:
        best = self.solver.some_model(compare("=<", self.term, self.term))
        for _ in range(FIRST_STEPS):
            if (better := self.solver.model(compare(">", self.term, best[self.term]))) is None:
                return Limit(self._value(best), True)
            best = better
        if self._exceeds(HUGE) and self._is_unbounded():
            return Limit(None)
        proposed = self._proposal()
        return proposed if proposed and self._confirms(proposed) else self._bisect(best)

    def _is_unbounded(self) -> bool:
        digits = _digits(self.term, self.solver)
        ceiling = 10 ** min(digits, MAX_RESULT_DIGITS)
        if ceiling > HUGE and not self._exceeds(ceiling):
            return False
        if digits > MAX_RESULT_DIGITS:
            raise UndecidedError
        return True

    def _value(self, model: Model) -> Number:
        return cast(Number, model[self.term])

    def _exceeds(self, number: Node) -> bool:
        return self.solver.possible(compare(">", self.term, number))

    def _reaching(self, number: Number) -> Model | None:
        return self.solver.model(compare(">=", self.term, number))

    def _proposal(self) -> Limit | None:
        term = self.solver.encode(self.term)
        if self.solver.nonlinear or self.solver.quantified or term.is_hard:
            return None
        optimizer = z3.Optimize()
        optimizer.set("timeout", milliseconds(min(PROPOSAL_SECONDS, self.solver.clock.left() / 4)))
        context = optimizer.ctx.ref()
        for ast in self.solver.assertions(self.term):
            z3.Z3_optimize_assert(context, optimizer.optimize, ast.ast)
        handle = optimizer.maximize(term.ast)
        if optimizer.check() != z3.sat:
            return None
        infinity, value, epsilon = (Fraction(part.as_string()) for part in handle.upper_values())
        return None if infinity else Limit(floor(value) if self.whole else value, not epsilon)

    def _confirms(self, proposed: Limit) -> bool:
        value = proposed.value or 0
        if proposed.reached:
            return not self._exceeds(value) and self._reaching(value) is not None
        return not self.whole and self._reaching(value) is None and self._exceeds(value - PRECISION)

    def _bisect(self, best: Model) -> Limit:
        """Keep a value that is reached and one that is not; try the simplest fraction between, as optima often are."""
        low, step = self._value(best), 1
        while better := self._reaching(high := floor(low) + step):
            best, low, step = better, self._value(better), step * 8
        above: Number = high
        improved = True
        while not improved or self._exceeds(low):
            if not self.whole and above - low < PRECISION * max(1, above, -above):
                return self._unreached(best, low, above)
            middle = (
                (low + above) // 2
                if self.whole
                else _simplest((2 * low + above) / Fraction(3), (low + 2 * above) / Fraction(3))
            )
            better = self._reaching(middle)
            improved = better is not None
            best, low, above = (better, self._value(better), above) if better else (best, low, middle)
        return Limit(low, True)

    def _unreached(self, best: Model, low: Number, above: Number) -> Limit:
        """The limit lies in a sliver. It is a simple fraction that is only approached, or it is irrational."""
        simple = _simplest(Fraction(low), Fraction(above))
        if simple.denominator**2 * (above - low) < Fraction(1, 100) and not self._exceeds(simple):
            return Limit(simple, self._reaching(simple) is not None)
        # The comparisons that are nearly tight here are tight at the limit, so they give it exactly.
        sides = [part.args for node in self.solver.formulas for part in walk(node) if is_op(part, "<", "=<")]
        near = [equal(*pair) for pair in sides if _nearly_equal(best[pair[0]], best[pair[1]])]
        model = self.solver.model(all_of(near), compare(">=", self.term, low))
        return Limit(self._value(model or best), model is not None)


def _digits(term: Node, solver: Solver) -> int:
    """How long a term can get if each unknown is bounded, by some number or by a term that it is compared with."""
    parts = [part for node in (term, *solver.formulas) for part in walk(node)]
    sorts = [solver.encoder.vocabulary.sorts[part.sort] for part in parts if isinstance(part, Atom)]
    ends = [end for sort in sorts for span in (*sort.spans, (sort.values or ())[-1:]) for end in span]
    longest = max(map(_length, [0, *parts, *ends]))
    others = defaultdict(list)
    for left, right in (part.args for part in parts if is_op(part, "=", "<", "=<")):
        others[left].append(right)
        others[right].append(left)
    sizes: dict[Node, float] = {}

    def size(node: Node, depth: int) -> float:
        if isinstance(node, Op):
            combine = sum if node.name in ("*", "/", "div") else max
            return combine([size(arg, depth) for arg in node.args[node.name == "if" :]])
        if not isinstance(node, Atom | Call):
            return _length(node)
        if node not in sizes:
            sizes[node] = longest
            sizes[node] = max([longest, *(size(other, depth + 1) for other in others[node] if depth < MAX_FOLLOWED)])
        return sizes[node]

    # Sums add a few digits more.
    return ceil(size(term, 0) + log10(len(parts))) + 1


def _length(node: Node) -> float:
    """The order of magnitude of a number, or of its inverse."""
    return abs(log10(abs(node.numerator)) - log10(node.denominator)) if isinstance(node, int | Fraction) and node else 0


def _nearly_equal(one: Any, other: Any) -> bool:
    return bool(abs(one - other) < 10**4 * PRECISION * max(1, abs(one)))


def _simplest(low: Fraction, high: Fraction) -> Fraction:
    """The fraction with the least denominator in a closed interval, by continued fractions."""
    whole = floor(low)
    if whole == low or whole + 1 <= high:
        return Fraction(whole if whole == low else whole + 1)
    return whole + 1 / _simplest(1 / (high - whole), 1 / (low - whole))
