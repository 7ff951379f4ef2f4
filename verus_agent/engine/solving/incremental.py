"""One Z3 solver for many checks. It calls the C API, as the wrappers cost more than a check."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import z3

from verus_agent.engine.solving.clock import Clock, UndecidedError
from verus_agent.engine.solving.encoder import Ast

MAX_WARM_SOLVERS = 32
MAX_WARM_FORMULAS = 2_000
QUICK_STEPS = 300_000
"""Checks are first limited by Z3's count of steps: a timeout wakes a thread, which costs more than most checks."""


class WarmSolvers:
    """Z3 solvers that hold some rules and nothing else. One is lent for a call, and emptied of all else afterwards.

    What a solver has learned can change which model it finds, though never whether it finds one. So these serve only
    for results that are the same whichever model is found.
    """

    def __init__(self) -> None:
        self._idle: dict[tuple[int, ...], tuple[Any, Sequence[Ast]]] = {}
        self.lent: dict[Any, Sequence[Ast]] = {}

    def lend(self, rules: Sequence[Ast]) -> Any:
        key = _addresses(rules)
        solver = self._idle.pop(key)[0] if key in self._idle else _quick_solver(rules)
        self.lent[solver] = rules
        z3.Z3_solver_push(solver.ctx.ref(), solver.solver)
        return solver

    def take_back(self) -> None:
        for solver, rules in self.lent.items():
            solver.pop(solver.num_scopes())
            self._idle[_addresses(rules)] = solver, rules
        self.lent = {}
        while len(self._idle) > MAX_WARM_SOLVERS:
            del self._idle[next(iter(self._idle))]


WARM = WarmSolvers()
"""Of this worker."""


class Incremental:
    """Starts with settings that suit small problems. A linear one that outgrows them gets the time left."""

    def __init__(
        self, asts: Sequence[Ast], clock: Clock, *, quantified: bool = False, rules: Sequence[Ast] = ()
    ) -> None:
        """The `rules` hold too, and may come from a warm solver."""
        self._asts, self._rules, self._clock, self._quantified = asts, rules, clock, quantified
        self._patient = False
        self._solver: Any = None
        self.core: set[int] = set()
        """The addresses of the switches that the last failed check needed, if it was asked to keep them."""

    def check(self, asts: Sequence[Ast] = (), switches: Sequence[Ast] = (), *, keep: bool = False) -> Any:
        """None if these cannot hold as well; else a model, or just True unless the evidence is to be kept."""
        left = self._clock.left()
        solver = self._solver = self._start() if self._solver is None else self._solver
        handles = solver.ctx.ref(), solver.solver
        if self._patient:
            solver.set("timeout", milliseconds(left))
        if asts:
            z3.Z3_solver_push(*handles)
            add(solver, asts)
        assumed = (z3.Ast * len(switches))(*[switch.ast for switch in switches])
        result = z3.Z3_solver_check_assumptions(*handles, len(switches), assumed)
        if result == z3.Z3_L_UNDEF:
            # A solver that was interrupted is not trusted again.
            WARM.lent.pop(solver, None)
            self._solver, was_patient, self._patient = None, self._patient, True
            if was_patient or self._quantified:
                raise UndecidedError
            return self.check(asts, switches, keep=keep)
        found = None if result == z3.Z3_L_FALSE else solver.model() if keep else True
        if found is None and keep and switches:
            core = solver.unsat_core()
            self.core = {z3.Z3_ast_vector_get(handles[0], core.vector, index).value for index in range(len(core))}
        if asts:
            z3.Z3_solver_pop(*handles, 1)
        return found

    def _start(self) -> Any:
        if self._patient:
            add(solver := z3.SimpleSolver(), self._rules)
        elif 0 < len(self._rules) <= MAX_WARM_FORMULAS:
            solver = WARM.lend(self._rules)
        else:
            solver = _quick_solver(self._rules, quantified=self._quantified)
        add(solver, self._asts)
        return solver


def _addresses(asts: Sequence[Ast]) -> tuple[int, ...]:
    """Z3 gives equal terms one address, for as long as they are kept."""
    return tuple(ast.ast.value for ast in asts)


def _quick_solver(asts: Sequence[Ast], *, quantified: bool = False) -> Any:
    solver = z3.SimpleSolver()
    z3.Z3_solver_set_params(solver.ctx.ref(), solver.solver, _quick_parameters(quantified).params)
    add(solver, asts)
    return solver


@cache
def _quick_parameters(quantified: bool) -> Any:
    """The older simplex, without relevancy filtering, takes half the time on a small problem."""
    tuned = {} if quantified else {"arith.solver": 2, "relevancy": 0}
    return z3.args2params([], {"rlimit": QUICK_STEPS, "ctrl_c": False, **tuned})


def add(solver: Any, asts: Iterable[Ast]) -> None:
    context = solver.ctx.ref()
    for ast in asts:
        z3.Z3_solver_assert(context, solver.solver, ast.ast)


def milliseconds(seconds: float) -> int:
    return max(1, int(seconds * 1000))
