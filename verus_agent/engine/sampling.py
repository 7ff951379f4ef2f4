"""Which values of a term to try, to show how an answer changes with it."""

import math
import re

from verus_agent.logic import Answer, KnowledgeBase, Value

EVEN_POINTS = 25
MAX_THRESHOLDS = 12
DEFAULT_REACH = 100
"""How far to go when neither the rules nor the case give a scale."""

_NUMBER = r"(-?\d+(?:\.\d+)?)"
_ORDER = r" *(?:[<>]=?|=<|[≤≥]) *"


def sample(kb: KnowledgeBase, term: str, span: Answer, stated: Value | None) -> tuple[Value, ...]:
    """Every possible value if few; or evenly spaced numbers over the part that matters, and around each threshold."""
    symbol = kb.symbol_of(term)
    if span.bounds is None or symbol is None or symbol.result == "Date" or 0 < len(span.options) <= EVEN_POINTS:
        return span.options
    least = span.bounds.min if isinstance(span.bounds.min, int | float) else -math.inf
    most = span.bounds.max if isinstance(span.bounds.max, int | float) else math.inf
    thresholds = sorted(number for number in _thresholds(kb, symbol.name) if least < number < most)[:MAX_THRESHOLDS]
    landmarks = [*thresholds, *([stated] if isinstance(stated, int | float) and stated > least else [])]
    low, high = _reach(least, most, landmarks)
    whole = symbol.result != "Real"
    step = 1 if whole else (high - low) / 1000
    even = [low + (high - low) * index / (EVEN_POINTS - 1) for index in range(EVEN_POINTS)]
    points = even + [threshold + side * step for threshold in thresholds for side in (-1, 0, 1)]
    never = {least if span.bounds.min_open else None, most if span.bounds.max_open else None}
    return tuple(sorted({round(point) if whole else round(point, 4) for point in points if point not in never}))


def _thresholds(kb: KnowledgeBase, name: str) -> set[float]:
    """The numbers that the rules compare a symbol with, on either side."""
    applied = rf"\b{re.escape(name)}\([^()]*\)"
    patterns = (applied + _ORDER + _NUMBER, rf"(?<![\w.]){_NUMBER}{_ORDER}{applied}")
    return {float(number) for rule in kb.rules for pattern in patterns for number in re.findall(pattern, rule.formula)}


def _reach(least: float, most: float, landmarks: list[float]) -> tuple[float, float]:
    """The part that matters: as far past the last landmark as that is from the start."""
    low = least
    if low == -math.inf:
        low = 2 * min([0, *landmarks]) if most > 0 else 2 * min([most, *landmarks]) - DEFAULT_REACH
    if landmarks and max(landmarks) > low:
        return low, min(most, 2 * max(landmarks) - low)
    return low, most if most < math.inf else low + DEFAULT_REACH
