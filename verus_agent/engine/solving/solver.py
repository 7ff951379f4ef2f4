"""Satisfiability checks under a deadline. Each Solver is new, so nothing carries over from one call to the next."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from time import monotonic
from typing import Any

import z3

from verus_agent.engine.formula import Atom, Literal, Node, equal, negate
from verus_agent.engine.solving.clock import Clock, UndecidedError
from verus_agent.engine.solving.encoder import Encoded, Encoder
from verus_agent.engine.solving.incremental import Incremental, add, milliseconds
from verus_agent.engine.solving.simplify import Linearizer

FIRST_TRY_SECONDS = 0.2
"""For hard formulas, several methods take turns; each round gives them four times as long."""


class Model:
    """One scenario."""

    def __init__(self, encoder: Encoder, model: Any) -> None:
        self._encoder, self._model = encoder, model

    def __getitem__(self, node: Node) -> Literal:
        vocabulary = self._encoder.vocabulary
        value = self._encoder.value(self._model, node, vocabulary.root_of(node))
        sort = vocabulary.sorts[node.sort] if isinstance(node, Atom) else None
        if sort and isinstance(value, int | Fraction) and sort.contains(value) is False:
            # The solver never saw this atom, so any value of its type will do.
            return sort.values[0] if sort.values else sort.spans[0][0]
        return value

    def value(self, node: Node) -> Node | None:
        """A literal; for a term of an open type, a constant that names it, if there is one."""
        vocabulary = self._encoder.vocabulary
        root = vocabulary.root_of(node)
        if not vocabulary.sorts[root].open:
            return self[node]
        return next((name for name in vocabulary.named(root) if name != node and self[equal(node, name)]), None)


class Solver:
    """Answers whether some formulas can hold, each time with a few more."""

    def __init__(self, encoder: Encoder, formulas: Sequence[Node], clock: Clock) -> None:
        self.encoder, self.formulas, self.clock = encoder, list(formulas), clock
        self._linearizer = None
        self._base = [encoder.formula(formula) for formula in formulas]
        if any(part.nonlinear for part in self._base):
            self._linearizer = Linearizer(formulas)
            self._base = [encoder.formula(formula) for formula in self._linearizer.formulas]
        self.nonlinear = any(part.nonlinear for part in self._base)
        self.quantified = any(part.quantified for part in self._base)
        self._bounded = frozenset().union(*(part.bounded for part in self._base))
        self._warm: Incremental | None = None

    def given(self, *formulas: Node) -> "Solver":
        return Solver(self.encoder, [*self.formulas, *formulas], self.clock)

    def encode(self, node: Node) -> Encoded:
        found = self.encoder.formula(node)
        if found.nonlinear and self._linearizer:
            return self.encoder.formula(self._linearizer.rewrite(node))
        return found

    def assertions(self, *nodes: Node) -> list[Any]:
        """All that this solver holds, with the types of the atoms in `nodes`, for Z3's other procedures."""
        bounded = self._bounded.union(*(self.encode(node).bounded for node in nodes))
        return [*(part.ast for part in self._base), *map(self.encoder.domain, sorted(bounded))]

    def possible(self, *extra: Node) -> bool:
        return self._check(extra, keep=False) is not None

    def entails(self, formula: Node, *extra: Node) -> bool:
        return not self.possible(negate(formula), *extra)

    def model(self, *extra: Node) -> Model | None:
        found = self._check(extra, keep=True)
        return None if found is None else Model(self.encoder, found)

    def some_model(self, *extra: Node) -> Model:
        """For formulas that are known to be satisfiable."""
        if (model := self.model(*extra)) is None:
            raise UndecidedError
        return model

    def _check(self, extra: Iterable[Node], *, keep: bool) -> Any:
        parts = [self.encode(node) for node in extra]
        bounded = frozenset().union(*(part.bounded for part in parts)) - self._bounded
        asts = [*(part.ast for part in parts), *map(self.encoder.domain, sorted(bounded))]
        if self.quantified or any(part.quantified for part in parts):
            return self._take_turns(asts, [z3.SimpleSolver, z3.Solver])
        if self.nonlinear or any(part.nonlinear for part in parts):
            return self._take_turns(asts, [_nonlinear_solver, z3.Solver, z3.SimpleSolver])
        self._warm = self._warm or Incremental(self.assertions(), self.clock)
        return self._warm.check(asts, keep=keep)

    def _take_turns(self, asts: list[Any], methods: list[Any]) -> Any:
        """No one method decides all non-linear or quantified formulas, and which one does cannot be told ahead."""
        seconds = FIRST_TRY_SECONDS
        while methods:
            for method in list(methods):
                solver, started = method(), monotonic()
                allowed = min(seconds, self.clock.left())
                solver.set("timeout", milliseconds(allowed))
                add(solver, [*self.assertions(), *asts])
                if (result := solver.check()) != z3.unknown:
                    return solver.model() if result == z3.sat else None
                if monotonic() - started < allowed / 2:
                    methods.remove(method)
            seconds *= 4
        raise UndecidedError


def _nonlinear_solver() -> Any:
    return z3.Tactic("qfnra-nlsat").solver()
