"""From the LLM's statements to facts: each needs its words in the turn, and code does the units and the sums."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from dateutil.relativedelta import relativedelta
from rapidfuzz import fuzz, utils

from verus_agent.logic import Facts, KnowledgeBase, Situation, Symbol, Value
from verus_agent.logic.terms import NAME, QUOTED, spell_term, spell_value, split_term
from verus_agent.understand.llm.reply import Statement
from verus_agent.understand.quantities import Quantity, convert, find_quantities, unit_of
from verus_agent.understand.units import kind, tidy
from verus_agent.understand.vocabulary import ground_terms, is_numeric

MIN_QUOTE_MATCH = 88
"""Out of 100: models mend typos as they quote."""

_AMOUNT = re.compile(rf"{QUOTED}|\[([^\[\]]+) as ({NAME})[^\[\]]*\]")
_OTHERS = re.compile(rf"\s*({NAME})\s*\((.*\*.*)\)\s*")
_EQUATION = re.compile(rf"(.+?\))\s*=\s*({NAME}|{QUOTED}|-?\d+(?:\.\d+)?|#[\d-]+)\s*")
_NUMBER = r"\d+(?:\.\d+)?"
_COMPARED = re.compile(rf"({NAME})\([^()]*\) *(?:=<|>=|~=|[<>=]) *({_NUMBER})(?! *[-+*/.\d])")
_SPAN = re.compile(r"(\d{4}-\d\d-\d\d|today) to (\d{4}-\d\d-\d\d|today)")
_SUM = re.compile(rf"({_NUMBER}(?:(?: [-+] | ?\* ?){_NUMBER})+)(.*)")


class UnitMismatchError(Exception):
    """An amount that cannot be converted. Only the person can mend it; the message asks them to."""


@dataclass
class Statements:
    """Reads the statements of one reply. A ValueError is feedback for the LLM."""

    kb: KnowledgeBase
    said: str
    """The turn, after the earlier ones that it may point back to."""
    elements: dict[str, tuple[str, ...]]
    evidence: dict[str, str] = field(default_factory=dict)

    def situation(self, statements: Sequence[Statement]) -> Situation:
        facts: Facts = {}
        others: Facts = {}
        conditions: list[str] = []
        for statement in statements:
            quote = statement[-1]
            if not self.is_quote(quote):
                raise ValueError(f'"{quote}" is not in the turn. Quote it exactly, or leave out what was not said.')
            subject, value = statement[:2] if len(statement) == 3 else _as_fact(self.formula(statement[0]))
            if value is None:
                conditions.append(subject)
                self.evidence[subject] = quote
            elif pattern := _OTHERS.fullmatch(subject):
                closed = {term: self.value(term, value, quote) for term in self.terms(pattern[1], pattern[2])}
                others |= closed
                self.evidence = dict.fromkeys(closed, quote) | self.evidence
            else:
                term = self.term(subject)
                checked = self.value(term, value, quote if len(statement) == 3 else "")
                if facts.setdefault(term, checked) != checked:
                    raise ValueError(f"{term} is given two values. Keep the one meant, or compare, or ask.")
                self.evidence[term] = quote
        unlisted = {term: value for term, value in others.items() if term not in facts}
        return Situation(facts=facts | unlisted, conditions=tuple(conditions))

    def is_quote(self, quote: str) -> bool:
        said = _plain(self.said)
        parts = [part for piece in re.split(r"\.\.\.|…", quote) if (part := _plain(piece))]
        found = (len(part) <= len(said) + 2 and fuzz.partial_ratio(part, said) >= MIN_QUOTE_MATCH for part in parts)
        return all(found) if parts else bool(quote.strip()) and quote in self.said

    def term(self, text: str) -> str:
        # The constants of an open type are keyed by their bare names.
        parts = split_term(re.sub(r"\(\)(?=\s*[,)])", "", text)) or split_term(f"{text}()")
        if parts is None:
            raise ValueError(f"{text} is not a symbol applied to elements. State it as [formula, quote].")
        return spell_term(parts[0], *parts[1])

    def terms(self, name: str, pattern: str = "") -> list[str]:
        """Every term of a symbol whose arguments fit a pattern such as `Box, *`."""
        symbol = self._symbol(name)
        given = [part.strip() for part in re.findall(rf"\s*{QUOTED}|[^,]+", pattern)] or ["*"] * len(symbol.arguments)
        if len(given) != len(symbol.arguments):
            raise ValueError(f"{name} takes {len(symbol.arguments)} arguments.")
        pairs = zip(given, symbol.arguments, strict=True)
        return ground_terms(symbol, [self._members(of) if part == "*" else [part.strip("'")] for part, of in pairs])

    def values(self, term: str) -> Sequence[Value]:
        """Every value of a term's type."""
        result = self._symbol(term.partition("(")[0]).result
        if values := (True, False) if result == "Bool" else self._members(result):
            return values
        raise ValueError(f"The values of {term} cannot be listed.")

    def formula(self, text: str) -> str:
        """With each `[amount as symbol]` in that symbol's unit."""

        def converted(match: re.Match[str]) -> str:
            return spell_value(self._amount(match[1], self._symbol(match[2]))) if match[1] else match[0]

        for name, number in _COMPARED.findall(text):
            if (symbol := self.kb.symbol(name)) and self._said_in_another_unit(float(number), symbol):
                raise ValueError(f"{number} was said in another unit than {name}'s: write [{number} UNIT as {name}].")
        return _AMOUNT.sub(converted, text).strip().removesuffix(".")

    def value(self, term: str, value: Value, quote: str = "") -> Value:
        symbol = self.kb.symbol_of(term)
        if symbol and is_numeric(self.kb, symbol.result) and not isinstance(value, bool):
            return self._quoted_amount(value, symbol, quote)
        if isinstance(value, str) and symbol is None and re.match(r"-?\d", value) and not re.match(r"\d+-", value):
            return self._amount(value, Symbol(name=term, result="Real"))
        return value.strip("'#") if isinstance(value, str) else value

    def _quoted_amount(self, value: Value, symbol: Symbol, quote: str) -> int | float:
        """The number must be one that was said; where the quote gives it a unit, that unit counts."""
        text = value if isinstance(value, str) else spell_value(value)
        if span := _SPAN.fullmatch(text):
            return _elapsed(span[1], span[2], symbol)
        amount = self._amount(text, symbol)
        said = [found for found in find_quantities(quote) if not (found.weak or isinstance(found.value, str))]
        if not said or _SUM.match(text):
            return amount
        given = _quantity(text)
        for found in said:
            in_unit = convert(float(found.value), found.unit, unit_of(symbol))
            if _same(found.value, given.value) and found.unit and given.unit is None:
                return _converted(found, symbol, quote)
            if _same(found.value, given.value) or _same(in_unit, amount):
                return amount
        if amount in (0, 1) or any(_same(given.value, found.value) for found in find_quantities(self.said)):
            return amount
        if any(found.unit == "percent" and _same(float(found.value) / 100, amount) for found in said):
            return amount
        raise ValueError(f'{text} is not in "{quote}". Give the amount as it was said, or as a sum such as "2 + 3".')

    def _said_in_another_unit(self, number: float, symbol: Symbol) -> bool:
        unit = unit_of(symbol)
        said = [(found.value, found.unit) for found in find_quantities(self.said) if not isinstance(found.value, str)]
        fits = any(_same(convert(value, given, unit), number) for value, given in said)
        return not fits and any(_same(value, number) and kind(given) == kind(unit) for value, given in said)

    def _amount(self, text: str, symbol: Symbol) -> int | float:
        return _converted(_quantity(text), symbol, text)

    def _symbol(self, name: str) -> Symbol:
        if symbol := self.kb.symbol(name):
            return symbol
        raise ValueError(f"The vocabulary has no symbol {name}.")

    def _members(self, type_name: str) -> Sequence[str]:
        declared = self.kb.type(type_name)
        return (*declared.elements, *self.elements.get(type_name, ())) if declared and not declared.open else ()


