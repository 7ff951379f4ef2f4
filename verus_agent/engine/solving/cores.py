"""Minimal unsatisfiable subsets, by QuickXplain (Junker 2004), which keeps the items that come first."""

from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")


def minimal(items: Sequence[T], suffices: Callable[[list[T]], bool]) -> list[T]:
    """A subset that suffices and has no smaller one that does. All the items together must suffice."""

    def search(kept: list[T], candidates: Sequence[T], grew: bool) -> list[T]:
        if grew and suffices(kept):
            return []
        if len(candidates) <= 1:
            return list(candidates)
        early, late = candidates[: len(candidates) // 2], candidates[len(candidates) // 2 :]
        from_late = search([*kept, *early], late, True)
        return [*search([*kept, *from_late], early, bool(from_late)), *from_late]

    return search([], items, True)
