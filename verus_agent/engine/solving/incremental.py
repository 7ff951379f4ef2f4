"""One Z3 solver for many checks of linear formulas. It calls the C API, as the wrappers cost more than a check."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import z3

from verus_agent.engine.solving.clock import Clock, UndecidedError
from verus_agent.engine.solving.encoder import Ast

QUICK_STEPS = 300_000
"""Checks are first limited by Z3's count of steps: a timeout wakes a thread, which costs more than most checks."""


class Incremental:
    """Starts with settings that suit small problems. One that outgrows them gets Z3's defaults and the time left."""

    def __init__(self, asts: Sequence[Ast], clock: Clock) -> None:
        self._asts, self._clock = asts, clock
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
            self._solver, was_patient, self._patient = None, self._patient, True
            if was_patient:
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
        solver = z3.SimpleSolver()
        if not self._patient:
            z3.Z3_solver_set_params(solver.ctx.ref(), solver.solver, _quick_parameters().params)
        add(solver, self._asts)
        return solver


@cache
def _quick_parameters() -> Any:
    """The older simplex, without relevancy filtering, takes half the time on a small problem."""
    return z3.args2params([], {"rlimit": QUICK_STEPS, "ctrl_c": False, "arith.solver": 2, "relevancy": 0})


def add(solver: Any, asts: Iterable[Ast]) -> None:
    context = solver.ctx.ref()
    for ast in asts:
        z3.Z3_solver_assert(context, solver.solver, ast.ast)


def milliseconds(seconds: float) -> int:
    return max(1, int(seconds * 1000))
