"""Minimal unsatisfiable subsets."""

from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeAlias, TypeVar

from verus_agent.engine.formula import HELPER, Atom, Node
from verus_agent.engine.solving.encoder import bounds_of
from verus_agent.engine.solving.incremental import Incremental
from verus_agent.engine.solving.solver import Solver

T = TypeVar("T", bound=Hashable)
Owned: TypeAlias = Sequence[tuple[Node, Sequence[T]]]


def minimal(items: Sequence[T], suffices: Callable[[list[T]], bool]) -> list[T]:
    """A subset that suffices and has no smaller one that does. All the items together must suffice.

    This is QuickXplain (Junker 2004), which keeps the items that come first.
    """

    def search(kept: list[T], candidates: Sequence[T], grew: bool) -> list[T]:
        if grew and suffices(kept):
            return []
        if len(candidates) <= 1:
            return list(candidates)
        early, late = candidates[: len(candidates) // 2], candidates[len(candidates) // 2 :]
        from_late = search([*kept, *early], late, True)
        return [*search([*kept, *from_late], early, bool(from_late)), *from_late]

    return search([], items, True)


class Subsets(Generic[T]):
    """Tests subsets of items against what a solver holds. A formula counts when all the items that own it are in."""

    def __init__(self, base: Solver, rules: Owned[T], facts: Owned[T]) -> None:
        self._base, self._owned = base, [*rules, *facts]
        encoder = base.encoder
        parts = [encoder.formula(formula) for formula, _ in self._owned]
        self.is_hard = base.nonlinear or base.quantified or any(part.is_hard for part in parts)
        if self.is_hard:
            return
        items = dict.fromkeys(item for _, owners in self._owned for item in owners)
        self._switches = {item: encoder.term(Atom(f"{HELPER}{n}", "Bool")).ast for n, item in enumerate(items)}
        guarded = [
            encoder.guarded([self._switches[item] for item in owners], part.ast)
            for part, (_, owners) in zip(parts, self._owned, strict=True)
        ]
        lasting = [*guarded[: len(rules)], *bounds_of(parts[: len(rules)]).values()]
        passing = [*guarded[len(rules) :], *base.assertions(*(formula for formula, _ in facts))]
        self._solver = Incremental(passing, base.clock, rules=lasting)

    def conflict(self, items: Sequence[T], *, keep: bool = False) -> bool:
        if not self.is_hard:
            return self._solver.check(switches=[self._switches[item] for item in items], keep=keep) is None
        # A new solver puts the known values in first, which makes most of these checks easy.
        chosen = set(items)
        return not self._base.given(*(node for node, owners in self._owned if chosen.issuperset(owners))).possible()

    def core(self, items: Sequence[T]) -> list[T]:
        """Of items that conflict, fewer that still do; perhaps not the fewest."""
        if self.is_hard or not self.conflict(items, keep=True):
            return list(items)
        return [item for item in items if self._switches[item].ast.value in self._solver.core]
