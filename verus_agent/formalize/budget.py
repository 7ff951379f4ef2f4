"""The limits that keep every prompt within PROMPT_BUDGET, however long the document."""

from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")

PROMPT_BUDGET = 64_000
"""Characters: the instructions, and the parts below at their largest."""
SECTION_CHARS = 8_000
PASSAGES_CHARS = 12_000
"""A section, with the passages from elsewhere that bear on it."""
SENTENCES_CHARS = 10_000
PROBLEMS_CHARS = 6_000
SYMBOLS_CHARS = 16_000
TYPES_CHARS = 7_000
LINE_CHARS = 3_000


def clip(text: str, limit: int = LINE_CHARS) -> str:
    """The text on one line, cut short at the limit."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def pack(items: Iterable[T], size: Callable[[T], int], limit: int) -> list[list[T]]:
    """Runs of consecutive items within the limit. An item that is too large stands alone."""
    runs: list[list[T]] = []
    used = 0
    for item in items:
        needed = size(item)
        if not runs or used + needed > limit:
            runs.append([])
            used = 0
        runs[-1].append(item)
        used += needed
    return runs


def fit(items: Iterable[T], show: Callable[[T], str], limit: int) -> list[T]:
    """As many of the items as fit, a line each; the earlier ones have the first claim."""
    kept = []
    for item in items:
        needed = len(show(item)) + 1
        if needed <= limit:
            kept.append(item)
            limit -= needed
    return kept
