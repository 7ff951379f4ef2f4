"""A value as an exact FO(·) term, so that a later Query can build on it without rounding."""

from fractions import Fraction

from verus_agent.engine.formula import Node
from verus_agent.engine.language.vocabulary import exact, show
from verus_agent.engine.solving.encoder import Irrational
from verus_agent.logic.terms import spell_value


def spell_exactly(value: Node, root: str) -> str | None:
    if isinstance(value, Irrational):
        return None
    shown = show(value, root)
    if isinstance(value, Fraction) and exact(shown) != value:
        return f"({value.numerator}.0 / {value.denominator}.0)"
    return spell_value(shown)
