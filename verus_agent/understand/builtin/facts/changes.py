"""Numbers that say how a value differs from a known one: "10 kg more", "up by 5%", "double", "two weeks later"."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from verus_agent.logic import Value
from verus_agent.understand.builtin.linking import english
from verus_agent.understand.builtin.linking.english import Mark
from verus_agent.understand.builtin.linking.turn import Turn
from verus_agent.understand.quantities import DATE, Quantity
from verus_agent.understand.units import convert, kind, tidy

FACTORS = {"double": 2.0, "doubled": 2.0, "doubles": 2.0, "twice as": 2.0, "triple": 3.0, "tripled": 3.0}
FACTORS |= {"halve": 0.5, "halved": 0.5, "half as": 0.5}

_UP = r"gain(?:ed|s)?|add(?:ed|s)?|put on|another|an (?:extra|additional)"
_DOWN = r"los[et]|loses|shed|t(?:ake|ook) off|knock off"
_GROWS = r"increas\w+|rais\w+|rises?|rose|gr[eo]ws?|(?:go|goes|went) up|up"
_SHRINKS = r"(?:decreas|reduc|lower)\w*|cut|drop\w*|fell|falls?|(?:go|goes|went) down|down"
_BEFORE = re.compile(
    rf"\b(?:(?P<up>{_UP}|(?:{_GROWS})(?:(?: \w+){{0,3}} by)?)|{_DOWN}|(?:{_SHRINKS})(?:(?: \w+){{0,3}} by)?)$"
)
_OF_IT = english.words("as much many that this it of")


@dataclass(frozen=True)
class Change:
    tokens: frozenset[int] = frozenset()
    sign: int = 0
    """1 for more and -1 for less."""
    factor: float | None = None
    """With neither, the words give a part or a product that cannot be worked out: "5 each"."""

    def applied(self, quantity: Quantity, base: Value, unit: str | None) -> Value | None:
        """The new value, in the unit that the base is in."""
        if isinstance(base, str):
            exact = self.sign and unit == DATE and quantity.unit in ("day", "week")
            days = convert(float(quantity.value), quantity.unit, "day") if exact else None
            return (date.fromisoformat(base) + timedelta(self.sign * days)).isoformat() if days else None
        if self.factor:
            return tidy(base * self.factor)
        if quantity.unit == "percent":
            return None if unit == "percent" else tidy(base * (1 + self.sign * float(quantity.value) / 100))
        step = quantity.to(unit)
        # A difference of temperatures does not convert as a temperature does.
        if (
            not self.sign
            or step is None
            or isinstance(step, str)
            or (kind(unit) == "temperature" and step != quantity.value)
        ):
            return None
        return tidy(base + self.sign * step)


def find_change(turn: Turn, index: int) -> Change | None:
    """The change that the number at a place gives, if it is not a value itself."""
    token, after = turn.tokens[index], turn.at(index + 1)
    value = token.quantity.value if token.quantity else None
    if isinstance(value, str):
        return None
    if (after.word in ("by", "x", "times") and turn.at(index + 2).number) or (
        after.word in ("each", "apiece") and not turn.at(index + 2).lexical
    ):
        return Change()
    multiple = after.word == "times" or token.word in ("half", "twice")
    start = index + 1 + (after.word == "times")
    if multiple and turn.at(start).word in ("as", "that", "the", "my", "of", "more") and value:
        return Change(_trailing(turn, start) | {start - 1}, factor=value)
    if token.word == "half" and after.mark is Mark.STOP and turn.clause_of(index).mood == "suppose":
        return Change(factor=value)
    # "Two bags more", but not "two bags, more or less".
    at = index + 1 + bool(after.lexical and not after.comparative and turn.at(index + 2).comparative)
    word = turn.at(at)
    if (word.comparative and turn.at(at + 1).word not in ("than", "or")) or word.word in ("extra", "additional"):
        return Change(frozenset({at}), {"min": -1, "best": 0}.get(word.comparative or "", 1))
    if word.word in ("out", "off") and turn.at(index - 1).word in ("take", "took"):
        return Change(frozenset({index - 1, at}), -1)
    lead = [each for each in turn.segment(index) if each < index]
    if found := _BEFORE.search(" ".join(turn.tokens[each].word for each in lead)):
        words = lead[-len(found[0].split()) :]
        own = frozenset(each for each in words if (each in words[:2] and each not in turn.named) or each == words[0])
        return Change(own, 1 if found["up"] else -1)
    return None


def one_more(turn: Turn, index: int) -> bool:
    """Whether a word may add one to a count: "another bag", "an extra night"."""
    word = turn.tokens[index].word
    adds = word == "another" or (word in ("extra", "additional") and turn.at(index - 1).word == "an")
    return adds and turn.at(index + 1).content and index not in turn.named


def find_factor(turn: Turn, index: int) -> Change | None:
    """The change that a word such as "double" gives. In "a double room" it gives none."""
    token, after = turn.tokens[index], turn.at(index + 1)
    if token.word not in FACTORS or index in turn.named:
        return None
    if token.mark is None and (after.lexical or turn.at(index - 1).word in ("a", "the")):
        return None
    return Change(_trailing(turn, index + 1), factor=FACTORS[token.word])


def _trailing(turn: Turn, start: int) -> frozenset[int]:
    end = start
    while turn.at(end).word in _OF_IT or turn.at(end).word in english.DEGREES:
        end += 1
    return frozenset(range(start, end))
