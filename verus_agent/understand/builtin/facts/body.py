"""The cues for a person's age and height, which people give without naming them."""

from dataclasses import dataclass
from functools import cached_property

from verus_agent.logic import Symbol
from verus_agent.understand.builtin.facts.amounts import Amount
from verus_agent.understand.builtin.linking import thesaurus
from verus_agent.understand.builtin.linking.turn import Turn
from verus_agent.understand.units import convert, kind

HUMAN_HEIGHT = (1.3, 2.3)
OLDEST = 120

_SOMEBODY = ("i", "he", "she", "person")


@dataclass(frozen=True)
class BodyCues:
    turn: Turn
    amount: Amount
    symbol: Symbol
    subject: str | None
    """Who or what is said to be the number."""

    def fit(self) -> float:
        return self._age_fit() if self.turn.vocabulary.is_age(self.symbol) else self._height_fit()

    def _age_fit(self) -> float:
        """Most ages are given with no word for them: "I'm 45", "anyone over 60"."""
        turn, quantity, subject = self.turn, self.amount.quantity, self.subject
        after = turn.at(self.amount.last + 1)
        if not turn.vocabulary.of_person(self.symbol):
            return -0.6 * (subject in _SOMEBODY)
        lasting = quantity.unit not in (None, "year") and after.content and subject == "i"
        if subject == "thing" or after.word == "ago" or lasting:
            return -2.0
        if quantity.unit:
            own = subject in _SOMEBODY or turn.text[quantity.end - 1] == "o"
            return 0.7 if own else 0.0 if after.word == "old" else -0.7
        counts = after.content and not after.person and self.amount.last + 1 not in turn.named
        plain = isinstance(quantity.value, int) and quantity.value <= OLDEST and not (quantity.weak or quantity.period)
        if (
            subject is None
            or counts
            or not plain
            or (not subject and turn.revises(self.amount.place) and turn.conversation.question)
        ):
            return 0.0
        return 1.3 if subject in _SOMEBODY else 0.85

    def _height_fit(self) -> float:
        """So are most heights. Any other bare number that a person is said to be is unlikely."""
        quantity = self.amount.quantity
        if not self._is_height or isinstance(quantity.value, str):
            return -0.5 * bool(self.subject == "person" and self.symbol.unit and not quantity.unit)
        own = self.subject in (*_SOMEBODY, "")
        unit = quantity.unit or self.unsaid_unit(quantity.value)
        metres = (convert(quantity.value, unit, "meter") or 0) if unit else 0
        if HUMAN_HEIGHT[0] <= metres <= HUMAN_HEIGHT[1]:
            return 1.0 if own else 0.5 * bool(quantity.unit)
        return 0.5 * bool(own and quantity.unit)

    @cached_property
    def _is_height(self) -> bool:
        vocabulary = self.turn.vocabulary
        named = vocabulary.says(self.symbol, thesaurus.HEIGHT - {"short"})
        return named and kind(vocabulary.units[self.symbol.name]) == "length" and vocabulary.of_person(self.symbol)

    def unsaid_unit(self, value: float | str) -> str | None:
        """People give a height in metres or centimetres without saying which."""
        low, high = HUMAN_HEIGHT
        if isinstance(value, str) or not self._is_height:
            return None
        return "meter" if low <= value <= high else "centimeter" if low <= value / 100 <= high else None