def _as_fact(formula: str) -> tuple[str, Value | None]:
    """A formula that only gives a term its value is that fact; any other has no value."""
    if split_term(atom := formula.removeprefix("~")):
        return atom, atom == formula
    equation = _EQUATION.fullmatch(formula)
    if equation and split_term(equation[1]):
        return equation[1], {"true": True, "false": False}.get(equation[2], equation[2])
    return formula, None


def _quantity(text: str) -> Quantity:
    if match := _SUM.match(text):
        addends = match[1].replace(" - ", " + -").split(" + ")
        text = f"{sum(math.prod(map(Decimal, addend.split('*'))) for addend in addends)}{match[2]}"
    if re.fullmatch(rf"-?{_NUMBER}", text):
        return Quantity(float(text) if "." in text else int(text), None, 0, len(text))
    found = [quantity for quantity in find_quantities(text) if not isinstance(quantity.value, str)]
    if not found or re.search(r"\d\s*[-+*/]\s*\d|^\s*[<>=~]", text[max(found[0].end - 1, 0) :]) or text[0] in "<>=~":
        raise ValueError(f'"{text}" is not one amount. Give a number with its unit, or use a formula.')
    return found[0]


def _elapsed(start: str, end: str, symbol: Symbol) -> int:
    """The completed units of time between two dates, as ages and lengths of service are counted."""
    first, last = (date.today() if day == "today" else date.fromisoformat(day) for day in (start, end))
    gap, days = relativedelta(last, first), (last - first).days
    counts = {"year": gap.years, "month": 12 * gap.years + gap.months, "week": days // 7, "day": days}
    if days < 0 or (unit := unit_of(symbol)) not in counts:
        raise ValueError(
            "A span runs from the earlier date to the later, for a symbol in years, months, weeks or days."
        )
    return int(counts[unit])


def _converted(quantity: Quantity, symbol: Symbol, words: str) -> int | float:
    amount = convert(float(quantity.value), quantity.unit, unit_of(symbol))
    if amount is None:
        raise UnitMismatchError(
            f'The rules give {symbol.meaning or "this"} in {symbol.unit}, and I cannot convert "{words}" to that. '
            f"What is it in {symbol.unit}?"
        )
    return tidy(amount)


def _same(left: object, right: object) -> bool:
    return isinstance(left, int | float) and isinstance(right, int | float) and math.isclose(left, right, rel_tol=1e-6)


def _plain(text: str) -> str:
    return " ".join(utils.default_process(text).split())
