"""Accounts for the words that no fact or question used: harmless, unused, or a reason to ask back."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from verus_agent.logic import Symbol, Value
from verus_agent.logic.terms import spell_term
from verus_agent.understand.builtin.facts.amounts import is_year, no_facts
from verus_agent.understand.builtin.facts.polarity import is_interjection
from verus_agent.understand.builtin.linking import english, thesaurus
from verus_agent.understand.builtin.linking.english import Mark
from verus_agent.understand.builtin.linking.links import SURE
from verus_agent.understand.builtin.linking.turn import Doubt, Turn
from verus_agent.understand.builtin.linking.vocabulary import spaced
from verus_agent.understand.units import kind, read_unit

CLOSE_IN_MEANING = 0.32
"""Unknown words that come this close to an input without a value may be stating it."""
FAINTLY_CLOSE = 0.2
"""From here, they are asked about only if the answer turns out to be open."""
LONE_WORD = 0.14
"""One unknown word among words that were read counts as this much less close."""
MAX_VALUES_OFFERED = 4


@dataclass
class Coverage:
    doubts: list[Doubt] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)
    spoiled: set[int] = field(default_factory=set)
    """The tokens of the segments in which nothing that was read can be trusted."""
    complete: bool = True
    """Every content word is accounted for."""


def check_coverage(turn: Turn, used: set[int], given: set[str], asked: set[str]) -> Coverage:
    """`given` are the symbols that have a value or a condition by now, and `asked` those that the questions name."""
    coverage = Coverage()
    inputs = [symbol for symbol in turn.vocabulary.bearing_on(asked) if symbol.name not in given]
    for clause in turn.clauses:
        accounted = used | no_facts(turn, clause.span)
        for start in sorted({turn.segment(index)[0] for index in clause.span}):
            tokens = turn.segment(start)
            rest = _Rest(turn, tokens, [index for index in tokens if index not in accounted], given | asked, inputs)
            coverage.complete &= rest.harmless()
            if clause.mood == "retract" or any(turn.tokens[index].mark is Mark.UNSURE for index in tokens):
                continue
            if doubt := rest.doubt():
                coverage.doubts.append(doubt)
                coverage.spoiled.update(tokens if doubt.unreadable else ())
            if clause.mood != "ask" and (doubt is None or doubt.weight != "always") and (words := rest.unused()):
                coverage.unused.append(turn.quote(words))
                coverage.complete = False
    return coverage


@dataclass(frozen=True)
class _Rest:
    """What is left of one segment."""

    turn: Turn
    segment: list[int]
    left: list[int]
    present: set[str]
    """The symbols that the case or the question has."""
    open_inputs: list[Symbol]
    """The inputs that have no value, and that could change the answer."""

    @cached_property
    def _unknown(self) -> list[int]:
        return [index for index in self.left if self.turn.unknown(index)]

    @cached_property
    def _numbers(self) -> list[int]:
        return [index for index in self.left if self.turn.tokens[index].number and index not in self.turn.named]

    @cached_property
    def _words(self) -> list[int]:
        return [index for index in self.segment if self.turn.tokens[index].mark not in english.BREAKS] or self.segment

    @property
    def _mood(self) -> str:
        return self.turn.clause_of(self.segment[0]).mood

    @property
    def _partly_read(self) -> bool:
        return len(self.left) < len(self.segment)

    def harmless(self) -> bool:
        """Whether every content word that is left only names what the whole KB is about."""
        tokens = (self.turn.tokens[index] for index in self.left)
        holders = self.turn.lexicon.holders
        topical = all(each.person or len(holders.get(each.stem, ())) > 1 for each in tokens if each.content)
        nouns = (self.turn.tokens[i].word for i in self.left if self.turn.at(i - 1).mark is Mark.ARTICLE)
        return topical and not self._unknown and english.LIGHT_VERBS.isdisjoint(nouns)

    def unused(self) -> list[int]:
        """The words that sound like a fact, and match nothing."""
        if not self._partly_read:
            says = self._numbers or self._unknown or any(self.turn.tokens[index].content for index in self.left)
            return self._words if says else []
        in_a_row = len(self._unknown) > 1 and set(range(self._unknown[0], self._unknown[-1])) <= set(self.left)
        return self._numbers or (self._unknown if in_a_row else [])

    def doubt(self) -> Doubt | None:
        turn, said = self.turn, self.turn.quote(self._words)
        if lost := [index for index in self._numbers if self._mood != "state" or self._may_matter(index)]:
            return Doubt(f'I could not tell what "{turn.quote(lost[:1])}" stands for.', unreadable=True)
        if (self._partly_read or self._mood == "ask") and any(map(self._changes_meaning, self.left)):
            return Doubt(f'I could not follow "{said}". Could you put it more simply?', unreadable=True)
        if stray := self._stray_name():
            return Doubt(f'I could not tell how "{turn.quote(stray)}" fits in.', unreadable=True)
        stating = self._mood == "state"
        closeness, close = self._close_input() or (0.0, None)
        if close and closeness >= CLOSE_IN_MEANING:
            return replace(self._ask_about(close), weight="extra" if stating else "always")
        if symbol := self._number_without_value():
            message = f'I could not get a number for {turn.vocabulary.label(symbol)} from "{said}".'
            return Doubt(message, weight="extra" if stating else "always")
        if self._mood == "suppose" and self._unknown and not self._partly_read:
            return Doubt(f'I found nothing in the rules about "{said}".')
        return (
            replace(self._ask_about(close), weight="faint")
            if close and stating and closeness >= FAINTLY_CLOSE
            else None
        )

    def _may_matter(self, index: int) -> bool:
        """Whether a number that found no place could still be the value of a symbol."""
        vocabulary, quantity = self.turn.vocabulary, self.turn.tokens[index].quantity
        if quantity is None or is_year(self.turn, index):
            return False
        if quantity.unit is None and (index + 1 in self._unknown or index + 1 in self.turn.guessed):
            return False
        takers = [
            symbol
            for symbol in vocabulary.symbols
            if vocabulary.numeric(symbol) and not (self._unknown and symbol.name in self.present)
        ]
        if quantity.unit is None:
            return any(symbol.role == "input" for symbol in takers)
        return any(kind(vocabulary.units[symbol.name]) == kind(quantity.unit) for symbol in takers)

    def _changes_meaning(self, index: int) -> bool:
        """Whether leaving a word out could turn what was read into something else."""
        turn, token, stating = self.turn, self.turn.tokens[index], self._mood == "state"
        if index in turn.named:
            return False
        if token.mark is Mark.NOT:
            return not is_interjection(turn, index) and not (stating and turn.unknown_after(index))
        if token.mark is Mark.OR:
            return turn.unknown(index - 1) or turn.unknown_after(index)
        if token.mark in english.COMPARISONS:
            return turn.at(index + 1).mark is Mark.ARTICLE and not turn.unknown_after(index)
        return token.mark is Mark.HARD or token.word == "than" or (not stating and token.comparative is not None)

    def _stray_name(self) -> frozenset[int] | None:
        """An element, or in a question an outcome, that is plainly named but has no place in the reading."""
        turn = self.turn
        for mention in turn.mentions:
            concept = mention.concept
            said = [turn.tokens[index] for index in mention.tokens]
            plain = mention.fit >= 2 * SURE and (concept.element or any(token.content for token in said))
            if not plain or not mention.tokens <= set(self.left) or any(token.person for token in said):
                continue
            if concept.element and (self._unknown or concept.type not in turn.vocabulary.people):
                return mention.tokens
            outcome = concept.symbol and concept.symbol.role == "derived" and self._mood == "ask"
            loose = turn.only_says_cost(mention) or turn.has(mention.tokens, thesaurus.ALLOWED)
            if outcome and not loose and self.present.isdisjoint(link.concept.name for link in turn.rivals(mention)):
                return mention.tokens
        return None

    def _close_input(self) -> tuple[float, Symbol] | None:
        """The open input that the unknown words may be stating, and how close they come to it."""
        turn = self.turn
        owned = all(turn.at(index - 1).word in english.OWNING for index in self._unknown)
        if not self._unknown or (owned and self._mood == "ask"):
            return None
        symbols = [symbol for symbol in self.open_inputs if not turn.vocabulary.numeric(symbol)]
        for mention in turn.mentions:
            symbol = mention.concept.symbol
            beside = turn.unknown(mention.first - 1) or turn.unknown_after(mention.last)
            if symbol and symbol in symbols and mention.first in self.left and mention.fit >= SURE and beside:
                return 1.0, symbol
        words = self._unknown if self._partly_read else self._words
        discount = LONE_WORD * (len(words) == 1 and self._partly_read)
        closeness = ((turn.closeness(words, symbol) - discount, symbol) for symbol in symbols)
        return max(closeness, key=lambda pair: pair[0], default=None)

    def _number_without_value(self) -> Symbol | None:
        """An open number that a statement names and says something about, though not in figures."""
        turn = self.turn
        more = self._unknown or any(
            turn.tokens[i].mark is Mark.NOT or read_unit(turn.tokens[i].word)
            for i in self.left
            if len(turn.tokens[i].word) > 1
        )
        if self._partly_read or self._mood == "ask" or not more:
            return None
        named = (each.concept.symbol for each in turn.mentions if each.first in self.left and each.fit >= SURE)
        return next(
            (each for each in named if each in self.open_inputs and each and turn.vocabulary.numeric(each)), None
        )

    def _ask_about(self, symbol: Symbol) -> Doubt:
        vocabulary = self.turn.vocabulary
        said = self.turn.quote(self._unknown if self._partly_read else self._words)
        message = f'I did not understand "{said}". Is it about {vocabulary.subject(symbol)}?'
        values: tuple[Value, ...] = vocabulary.elements.get(symbol.result, (True, False))
        if len(values) > MAX_VALUES_OFFERED or symbol.arguments:
            known = ", ".join(spaced(each) for each in values[:12] if isinstance(each, str))
            return Doubt(f"{message} The rules know {known}." if known else message)
        return Doubt(message, guesses=tuple((spell_term(symbol.name), value, said) for value in values))
