"""How terms and values are spelled in FO(·)."""

import re
from decimal import Decimal

from verus_agent.logic.record import Value

NAME = r"[^\W\d]\w*"
QUOTED = r"'[^'\n]*'"
_ARGUMENT = rf"{QUOTED}|{NAME}|-?\d+(?:\.\d+)?|#\d{{4}}-\d\d-\d\d"
_TERM = re.compile(rf"\s*({NAME})\s*\(\s*((?:{_ARGUMENT})(?:\s*,\s*(?:{_ARGUMENT}))*)?\s*\)\s*")
_APPLIED = re.compile(rf"{QUOTED}|({NAME})\s*\(")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")


def spell_value(value: Value) -> str:
    """A value as an FO(·) literal. An element is quoted unless it is a plain name."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if not isinstance(value, str):
        return format(Decimal(repr(value)), "f")
    if _DATE.fullmatch(value):
        return f"#{value}"
    if re.fullmatch(NAME, value) or _NUMBER.fullmatch(value):
        return value
    return "'" + re.sub(r"['\n]", " ", value) + "'"


def spell_term(symbol: str, *arguments: Value) -> str:
    """The key of a fact: `colour(Box, Lid)`."""
    return f"{symbol}({', '.join(map(spell_value, arguments))})"


def spell_fact(term: str, value: Value) -> str:
    """A fact as a formula."""
    if isinstance(value, bool):
        return term if value else f"~{term}"
    return f"{term} = {spell_value(value)}"


def split_term(term: str) -> tuple[str, tuple[str, ...]] | None:
    """The symbol and unquoted arguments of a symbol applied to literals; None for any other term."""
    match = _TERM.fullmatch(term)
    if match is None:
        return None
    return match[1], tuple(argument.strip("'#") for argument in re.findall(_ARGUMENT, match[2] or ""))


def symbols_in(formula: str) -> tuple[str, ...]:
    """The names that a formula or term applies, in order of first use."""
    return tuple(dict.fromkeys(name for name in _APPLIED.findall(formula) if name))


def terms_in(formula: str) -> tuple[str, ...]:
    """Each application of a symbol to plain arguments, spelled as the key of a fact."""
    found = (split_term(match[0]) for match in _TERM.finditer(formula))
    return tuple(dict.fromkeys(spell_term(parts[0], *parts[1]) for parts in found if parts))
