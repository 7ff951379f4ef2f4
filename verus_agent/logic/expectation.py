"""What an Answer should hold: the judge of evaluation cases, saved tests and multiple-choice options."""

import math
import re
from collections.abc import Iterable
from typing import Any

from pydantic import SerializerFunctionWrapHandler, model_serializer

from verus_agent.logic.answer import Answer, Bounds, Status, Verdict
from verus_agent.logic.query import Query
from verus_agent.logic.record import Facts, Record, Value

TOLERANCE = 0.005


def same_value(left: Value | None, right: Value | None, tolerance: float = TOLERANCE) -> bool:
    """Numbers within a share of their size; names ignoring case, spaces and underscores."""
    if left is None or right is None or isinstance(left, bool) or isinstance(right, bool):
        return left is right
    if isinstance(left, str) or isinstance(right, str):
        return _plain(left) == _plain(right)
    return math.isclose(left, right, rel_tol=tolerance, abs_tol=1e-9)


def _plain(name: Value) -> str:
    return re.sub(r"[\s_']", "", str(name)).casefold()


class Expectation(Record):
    """Only the keys that are given are judged."""

    status: tuple[Status, ...] = ("answered",)
    verdict: Verdict | None = None
    value: Value | None = None
    options: tuple[Value, ...] | None = None
    bounds: Bounds | None = None
    cites: tuple[str, ...] = ()
    cites_not: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    needs_not: tuple[str, ...] = ()
    scenarios: int = 0
    facts: Facts = {}
    fixed: bool = False
    """What is asked about has one value, whichever it is."""
    count: int | None = None
    """Exactly this many options or, for expand, scenarios."""
    tolerance: float = TOLERANCE
    """The share by which numbers may differ."""

    @model_serializer(mode="wrap")
    def _given_keys(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """An absent key and a null one mean different things, so storing must keep them apart."""
        given = {key: value for key, value in serialize(self).items() if key in self.model_fields_set}
        if self.bounds is not None:
            given["bounds"] = self.bounds.model_dump(exclude_unset=True)
        return given

    def misses(self, answer: Answer) -> list[str]:
        """The keys that do not hold."""
        quoted = [reason.text for reason in answer.reasons]
        needed = {term.partition("(")[0] for term in answer.needs}
        facts = {_plain(term): value for term, value in answer.facts.items()}
        distinct = {tuple(sorted(scenario.items())) for scenario in answer.scenarios}
        holds = {
            "status": answer.status in self.status,
            "verdict": self.verdict in (None, answer.verdict),
            "value": "value" not in self.model_fields_set or self._same(self.value, answer.value),
            "options": self.options is None
            or (self._among(self.options, answer.options) and self._among(answer.options, self.options)),
            "bounds": self._bounds_hold(answer.bounds),
            "cites": all(any(part in text for text in quoted) for part in self.cites),
            "cites_not": not any(part in text for text in quoted for part in self.cites_not),
            "needs": needed.issuperset(self.needs),
            "needs_not": needed.isdisjoint(self.needs_not),
            "scenarios": not self.scenarios or len(answer.scenarios) == len(distinct) >= self.scenarios,
            "facts": all(self._same(value, facts.get(_plain(term))) for term, value in self.facts.items()),
            "fixed": not self.fixed or answer.value is not None or answer.verdict in ("yes", "no"),
            "count": self.count in (None, len(distinct if answer.task == "expand" else answer.options)),
        }
        return [key for key, held in holds.items() if not held]

    def _same(self, left: Value | None, right: Value | None) -> bool:
        return same_value(left, right, self.tolerance)

    def _among(self, values: Iterable[Value], others: tuple[Value, ...]) -> bool:
        return all(any(self._same(value, other) for other in others) for value in values)

    def _bounds_hold(self, bounds: Bounds | None) -> bool:
        if self.bounds is None:
            return True
        return bounds is not None and all(
            self._same(getattr(self.bounds, key), getattr(bounds, key)) for key in self.bounds.model_fields_set
        )


class Example(Record):
    """A Query with what its Answer should hold."""

    query: Query
    expect: Expectation
    text: str = ""
    passages: tuple[str, ...] = ()
