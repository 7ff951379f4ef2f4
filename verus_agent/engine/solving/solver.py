"""Satisfiability checks under a deadline. No fact carries over from one Solver to the next."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from time import monotonic
from typing import Any

import z3

from verus_agent.engine.formula import Atom, Literal, Node, equal, negate
from verus_agent.engine.limits import LARGE, MAX_STUDIED
from verus_agent.engine.solving.clock import Clock, UndecidedError
from verus_agent.engine.solving.encoder import Encoded, Encoder, bounds_of
from verus_agent.engine.solving.incremental import Incremental, add, milliseconds
from verus_agent.engine.solving.simplify import Linearizer, simplified

FIRST_TRY_SECONDS = 0.2
"""For hard formulas, several methods take turns; each round gives them four times as long."""


class Model:
    """One scenario."""

    def __init__(self, encoder: Encoder, model: Any) -> None:
        self._encoder, self._model = encoder, model
        self._atoms: dict[Atom, Literal] = {}

    def __getitem__(self, node: Node) -> Literal:
        if type(node) is not Atom:
            return self._evaluate(node)
        if node not in self._atoms:
            self._atoms[node] = self._evaluate(node)
        return self._atoms[node]

    def _evaluate(self, node: Node) -> Literal:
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

    def __init__(self, encoder: Encoder, formulas: Sequence[Node], clock: Clock, *, lasting: int = 0) -> None:
        """The last `lasting` formulas are rules that later calls will need too. See WarmSolvers."""
        self._lasting = lasting
        self.encoder, self.formulas, self.clock = encoder, list(formulas), clock
        self._linearizer = None
        self._base = [encoder.formula(formula) for formula in formulas]
        if any(part.nonlinear for part in self._base):
            self._linearizer = Linearizer(formulas)
            self._base = [encoder.formula(formula) for formula in self._linearizer.formulas]
        elif LARGE < len(formulas) <= MAX_STUDIED and not any(part.quantified for part in self._base):
            self._lasting = 0
            self._base = [encoder.formula(formula) for formula in simplified(formulas)]
        self.nonlinear = any(part.nonlinear for part in self._base)
        self.quantified = any(part.quantified for part in self._base)
        self._bounds = bounds_of(self._base)
        self._is_quick = True
        self._latest: Any = None

    def given(self, *formulas: Node) -> "Solver":
        return Solver(self.encoder, [*self.formulas, *formulas], self.clock)

    def encode(self, node: Node) -> Encoded:
        found = self.encoder.formula(node)
        if found.nonlinear and self._linearizer:
            return self.encoder.formula(self._linearizer.rewrite(node))
        return found

    def assertions(self, *nodes: Node) -> list[Any]:
        """All that this solver holds, with the types of the atoms in `nodes`, for Z3's other procedures."""
        bounds = self._bounds | bounds_of(map(self.encode, nodes))
        return [*(part.ast for part in self._base), *bounds.values()]

    def possible(self, *extra: Node) -> bool:
        return self._check(extra, keep=False) is not None

    def entails(self, formula: Node, *extra: Node) -> bool:
        return not self.possible(negate(formula), *extra)

    def model(self, *extra: Node) -> Model | None:
        if (found := self._check(extra, keep=True)) is None:
            return None
        self._latest = found
        return Model(self.encoder, found)

    def some_model(self, *extra: Node) -> Model:
        """For formulas that are known to be satisfiable."""
        if (model := self.model(*extra)) is None:
            raise UndecidedError
        return model

    def _check(self, extra: Iterable[Node], *, keep: bool) -> Any:
        parts = [self.encode(node) for node in extra]
        bounds = {key: ast for part in parts for key, ast in part.bounds.items() if key not in self._bounds}
        asts = [*(part.ast for part in parts), *bounds.values()]
        nonlinear = self.nonlinear or any(part.nonlinear for part in parts)
        if self.quantified or any(part.quantified for part in parts):
            if self.quantified and not nonlinear and self._is_quick:
                with suppress(UndecidedError):
                    return self._warm.check(asts, keep=keep)
                self._is_quick = False
            return self._take_turns(asts, [z3.SimpleSolver, z3.Solver])
        # Evaluating is ten times cheaper than a check, and the latest model often fits the next question too.
        if self._latest is not None and all(self.encoder.holds(self._latest, ast) for ast in asts):
            return self._latest
        if nonlinear:
            return self._take_turns(asts, [_nonlinear_solver, z3.Solver, z3.SimpleSolver])
        return self._warm.check(asts, keep=keep)

    @cached_property
    def _warm(self) -> Incremental:
        if not self._lasting or self._linearizer or self.quantified:
            return Incremental(self.assertions(), self.clock, quantified=self.quantified)
        passing, rules = self._base[: -self._lasting], self._base[-self._lasting :]
        bounds = bounds_of(rules)
        others = [ast for key, ast in self._bounds.items() if key not in bounds]
        asts = [*(part.ast for part in passing), *others]
        return Incremental(asts, self.clock, rules=[*(part.ast for part in rules), *bounds.values()])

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
