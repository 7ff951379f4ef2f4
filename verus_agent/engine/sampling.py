"""Which values of a term to try, to show how an answer changes with it."""

import re

from verus_agent.logic import Answer, KnowledgeBase, Value

EVEN_POINTS = 25
MAX_THRESHOLDS = 12
DEFAULT_REACH = 100
"""How far to go when neither the rules nor the case give a scale."""


def sample(kb: KnowledgeBase, term: str, span: Answer, stated: Value | None) -> tuple[Value, ...]:
    """Every possible element; or evenly spaced numbers over the part that matters, and both sides of each threshold."""
    symbol = kb.symbol_of(term)
    if span.bounds is None or symbol is None or symbol.result == "Date":
        return span.options
    low = span.bounds.min if isinstance(span.bounds.min, int | float) else 0
    limit = span.bounds.max if isinstance(span.bounds.max, int | float) else float("inf")
    compared = rf"\b{re.escape(symbol.name)}\([^()]*\) *(?:[<>]=?|=<) *(\d+(?:\.\d+)?)"
    numbers = {float(number) for rule in kb.rules for number in re.findall(compared, rule.formula)}
    thresholds = sorted(number for number in numbers if low < number < limit)[:MAX_THRESHOLDS]
    landmarks = [*thresholds, *([stated] if isinstance(stated, int | float) and stated > low else [])]
    furthest = limit if limit < float("inf") else low + DEFAULT_REACH
    high = min(limit, 2 * max(landmarks) - low) if landmarks else furthest
    whole = symbol.result != "Real"
    step = 1 if whole else (high - low) / 1000
    even = [low + (high - low) * index / (EVEN_POINTS - 1) for index in range(EVEN_POINTS)]
    points = even + [threshold + side * step for threshold in thresholds for side in (-1, 0, 1)]
    return tuple(sorted({round(point) if whole else round(point, 4) for point in points}))
