"""Accounts for the words that no fact or question used: harmless, unused, or a reason to ask back."""

from dataclasses import dataclass, field

from verus_agent.logic import Symbol
from verus_agent.understand.builtin import english
from verus_agent.understand.builtin.amounts import is_year, no_facts
from verus_agent.understand.builtin.clauses import Clause
from verus_agent.understand.builtin.english import Mark
from verus_agent.understand.builtin.links import SURE
from verus_agent.understand.builtin.polarity import is_interjection
from verus_agent.understand.builtin.turn import Doubt, Turn
from verus_agent.understand.units import kind

CLOSE_IN_MEANING = 0.34
"""Unknown words that come this close to an input without a value may be stating it."""


@dataclass
class Coverage:
    turn: Turn
    used: set[int]
    given: set[str]
    """The symbols that have a value or a condition, from this turn or before."""
    doubts: list[Doubt] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)
    spoiled: set[int] = field(default_factory=set)
    """The tokens of the segments in which nothing that was read can be trusted."""
    complete: bool = True
    """Every content word is accounted for."""

    def check(self) -> "Coverage":
        for clause in self.turn.clauses:
            self.used |= no_facts(self.turn, clause.span)
            for start in sorted({self.turn.segment(index)[0] for index in clause.span}):
                before = len(self.doubts)
                self._segment(clause, self.turn.segment(start))
                if any(doubt.unreadable for doubt in self.doubts[before:]):
                    self.spoiled.update(self.turn.segment(start))
        return self

    def _segment(self, clause: Clause, segment: list[int]) -> None:
        turn = self.turn
        left = [index for index in segment if index not in self.used]
        unknown = [index for index in left if turn.unknown(index)]
        touched = len(left) < len(segment)
        if any(turn.tokens[index].content and not self._topic(index) for index in left):
            self.complete = False
        if clause.mood == "retract" or any(turn.tokens[index].mark is Mark.UNSURE for index in segment):
            return
        numbers = [index for index in left if turn.tokens[index].number and index not in turn.named]
        words = [index for index in segment if turn.tokens[index].mark not in english.BREAKS] or segment
        said = turn.quote(words)
        if lost := [index for index in numbers if clause.mood != "state" or self._may_matter(index, unknown)]:
            self.doubts.append(Doubt(f'I could not tell what "{turn.quote(lost[:1])}" stands for.', unreadable=True))
        elif (touched or clause.mood == "ask") and any(self._changes_meaning(index, clause) for index in left):
            self.doubts.append(Doubt(f'I could not follow "{said}". Could you put it more simply?', unreadable=True))
        elif stray := self._stray_element(left, unknown):
            self.doubts.append(Doubt(f'I could not tell how "{turn.quote(stray)}" fits in.', unreadable=True))
        elif (
            unknown
            and not self._names_the_case(clause, unknown)
            and (symbol := self._close_input(unknown if touched else words, left, touched and len(unknown) < 2))
        ):
            label, words = turn.vocabulary.label(symbol), turn.quote(unknown if touched else words)
            self.doubts.append(
                Doubt(f'I did not understand "{words}". Is it about {label}? {self._values(symbol)}'.strip())
            )
        elif clause.mood == "suppose" and unknown and not touched:
            self.doubts.append(Doubt(f'I found nothing in the rules about "{said}".'))
        elif clause.mood != "ask" and (numbers or (not touched and any(turn.tokens[i].content for i in left))):
            self.complete = False
            self.unused.append(turn.quote(numbers) if touched else said)
        elif clause.mood != "ask" and len(unknown) > 1 and self.used.isdisjoint(range(unknown[0], unknown[-1])):
            self.unused.append(turn.quote(unknown))

    def _topic(self, index: int) -> bool:
        """Whether a word only names what the whole KB is about."""
        turn = self.turn
        return turn.tokens[index].person or len(turn.lexicon.holders.get(turn.tokens[index].stem, ())) > 1

    def _may_matter(self, index: int, unknown: list[int]) -> bool:
        """Whether a number that found no place could still be one of the inputs."""
        turn, quantity = self.turn, self.turn.tokens[index].quantity
        if quantity is None or is_year(turn, index) or (quantity.unit is None and index + 1 in unknown):
            return False
        inputs = [
            s for s in turn.vocabulary.symbols if turn.vocabulary.numeric(s) and (s.role == "input" or quantity.unit)
        ]
        inputs = [symbol for symbol in inputs if symbol.name not in self.given or not unknown]
        units = [kind(turn.vocabulary.units[symbol.name]) for symbol in inputs]
        return bool(inputs) and (quantity.unit is None or kind(quantity.unit) in units)

    def _changes_meaning(self, index: int, clause: Clause) -> bool:
        """Whether leaving a word out could turn what was read into something else."""
        turn, token = self.turn, self.turn.tokens[index]
        if index in turn.named:
            return False
        if token.mark is Mark.NOT:
            return not is_interjection(turn, index) and not (clause.mood == "state" and turn.unknown_after(index))
        if token.mark is Mark.OR:
            return turn.unknown(index - 1) or turn.unknown_after(index)
        if token.mark in english.COMPARISONS:
            return turn.at(index + 1).mark is Mark.ARTICLE and not turn.unknown_after(index)
        compares = token.word == "than" or (clause.mood != "state" and token.comparative is not None)
        return token.mark is Mark.HARD or compares

    def _stray_element(self, left: list[int], unknown: list[int]) -> frozenset[int] | None:
        """An element that was plainly named, but that nothing was said or asked of."""
        turn = self.turn
        strays = (m for m in turn.mentions if m.concept.element and m.fit >= 2 * SURE and m.tokens <= set(left))
        return next((m.tokens for m in strays if m.concept.type not in turn.vocabulary.people or unknown), None)

    def _names_the_case(self, clause: Clause, unknown: list[int]) -> bool:
        """Whether the unknown words of a question are only the person's own name for their case: "my X"."""
        return clause.mood == "ask" and all(self.turn.at(index - 1).word in english.OWNING for index in unknown)

    def _close_input(self, words: list[int], left: list[int], lone: bool) -> Symbol | None:
        """The input without a value that some unknown words may be stating."""
        turn = self.turn
        open_inputs = [s for s in turn.vocabulary.symbols if s.role == "input" and s.name not in self.given]
        open_inputs = [symbol for symbol in open_inputs if not turn.vocabulary.numeric(symbol)]
        for mention in turn.mentions:
            symbol = mention.concept.symbol
            beside = turn.unknown(mention.first - 1) or turn.unknown_after(mention.last)
            if symbol in open_inputs and mention.first in left and mention.fit >= SURE and beside:
                return symbol
        closeness = [(turn.closeness(words, symbol), symbol) for symbol in open_inputs]
        best, symbol = max(closeness, key=lambda pair: pair[0], default=(0.0, None))
        return symbol if best >= CLOSE_IN_MEANING + 0.12 * lone else None

    def _values(self, symbol: Symbol) -> str:
        elements = self.turn.vocabulary.elements.get(symbol.result, ())
        return f"The rules know {', '.join(each.replace('_', ' ') for each in elements[:12])}." if elements else ""
