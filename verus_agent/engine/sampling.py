"""Which values of a term to try, to show how an answer changes with it."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date

from verus_agent.logic import Answer, KnowledgeBase, Query, Symbol, Value
from verus_agent.logic.terms import spell_fact, split_term

EVEN_POINTS = 25
MAX_THRESHOLDS = 12
DEFAULT_REACH = 100
"""How far to go when neither the rules nor the case give a scale."""
DAYS_AROUND = 365

_NUMBER = r"(?<![\w.#-])(-?\d+(?:\.\d+)?)"
_ORDER = r" *(?:[<>]=?|=<|[≤≥]) *"


def edges(query: Query, term: str, solve: Callable[[Query], Answer]) -> Iterator[Value]:
    """For a goal with few outcomes: the exact values of the term at which each outcome starts or stops."""
    goal = query.formula or query.term or ""
    if not (query.formula or split_term(goal)):
        return
    ranging = query.model_copy(update={"task": "range", "formula": None, "report": None, "direction": None})
    outcomes = solve(ranging.model_copy(update={"term": goal})).options
    for outcome in outcomes if 1 < len(outcomes) <= MAX_THRESHOLDS else ():
        assume = (*query.assume, spell_fact(f"({goal})", outcome))
        span = solve(ranging.model_copy(update={"term": term, "assume": assume}))
        for piece in span.intervals or filter(None, [span.bounds]):
            yield from (end for end in (piece.min, piece.max) if end is not None)


def sample(
    kb: KnowledgeBase, term: str, span: Answer, stated: Value | None, exact: Iterator[Value]
) -> tuple[Value, ...]:
    """Every possible value if few; or round numbers over the part that matters, and both sides of each threshold."""
    symbol = kb.symbol_of(term)
    if span.bounds is None or symbol is None or 0 < len(span.options) <= EVEN_POINTS:
        return span.options
    declared = kb.type(symbol.result)
    base = declared.base if declared else symbol.result
    least = -math.inf if span.bounds.min is None else _number(span.bounds.min)
    most = math.inf if span.bounds.max is None else _number(span.bounds.max)
    found = [each for each in map(_number, exact) if least < each < most] or _thresholds(kb, symbol)
    thresholds = sorted({each for each in found if least < each < most})[:MAX_THRESHOLDS]
    landmarks = [*thresholds, *([_number(stated)] if stated is not None and _number(stated) > least else [])]
    if base == "Date":
        low, high = _around(least, most, landmarks or [date.today().toordinal()])
    else:
        low, high = _reach(least, most, landmarks or _scale(kb, symbol))

    # From here on, values are whole steps: of one, or for real numbers of a hundredth or less.
    per_unit = 10 ** max(2, 2 - _magnitude(high - low)) if base == "Real" else 1
    start, end, *marks = (round(number * per_unit, 6) for number in (low, high, *thresholds))
    first = math.floor(start) + 1 if span.bounds.min_open and low == least else math.ceil(start)
    last = math.ceil(end) - 1 if span.bounds.max_open and high == most else math.floor(end)
    stride = _round_up((last - first) / (EVEN_POINTS - 1))
    points = {first, last, *range(-(-first // stride) * stride, last, stride)}
    points.update(point for mark in marks for point in range(math.ceil(mark) - 1, math.floor(mark) + 2))
    steps = sorted(point for point in points if first <= point <= last)
    if base == "Date":
        return tuple(date.fromordinal(step).isoformat() for step in steps)
    return tuple(step / per_unit if step % per_unit else step // per_unit for step in steps)


def _number(value: Value) -> float:
    return date.fromisoformat(value).toordinal() if isinstance(value, str) else value


def _magnitude(number: float) -> int:
    return math.floor(math.log10(number)) if number > 0 else 0


def _round_up(number: float) -> int:
    """To a whole 1, 2 or 5 times a power of ten."""
    unit: int = 10 ** max(0, _magnitude(number))
    return next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= number)


def _thresholds(kb: KnowledgeBase, symbol: Symbol) -> list[float]:
    """The numbers that the rules compare a symbol with, on either side."""
    applied = rf"\b{re.escape(symbol.name)}\([^()]*\)"
    patterns = (applied + _ORDER + _NUMBER, _NUMBER + _ORDER + applied)
    return sorted({float(each) for rule in kb.rules for form in patterns for each in re.findall(form, rule.formula)})


def _scale(kb: KnowledgeBase, symbol: Symbol) -> list[float]:
    """For a symbol that is only calculated with: the greatest number in its rules, if that is large."""
    rules = (rule for rule in kb.rules if symbol.name in rule.symbols)
    numbers = [float(each) for rule in rules for each in re.findall(_NUMBER, rule.formula)]
    return [number for number in numbers if number > DEFAULT_REACH]


def _around(least: float, most: float, days: Sequence[float]) -> tuple[float, float]:
    within = [min(max(day, least), most) for day in days]
    low, high = max(least, min(within) - DAYS_AROUND), min(most, max(within) + DAYS_AROUND)
    return max(low, 1), min(high, date.max.toordinal())


def _reach(least: float, most: float, landmarks: list[float]) -> tuple[float, float]:
    """The part that matters: as far past the last landmark as that is from the start, or to an end that is near."""
    low = least
    if low == -math.inf:
        low = 2 * min([0, *landmarks]) if most > 0 else 2 * min([most, *landmarks]) - DEFAULT_REACH
    if landmarks and (width := 2 * (max(landmarks) - low)) > 0:
        return low, most if most - low <= 2 * width else low + width
    return low, most if most < math.inf else low + DEFAULT_REACH
