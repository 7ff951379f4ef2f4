"""How well a number suits a symbol: a sum of cues from its words, its unit, its sentence and the conversation.

The weights are on one scale, on which 1 is just enough to place a number.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from verus_agent.logic import Symbol, Value
from verus_agent.understand.builtin.facts.amounts import Amount, earlier_age, is_year, subject_of
from verus_agent.understand.builtin.facts.body import OLDEST, BodyCues
from verus_agent.understand.builtin.linking import english
from verus_agent.understand.builtin.linking.links import Link
from verus_agent.understand.builtin.linking.tokens import Token, tokenize
from verus_agent.understand.builtin.linking.turn import Turn
from verus_agent.understand.builtin.linking.vocabulary import spaced
from verus_agent.understand.units import CLOCK, convert, kind

FARTHEST = 6.0
"""Words farther from a number than this do not name it."""
FEW = 12

_GROUPS = english.words("group party family household team")


@dataclass(frozen=True)
class Pairing:
    turn: Turn
    span: range
    amount: Amount
    symbol: Symbol
    base: Value | None = None
    """The value that a change would start from."""

    @cached_property
    def changed(self) -> Value | None:
        """The value after the change that the amount gives, if that can be worked out."""
        change = self.amount.change
        if change is None or self.base is None:
            return None
        own = self.turn.vocabulary.stems[self.symbol.name]
        if any(self.turn.tokens[index].lexical and self.turn.tokens[index].stem in own for index in change.tokens):
            # "Two extra beds" may be the value of a symbol for extra beds.
            return None
        return change.applied(self.amount.quantity, self.base, self._unit)

    @cached_property
    def values(self) -> tuple[Value, ...] | None:
        """The amount's bounds in the symbol's unit; None if they measure something else."""
        if self.changed is not None:
            return (self.changed,)
        if self.amount.change and (self.amount.change.factor or self.amount.quantity.weak):
            return None
        values: list[Value] = []
        for _, quantity in self.amount.bounds:
            value = replace(quantity, unit=quantity.unit or self._body.unsaid_unit(quantity.value)).to(self._unit)
            if value is None:
                return None
            inexact = quantity.unit in ("month", "year") and self._unit in ("day", "week")
            # A rate for another period seldom comes out whole.
            period = quantity.period or (quantity.unit or "").partition("/")[2]
            whole = self.turn.vocabulary.base(self.symbol.result) == "Int"
            inexact |= whole and bool(period) and period != ((self._unit or "").partition("/")[2] or period)
            values.append(round(float(value)) if inexact else value)
        return tuple(values)

    @cached_property
    def naming(self) -> tuple[float, Link | None]:
        """The link that claims the number most strongly for the symbol, and how strongly."""
        return max(self._namings(), key=lambda pair: pair[0], default=(0.0, None))

    def score(self) -> float:
        if self.changed is not None:
            measured = self.amount.quantity.unit not in (None, "percent")
            unit = self._unit_fit() if measured and not isinstance(self.changed, str) else 0.5 * measured
            too_old = self.turn.vocabulary.is_age(self.symbol) and self._unit == "year" and float(self.changed) > OLDEST
            foreign = self._after.content and self.naming[0] < 1
            return 1.1 + self.naming[0] + unit - 1.5 * (foreign or too_old) - self._implausibility()
        if earlier_age(self.turn, self.amount.place):
            return self._began_fit()
        unit = self._unit_fit() if self.amount.quantity.unit else self._bare_fit()
        context = self._role_fit() + self._only_taker() + self._argument_fit() + 0.7 * self._describes_element
        context += self._singled_out()
        return self.naming[0] + unit + self._body.fit() + context + self._expected() - self._implausibility()

    @property
    def _unit(self) -> str | None:
        return self.turn.vocabulary.units[self.symbol.name]

    @property
    def _after(self) -> Token:
        return self.turn.at(self.amount.last + 1)

    @property
    def _limit(self) -> bool:
        return self.amount.bounds[0][0] != "="

    @cached_property
    def _subject(self) -> str | None:
        return subject_of(self.turn, self.amount)

    @cached_property
    def _body(self) -> BodyCues:
        return BodyCues(self.turn, self.amount, self.symbol, self._subject)

    def _says(self, words: str) -> bool:
        return self.turn.vocabulary.says(self.symbol, english.words(words))

    def _namings(self) -> Iterator[tuple[float, Link]]:
        turn, amount = self.turn, self.amount
        subject = next((each.first for each in turn.mentions if turn.together(each.first, amount.place)), None)
        for link in turn.links:
            if link.concept.symbol is not self.symbol or link.first not in self.span or self._spoken_for(link):
                continue
            distance = min(turn.distance(end, each) for end in (link.first, link.last) for each in amount.tokens)
            if link.first == subject and turn.at(amount.first - 1).word in english.BE:
                distance = min(distance, 1.0)
            if distance <= FARTHEST:
                labels = not amount.quantity.unit and 1 in (link.first - amount.last, amount.first - link.last)
                weight = (1.0 if self._loose(link) else 2.2) * turn.standing(link) * min(link.fit, 1) ** 0.7
                yield weight / (1 + 0.4 * distance) + 0.3 * labels, link

    def _spoken_for(self, link: Link) -> bool:
        """Whether a link names what is asked, or lies in another segment that has its own value for it."""
        turn = self.turn
        if link.last < self.amount.first and turn.asked_for(link):
            return True
        has_value = turn.denied(link) or any(turn.tokens[index].number for index in turn.segment(link.first))
        return has_value and not turn.together(link.first, self.amount.place)

    def _loose(self, link: Link) -> bool:
        """Whether a link is a mere word for cost. "My X costs 5" gives the price of X, not what the rules charge."""
        turn = self.turn
        verb = turn.at(link.first - 1).content and turn.tokens[link.first].word in ("cost", "costs")
        if turn.tokens[link.last].word in english.RECEIVING and link.last < self.amount.first and self._labelled:
            return True
        return turn.only_says_cost(link) or (verb and self.symbol.role == "derived" and not self._limit)

    @cached_property
    def _labelled(self) -> bool:
        """Whether the name of a number follows the amount, as in "pay 50 euros in tax"."""
        start = self.amount.last + 1 + (self._after.word in ("in", "of", "as"))
        names = (each for each in self.turn.mentions if each.first == start and each.fit >= 1)
        return any(each.concept.name in self.turn.vocabulary.units for each in names)

    def _began_fit(self) -> float:
        """An earlier age gives a number of years since then, or an age that the rules date in the same way."""
        if self._unit != "year" or self.symbol.role != "input":
            return 0.0
        if self.turn.vocabulary.is_age(self.symbol):
            return 1.0 + self.naming[0] if self._says("when at") else 0.0
        return 0.7 + self.naming[0]

    def _counts_things(self) -> bool:
        """Whether a small number stands before a plural, as in "two large boxes"."""
        turn, value, at = self.turn, self.amount.quantity.value, self.amount.last + 1
        while turn.at(at).lexical and not turn.at(at).word.endswith("s"):
            at += 1
        return isinstance(value, int) and 1 < value <= FEW and turn.at(at).content and at - self.amount.last < 4

    def _bare_fit(self) -> float:
        turn, quantity, unit = self.turn, self.amount.quantity, self._unit
        if kind(unit) in ("money", "mass", "length", "share") and self._counts_things():
            return -3.0
        if self._counts_orders():
            return 1.4
        foreign = self._after.content and self._after.stem not in turn.vocabulary.stems[self.symbol.name]
        if unit and foreign and not self._describes_element:
            return -0.5 if turn.unknown(self.amount.last + 1) else -0.1
        if turn.vocabulary.counts_people(self.symbol):
            group = self._after.word == "of" and turn.at(self.amount.last + 2).word in ("us", "them")
            group |= turn.at(self.amount.first - 1).word == "of" and turn.at(self.amount.first - 2).word in _GROUPS
            return 1.4 if group else 0.9 * (self._subject == "we" or turn.at(self.amount.first - 1).word == "for")
        large = not isinstance(quantity.value, str) and quantity.value >= 1000
        if kind(unit) == "money" and turn.at(self.amount.first - 2).word in _GROUPS:
            return -1.0
        return 0.8 * (large and kind(unit) == "money") + 0.4 * bool(quantity.period and "/" in (unit or ""))

    def _counts_orders(self) -> bool:
        """Whether the number counts an element ("20 Xs"), and the symbol is how many are wanted of whichever it is."""
        turn = self.turn
        counted = (m for m in turn.mentions if m.first == self.amount.last + 1 and m.concept.element)
        plural = any(
            turn.tokens[each.last].word.endswith("s") and turn.vocabulary.giving(each.concept.type or "")
            for each in counted
        )
        return plural and self.symbol.role == "input" and self._says("quantity copies items units pieces")

    def _unit_fit(self) -> float:
        said, unit = self.amount.quantity.unit or "", self._unit
        if said == CLOCK:
            return 1.0 if self._says("start clock day arrival end" if unit else "hour time clock") else -1.0
        if unit is None:
            return -0.3
        if said == unit:
            return 1.3 if "/" in unit else 1.0
        if said.partition("/")[0] == unit.partition("/")[0]:
            return 1.1 if "/" in unit and "/" in said else 0.8
        if ("/" in unit) != ("/" in said):
            return 0.4
        if kind(unit) != "time":
            return 0.9
        # People give hours for minutes and months for years, but hardly years for days.
        ratio = convert(1, said, unit) or 1
        return 0.7 if 1 / 61 < ratio < 61 and {said, unit} != {"week", "year"} else 0.2

    def _role_fit(self) -> float:
        """A number is usually an input, except for what one would get or pay."""
        turn, amount, role = self.turn, self.amount, self.symbol.role
        clause = turn.clause_of(amount.place)
        before = [index for index in turn.segment(amount.place) if index < amount.first][-4:]
        total = 0.45 * (self.symbol.name in turn.vocabulary.totals)
        received = clause.mood != "state" and turn.has(before, english.RECEIVING - {"give", "earn"})
        budget = turn.has(amount.tokens, english.BUDGET)
        if received or budget:
            return {"input": -2.0 if budget else -0.1, "derived": 0.4 + total, "table": 0.2}[role]
        asks_value = clause.mood == "ask" and turn.at(clause.opening).word in ("what", "how much")
        if role == "derived" and asks_value and not self._limit:
            return -0.6
        return {"input": 0.3, "derived": -0.3, "table": -0.5}[role] + total * self._limit

    def _only_taker(self) -> float:
        """The gain of being the only input, or for a limit the only symbol, that measures what the number does."""
        vocabulary, measure = self.turn.vocabulary, kind(self.amount.quantity.unit)
        alike = (each for each in vocabulary.symbols if measure and kind(vocabulary.units.get(each.name)) == measure)
        takers = [each for each in alike if not vocabulary.is_age(each)]
        if takers == [self.symbol] and self._limit:
            return 0.6
        return 0.25 * ([each for each in takers if each.role == "input"] == [self.symbol])

    def _singled_out(self) -> float:
        """The gain of a word nearby that no other input of the same measure has, or the loss of one of theirs."""
        turn, vocabulary, measure = self.turn, self.turn.vocabulary, kind(self.amount.quantity.unit)
        inputs = (each for each in vocabulary.symbols if each.role == "input" and each is not self.symbol)
        rivals = [vocabulary.stems[s.name] for s in inputs if measure and kind(vocabulary.units.get(s.name)) == measure]
        own = vocabulary.stems[self.symbol.name]
        near = (turn.tokens[i] for i in turn.segment(self.amount.place) if turn.distance(i, self.amount.place) < 2)
        said = {token.stem for token in near if token.lexical}
        if not rivals or self.symbol.role != "input":
            return 0.0
        return 0.6 if said & own.difference(*rivals) else -0.6 * any(said & (each - own) for each in rivals)

    def _argument_fit(self) -> float:
        if not self.symbol.arguments:
            return 0.0
        near = (
            link for link in self.turn.links if link.fit > 0.8 and self.turn.together(link.first, self.amount.place)
        )
        if {link.concept.type for link in near}.issuperset(self.symbol.arguments):
            placed = self.turn.vocabulary.orders(self.symbol) and not (self.amount.quantity.unit or self._after.content)
            return 0.35 + placed * (0.8 + self.amount.quantity.weak * (self.turn.at(self.amount.place).word != "one"))
        return -0.5 * (self.symbol.role != "input")

    @cached_property
    def _describes_element(self) -> bool:
        """Whether an element stands by the number, and the symbol is named after what that element is a kind of."""
        near = (m for m in self.turn.mentions if min(abs(index - self.amount.place) for index in m.tokens) < 4)
        types = " ".join(spaced(each.concept.type or "") for each in near if each.concept.element)
        things = {token.stem for token in tokenize(types) if token.content}
        return self.symbol.role == "input" and any(token.stem in things for token in tokenize(spaced(self.symbol.name)))

    def _expected(self) -> float:
        """The assistant has asked for this symbol, or the turn revises a value that it has."""
        turn, amount = self.turn, self.amount
        bare = not any(turn.tokens[index].content for index in turn.segment(amount.place))
        if turn.awaited is self.symbol:
            if not bare or any(token.number for token in turn.tokens[: amount.first]):
                return 0.5
            return (
                0.7 if self._subject in ("i", "he", "she") and not amount.quantity.unit else 1.9 + amount.quantity.weak
            )
        old, new = turn.known_value(self.symbol), (self.values or ("",))[0]
        if not bare or old is None or isinstance(old, str) or isinstance(new, str) or not turn.revises(amount.place):
            return 0.0
        replaced = any(token.quantity and token.quantity.value == old for token in turn.tokens)
        last_turn = (token.quantity for text in turn.conversation.turns[-1:] for token in tokenize(text))
        just_said = turn.corrects(amount.place) and any(each and each.value == old for each in last_turn)
        return 0.75 + replaced + 1.3 * just_said + 0.7 * min(abs(old), abs(new)) / max(abs(old), abs(new), 1e-9)

    def _implausibility(self) -> float:
        turn, amount = self.turn, self.amount
        low, high = turn.vocabulary.bounds[self.symbol.name]
        outside = any(not isinstance(value, str) and not low <= value <= high for value in self.values or ())
        # "My boat is 9 m" is about a thing that the rules do not know.
        owners = (index for index in turn.segment(amount.place) if amount.first - 3 < index < amount.first)
        foreign = any(turn.unknown(each) and turn.at(each - 1).word in {*english.OWNING, "the"} for each in owners)
        year = is_year(turn, amount.place) and not self._says("year")
        vague = amount.quantity.weak and self.symbol.role != "input" and turn.clause_of(amount.place).mood == "state"
        return (
            (2 if amount.quantity.weak else 0.35) * outside
            + 0.8 * (foreign and self.naming[0] < 0.3)
            + 2 * (year or vague)
        )
