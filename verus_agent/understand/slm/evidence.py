"""Holds each line that the small model wrote against the turn's words, which the built-in reader's lexicon links."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from verus_agent.logic import Facts, KnowledgeBase, Symbol, Value
from verus_agent.logic.query import MAX_SCENARIOS
from verus_agent.logic.terms import spell_fact, spell_value, split_term
from verus_agent.understand.builtin.facts.amounts import example_count, find_amounts
from verus_agent.understand.builtin.linking.english import Mark
from verus_agent.understand.builtin.linking.lexicon import Concept
from verus_agent.understand.builtin.linking.links import SURE, Link
from verus_agent.understand.builtin.linking.turn import Turn
from verus_agent.understand.quantities import Quantity
from verus_agent.understand.slm.grammar import Grammar, Line

MIN_LIKENESS = 0.45
"""How alike in meaning words and a symbol must be, where they have no word in common."""
UNSURE_OF_GOAL = "I am not sure what you are asking about."


class UnsupportedError(Exception):
    """The turn does not bear out the reading. The message is for the person."""


class Claim(NamedTuple):
    """A line that the turn bears out. `value` is None unless the formula just gives the term that value."""

    formula: str
    value: Value | None
    quote: str
    mood: str


@dataclass
class Evidence:
    turn: Turn
    kb: KnowledgeBase
    grammar: Grammar
    agreed: Facts
    """The built-in reader's own facts: a second witness for a symbol that the turn does not name."""
    _used: set[int] = field(default_factory=set)

    def claim(self, line: Line, span: Iterable[int]) -> Claim:
        """What the words in the span say of the line's term."""
        symbol, places = self._symbol(line.term), set(span)
        value, quantity = line.choice or (True, None)
        sign = "="
        if quantity:
            at = self._number(symbol, quantity, places, self._expected(line.term, value))
            sign = self._comparison(at)
        elif isinstance(value, bool):
            at = self._truth(symbol, line, value, places)
        else:
            if (link := self._link(str(value), places)) is None:
                raise self._unsure(symbol)
            at = self._use(link)
            sign = "~=" if self._negated(at) else "="
            self._use_name(symbol.name, self.turn.segment(at))
        self._arguments(line.term, self.turn.segment(at))
        formula = spell_fact(line.term, value) if sign == "=" else f"{line.term} {sign} {spell_value(value)}"
        quote = self.turn.quote(self.turn.segment(at))
        return Claim(formula, value if sign == "=" else None, quote, self._mood(symbol, at))

    def asked(self, term: str, span: Sequence[int]) -> str:
        """The term, if the question names it or, naming nothing, is nearest to it in meaning."""
        symbol = self._symbol(term)
        if link := self._link(symbol.name, span):
            self._use(link)
        elif not self._nearest(symbol, span, self.kb.symbols, MIN_LIKENESS):
            raise UnsupportedError(UNSURE_OF_GOAL)
        self._arguments(term, span)
        return term

    def count(self) -> int | None:
        """How many examples the turn asks for."""
        at = example_count(self.turn, range(len(self.turn.tokens)))
        if at is None or (quantity := self.turn.tokens[at].quantity) is None:
            return None
        self._used.add(at)
        return min(int(quantity.value), MAX_SCENARIOS)

    def nothing_left(self) -> None:
        """A number or a name that no line accounts for could change the answer."""
        numbers = ({index} for index, token in enumerate(self.turn.tokens) if token.number)
        names = (link.tokens for link in self.turn.mentions if link.fit >= SURE and _is_statable(link.concept))
        for tokens in (*numbers, *names):
            if self._used.isdisjoint(tokens):
                raise self._unread(min(tokens))

    def _mood(self, symbol: Symbol, at: int) -> str:
        """An input inside a question is a fact of the case; an outcome there only narrows that question."""
        mood = self.turn.clause_of(at).mood
        return "state" if mood == "ask" and symbol.role == "input" else mood

    def _expected(self, term: str, value: Value) -> bool:
        return term == self.turn.conversation.asking or self.agreed.get(term) == value

    def _number(self, symbol: Symbol, quantity: Quantity, places: set[int], expected: bool) -> int:
        tokens = self.turn.tokens
        same = (i for i in sorted(places - self._used) if (q := tokens[i].quantity) and q.value == quantity.value)
        for at in same:
            segment = self.turn.segment(at)
            named = [link for link in self.turn.links if link.concept.name == symbol.name and link.first in segment]
            rivals = self.grammar.takers(quantity)
            if named or expected or self._nearest(symbol, segment, rivals, 0):
                self._used.add(at)
                self._use_name(symbol.name, segment)
                return at
        raise self._unsure(symbol)

    def _comparison(self, at: int) -> str:
        """Code, not the model, reads "over" and "or less"."""
        amounts = (amount for amount in find_amounts(self.turn, self.turn.clause_of(at).span) if at in amount.tokens)
        amount = next(amounts, None)
        if amount is None or amount.relative or len(amount.bounds) > 1 or self._negated(at):
            raise self._unread(at)
        return amount.bounds[0][0]

    def _truth(self, symbol: Symbol, line: Line, value: bool, places: set[int]) -> int:
        arguments = (split_term(line.term) or ("", ()))[1]
        link = self._link(symbol.name, places) or (self._link(arguments[0], places) if arguments else None)
        predicates = [each for each in self.kb.symbols if (each.result, each.arguments) == ("Bool", symbol.arguments)]
        segments = [self.turn.segment(link.first)] if link else [self.turn.segment(at) for at in sorted(places)]
        for segment in filter(None, segments):
            named = link is not None and link.concept.name == symbol.name
            expected = link is not None and self._expected(line.term, value)
            if named or expected or self._nearest(symbol, segment, predicates, 0 if link else MIN_LIKENESS):
                at = self._use(link) if link else segment[-1]
                if value == (self._negated(at) == bool(link and link.opposite)):
                    return at
        raise self._unsure(symbol)

    def _arguments(self, term: str, span: Sequence[int]) -> None:
        for argument in (split_term(term) or ("", ()))[1]:
            number = next((index for index in span if self.turn.tokens[index].word == argument), None)
            if link := self._link(argument, span):
                self._use(link)
            elif number is None:
                raise self._unsure(self._symbol(term))
            else:
                self._used.add(number)

    def _link(self, name: str, span: Iterable[int]) -> Link | None:
        """The best link to a symbol or element, preferring words that are not yet accounted for."""
        places = set(span)
        rivals = (
            link for mention in self.turn.mentions for link in self.turn.rivals(mention) if link.fit >= mention.fit
        )
        found = [link for link in rivals if link.concept.name == name and link.first in places]
        return max(found, key=lambda link: (self._used.isdisjoint(link.tokens), link.fit), default=None)

    def _nearest(self, symbol: Symbol, span: Sequence[int], rivals: Sequence[Symbol], least: float) -> bool:
        likeness = self.turn.likeness(span, symbol)
        return likeness >= least and all(self.turn.likeness(span, rival) <= likeness for rival in rivals)

    def _negated(self, at: int) -> bool:
        return sum(self.turn.tokens[index].mark is Mark.NOT for index in self.turn.segment(at) if index <= at) % 2 == 1

    def _use(self, link: Link) -> int:
        self._used |= link.tokens
        return link.last

    def _use_name(self, name: str, span: Sequence[int]) -> None:
        if link := self._link(name, span):
            self._use(link)

    def _symbol(self, term: str) -> Symbol:
        return next(symbol for symbol in self.kb.symbols if term.startswith(f"{symbol.name}("))

    def _unread(self, at: int) -> UnsupportedError:
        return UnsupportedError(f'I am not sure how to read "{self.turn.quote(self.turn.segment(at))}".')

    def _unsure(self, symbol: Symbol) -> UnsupportedError:
        label = self.turn.vocabulary.label(symbol)
        return UnsupportedError(f'I am not sure what you said about "{label}".')


def _is_statable(concept: Concept) -> bool:
    """Whether naming it is enough to say something; a function needs a value, and a relation its arguments."""
    return concept.element or (concept.predicate and not (concept.symbol and concept.symbol.arguments))
