"""Every value that a term can have: a list where there are few, else intervals with their gaps."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import floor
from typing import Any, NamedTuple, cast

import z3

from verus_agent.engine.formula import HELPER, Atom, Node, Number, all_of, compare, differ, equal, leaves, substitute
from verus_agent.engine.language.vocabulary import show
from verus_agent.engine.solving.clock import UndecidedError
from verus_agent.engine.solving.encoder import Encoder
from verus_agent.engine.solving.incremental import add, milliseconds
from verus_agent.engine.solving.optimum import PRECISION, Limit, limit
from verus_agent.engine.solving.simplify import without_quotients
from verus_agent.engine.solving.solver import Solver
from verus_agent.engine.tasks.case import Focus
from verus_agent.logic import Answer, Bounds
from verus_agent.logic.answer import MANY_GAPS

MAX_OPTIONS = 50
"""More numbers than this are given as intervals alone."""
MAX_PIECES = 20
MAX_TRIED = 500
"""Whole numbers are tried one by one, up to this many, where nothing else shows whether there is a gap."""
MAYBE_GAPS = "The bounds are exact, but some values between them may not be possible."


class Piece(NamedTuple):
    low: Limit
    high: Limit

    @property
    def is_point(self) -> bool:
        """Whether the ends are as near as the search gets to one irrational number."""
        low, high = self.low.value, self.high.value
        return low is not None and high is not None and high - low < 4 * PRECISION * max(1, high, -high)

    def holds(self, term: Node) -> Node:
        ends = [(self.low, ">=", ">"), (self.high, "=<", "<")]
        return all_of(
            compare(shut if end.reached else ajar, term, end.value) for end, shut, ajar in ends if end.value is not None
        )

    def bounds(self, root: str) -> Bounds:
        low, high = (None if end.value is None else show(end.value, root) for end in self)
        low_open, high_open = (end.value is not None and not end.reached for end in self)
        return Bounds(min=low, max=high, min_open=low_open, max_open=high_open)


def hull(solver: Solver, term: Node) -> Piece:
    return Piece(limit(solver, term, "min"), limit(solver, term, "max"))


def values(solver: Solver, term: Node, *extra: Node, at_most: int | None = None) -> list[Node] | None:
    """In the order of their type; None when there are more than `at_most`."""
    vocabulary = solver.encoder.vocabulary
    sort = vocabulary.sorts[vocabulary.root_of(term)]
    if sort.open or sort.name == "Bool":
        return [value for value in vocabulary.named(sort.name) if solver.possible(equal(term, value), *extra)]
    found: list[Any] = []
    while model := solver.model(compare("=", term, term), *extra, *(differ(term, value) for value in found)):
        if len(found) == at_most:
            return None
        found.append(model[term])
    return sorted(found, key=sort.values.index if sort.values else None)


def number_range(focus: Focus, term: Node, root: str) -> Answer:
    """`bounds` always; `intervals` when there are gaps; `options` when the values are few."""
    solver = focus.solver_about(term)
    whole = hull(solver, term)
    pieces, warning = [whole], MAYBE_GAPS
    with focus.case.clock.at_most(focus.case.clock.left() / 2):
        gaps = _Gaps(solver, term, whole=root != "Real")
        if (gap := gaps.find(whole)) is not None:
            warning = MANY_GAPS
            pieces = gaps.split(whole, gap)
        warning = ""
    if warning:
        focus.case.warnings.append(warning)
    options = () if warning else _listed(pieces, whole=root != "Real")
    return Answer(
        bounds=whole.bounds(root),
        intervals=tuple(piece.bounds(root) for piece in pieces) if len(pieces) > 1 else (),
        options=tuple(show(option, root) for option in options),
    )


def _listed(pieces: Sequence[Piece], *, whole: bool) -> list[Number]:
    options: list[Number] = []
    for (low, _), (high, _) in pieces:
        if low is None or high is None or high - low > (MAX_OPTIONS if whole else 0):
            return []
        options += range(int(low), int(high) + 1) if whole else [low]
    return options if len(options) <= MAX_OPTIONS else []


class _Gaps:
    def __init__(self, solver: Solver, term: Node, *, whole: bool) -> None:
        self.solver, self.term, self.whole = solver, term, whole

    def split(self, piece: Piece, gap: Number) -> list[Piece]:
        """The piece without its gaps, of which one is known."""
        if all(end.reached for end in piece) and (points := values(self.solver, self.term, at_most=MAX_OPTIONS)):
            return list(self._joined(points))
        done: list[Piece] = []
        waiting = self._around(piece, gap)
        while waiting:
            if len(done) + len(waiting) > MAX_PIECES:
                raise UndecidedError
            piece = waiting.pop(0)
            if (inner := self.find(piece)) is None:
                done.append(piece)
            else:
                waiting[:0] = self._around(piece, inner)
        return done

    def _joined(self, points: Sequence[Any]) -> Iterator[Piece]:
        start = points[0]
        for point, following in zip(points, [*points[1:], None], strict=True):
            if not (self.whole and following == point + 1):
                yield Piece(Limit(start, True), Limit(point, True))
                start = following

    def _around(self, piece: Piece, gap: Number) -> list[Piece]:
        below = limit(self.solver.given(compare("<", self.term, gap)), self.term, "max")
        above = limit(self.solver.given(compare(">", self.term, gap)), self.term, "min")
        return [Piece(piece.low, below), Piece(above, piece.high)]

    def find(self, piece: Piece) -> Number | None:
        """A value inside the piece that the term cannot have. Raises if it can neither be found nor ruled out."""
        low, high = piece.low.value, piece.high.value
        if low is not None and high is not None and high - low < (2 if self.whole else Fraction(1, 10**40)):
            return None
        if (gap := self._first_missing(self._samples(low, high, 2))) is not None:
            return gap
        with self.solver.clock.at_most(self.solver.clock.left() / 3):
            return self._by_elimination(piece)
        if self.whole and low is not None and high is not None and high - low <= MAX_TRIED:
            return self._first_missing(range(int(low), int(high)))
        if (gap := self._first_missing(self._samples(low, high, 16))) is None:
            raise UndecidedError
        return gap

    def _first_missing(self, numbers: Sequence[Number]) -> Number | None:
        return next((number for number in numbers if not self.solver.possible(equal(self.term, number))), None)

    def _samples(self, low: Number | None, high: Number | None, count: int) -> list[Number]:
        """Strictly inside, and not round, so that a term with only round values shows a gap at once."""
        start = low if low is not None else (high or 0) - 1000
        width = (high if high is not None else start + 1000) - start
        points = (start + width * Fraction(7 * index + 3, 7 * count + 3) for index in range(count))
        return [max(floor(point), floor(start) + 1) if self.whole else point for point in points]

    def _by_elimination(self, piece: Piece) -> Number | None:
        """Ask for a number that no values of all the unknowns give to the term."""
        probe = Atom(f"{HELPER}gap", "Int" if self.whole else "Real")
        reached = self.solver.given(equal(self.term, probe))
        if reached.quantified:
            raise UndecidedError
        # Non-linear elimination takes reals only, so the other unknowns are tried one scenario at a time.
        cases = [] if reached.nonlinear else [reached]
        for _ in range(MAX_PIECES):
            gap = _unreached(cases, probe, self.solver.encoder, piece, nonlinear=reached.nonlinear)
            model = None if gap is None else self.solver.model(equal(self.term, gap))
            if model is None:
                return gap
            if not reached.nonlinear:
                break
            chosen = {leaf: model[leaf] for leaf in leaves(*reached.formulas) if leaf.sort != "Real" and leaf != probe}
            formula = without_quotients(substitute(all_of(reached.formulas), chosen))
            cases.append(Solver(reached.encoder, [formula], reached.clock))
        raise UndecidedError


def _unreached(
    cases: Sequence[Solver], probe: Atom, encoder: Encoder, piece: Piece, *, nonlinear: bool
) -> Number | None:
    """A value of the probe, inside the piece, that none of the cases allows."""
    method = (
        z3.Then("simplify", "blast-term-ite", "simplify", "nlqsat").solver()
        if nonlinear
        else z3.Tactic("qsat").solver()
    )
    add(method, [encoder.term(piece.holds(probe)).ast])
    for case in cases:
        unknowns = [encoder.term(leaf).ast for leaf in leaves(*case.formulas) if leaf != probe]
        denial = z3.Not(z3.And([z3.BoolRef(ast.ast) for ast in case.assertions()] or [True]))
        method.add(z3.ForAll(unknowns, denial) if unknowns else denial)
        method.set("timeout", milliseconds(case.clock.left()))
    if (result := method.check()) == z3.unsat:
        return None
    gap = cast(Number, encoder.value(method.model(), probe, probe.sort)) if result == z3.sat else None
    if gap is None or piece.holds(Fraction(gap)) is not True:
        raise UndecidedError
    return gap
