"""A Query: one call into the engine."""

import re
from collections.abc import Callable
from typing import Literal

from pydantic import ConfigDict, Field

from verus_agent.logic.record import Facts, Record
from verus_agent.logic.terms import QUOTED

Task = Literal["expand", "satisfy", "optimize", "propagate", "explain", "range", "relevance", "entail"]

MAX_SCENARIOS = 100

# Only outside quotes: an element may be named '$1 plan'.
_REFERENCE = re.compile(rf"{QUOTED}|\$(\d+)")


class Query(Record):
    """One of the eight reasoning tasks, with its facts and goal."""

    model_config = ConfigDict(extra="forbid")

    task: Task
    facts: Facts = {}
    """Term to value. A date is "2026-01-31"."""
    assume: tuple[str, ...] = ()
    """FO(·) formulas taken as true."""
    term: str | None = None
    """What is asked about: any term, or the bare name of a one-place predicate for "who" and "which"."""
    formula: str | None = None
    """The FO(·) statement asked about, for satisfy, propagate, explain and entail."""
    direction: Literal["min", "max"] | None = None
    """For optimize."""
    report: str | None = None
    """For optimize: the term to give as the value, where that is not the one optimized."""
    count: int | None = Field(default=None, ge=1, le=MAX_SCENARIOS)
    """For expand: how many scenarios."""
    choices: dict[str, str] = {}
    """Label to formula: the task is run for each, and `options` has the labels that hold."""
    want: str | None = None
    """For explain: the smallest changes to the facts that make this formula true."""
    without: tuple[str, ...] = ()
    """Ids of rules to leave out."""
    elements: dict[str, tuple[str, ...]] = {}
    """Further elements, by type, for this Query only."""
    symbols: tuple[str, ...] = ()
    """Further declarations, for this Query only: `[meaning (unit)] name : A * B -> C`."""

    def with_references(self, spell: Callable[[int], str]) -> "Query":
        """With `spell(1)` in place of each `$1`, and so on."""

        def fill(text: str) -> str:
            return _REFERENCE.sub(lambda match: spell(int(match[1])) if match[1] else match[0], text)

        goals = self.model_dump(include={"term", "formula", "report", "want"}, exclude_none=True)
        filled = {key: fill(text) for key, text in goals.items()}
        return self.model_copy(update=filled | {"assume": tuple(map(fill, self.assume))})
