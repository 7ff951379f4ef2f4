"""Accounts for the words that no fact or question used: harmless, unused, or a reason to ask back."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from verus_agent.logic import Symbol, Value
from verus_agent.logic.terms import spell_term
from verus_agent.understand.builtin.facts.amounts import is_year, no_facts
from verus_agent.understand.builtin.facts.borrowing import borrowed_facts
from verus_agent.understand.builtin.facts.changes import find_factor
from verus_agent.understand.builtin.facts.choosing import choose
from verus_agent.understand.builtin.facts.exclusions import is_decisive
from verus_agent.understand.builtin.facts.footing import hedged
from verus_agent.understand.builtin.facts.placing import why_unplaced
from verus_agent.understand.builtin.facts.polarity import is_interjection
from verus_agent.understand.builtin.linking import english, thesaurus
from verus_agent.understand.builtin.linking.english import Mark
from verus_agent.understand.builtin.linking.links import SURE
from verus_agent.understand.builtin.linking.persons import ME
from verus_agent.understand.builtin.linking.tokens import stems
from verus_agent.understand.builtin.linking.turn import Doubt, Turn
from verus_agent.understand.builtin.linking.vocabulary import spaced
from verus_agent.understand.units import kind, read_unit

CLOSE_IN_MEANING = 0.32
"""Unknown words that come this close to an input without a value may be stating it."""
FAINTLY_CLOSE = 0.2
"""From here, that input is offered as their meaning."""
UNRELATED = 0.15
"""Words that come no closer than this to any open input are only named as unused."""
LONE_WORD = 0.14
"""One unknown word among words that were read counts as this much less close."""
NOT_A_SYNONYM = 0.1
"""Where the notes list the words for an input, other words count as this much less close to it."""
MAX_VALUES_OFFERED = 4

_IDLE = stems(english.LIGHT_VERBS | english.ASKING)


@dataclass
class Coverage:
    doubts: list[Doubt] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)
    """The statements that raised a doubt."""
    spoiled: set[int] = field(default_factory=set)
    """The tokens of the segments in which nothing that was read can be trusted."""
    complete: bool = True
    """Every content word is accounted for."""


def check_coverage(turn: Turn, used: set[int], given: set[str], asked: set[str]) -> Coverage:
    """`given` are the symbols that have a value or a condition by now, and `asked` those that the questions name."""
    coverage = Coverage(borrowed_facts(turn, asked))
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
                if clause.mood == "state" and (doubt.weight != "faint" or rest.unused()):
                    coverage.lost.append(turn.quote(tokens))
            if clause.mood != "ask" and (doubt is None or doubt.weight != "always") and (words := rest.unused()):
                coverage.unused.append(turn.quote(words))
                coverage.complete = False
    return coverage


def may_be_fact(turn: Turn, words: Sequence[int], inputs: Sequence[Symbol], discount: float = 0) -> bool:
    """Whether words that were not read could give one of some inputs a value."""
    if turn.named and hedged(turn) and len(words) == len(turn.tokens):
        # These were read, and set aside.
        return False
    if any(turn.tokens[index].number and not is_year(turn, index) for index in words):
        return bool(inputs)
    return any(turn.closeness(words, each) - discount - _noted(turn, each) >= UNRELATED for each in inputs)


def _noted(turn: Turn, symbol: Symbol) -> float:
    return NOT_A_SYNONYM * bool(turn.vocabulary.kb.note(symbol.name).synonyms)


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
        topical = all(
            each.person or (len(holders.get(each.stem, ())) > 1 if each.content else each.stem in _IDLE)
            for each in tokens
            if each.lexical
        )
        nouns = (self.turn.tokens[i].word for i in self.left if self.turn.at(i - 1).mark is Mark.ARTICLE)
        return topical and not self._unknown and english.LIGHT_VERBS.isdisjoint(nouns)

    def unused(self) -> list[int]:
        """The words that sound like a fact, and match nothing."""
        if not self._partly_read:
            says = self._numbers or self._unknown or any(self._says(index) for index in self.left)
            return self._words if says else []
        in_a_row = len(self._unknown) > 1 and set(range(self._unknown[0], self._unknown[-1])) <= set(self.left)
        return self._numbers or (self._unknown if in_a_row else [])

    def _says(self, index: int) -> bool:
        token = self.turn.tokens[index]
        if token.person and self.turn.persons.about[index] not in (None, ME):
            return False
        return (token.content and token.stem not in _IDLE) or self._tells(index)

    def doubt(self) -> Doubt | None:
        turn, said = self.turn, self.turn.quote(self._words)
        if lost := [index for index in self._numbers if self._mood != "state" or self._may_matter(index)]:
            return Doubt(why_unplaced(turn, lost[0]), unreadable=True)
        if any(find_factor(turn, index) for index in self.left):
            return Doubt(f'I have no value to work out "{said}" from. Please give me the whole value.', unreadable=True)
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
        if close and stating and closeness - _noted(turn, close) >= FAINTLY_CLOSE:
            return replace(self._ask_about(close), weight="faint")
        if loose := self._loose_ends():
            return Doubt(f'I could not use "{turn.quote(loose)}", and it may change the answer.', weight="faint")
        return None

    def _loose_ends(self) -> list[int]:
        """The words that are left and that could be a fact or a limit. Whatever is not known to be idle counts."""
        turn = self.turn
        loose = [index for index in self.left if self._tells(index)]
        denies = any(turn.tokens[index].mark is Mark.NOT and not is_interjection(turn, index) for index in self.left)
        if self._mood != "ask" and not self._partly_read and (denies or self.unused()):
            named = any(m.concept.states and m.fit >= SURE and m.first in self.left for m in turn.mentions)
            return self._words if loose or named or may_be_fact(turn, self._words, self.open_inputs) else []
        nouns = [index for index in self._unknown if not (self._beside_a_value(index) or turn.is_verb(index))]
        discounts = {index: LONE_WORD * (turn.at(index - 1).word not in {*english.OWNING, "a"}) for index in nouns}
        return loose or [index for index in nouns if may_be_fact(turn, [index], self.open_inputs, discounts[index])]

    def _tells(self, index: int) -> bool:
        """Whether a word that the reader knows is a count, a grade, or the name of an input that has no value."""
        turn, token, before = self.turn, self.turn.tokens[index], self.turn.at(index - 1)
        if token.quantity and not is_year(turn, index):
            ordinal = token.quantity.unit is None and token.word.endswith(("st", "nd", "rd", "th"))
            return turn.at(index + 1).content if token.word == "one" else ordinal and not turn.at(index + 1).lexical
        if token.word in english.ALONE:
            return True
        if token.superlative or token.word in english.DEGREES:
            return before.word not in ("how", "so", "that", "as") and token.stem not in turn.lexicon.holders
        holders = [concept.symbol for concept in turn.lexicon.holders.get(token.stem, ())]
        own = any(each in self.open_inputs for each in holders) and len(holders) < 3 and self._mood != "ask"
        return own and token.content and not token.person and not self._beside_a_value(index)

    def _beside_a_value(self, index: int) -> bool:
        """Whether a word only fills out the name of something that was read: "gold card", "studying law"."""
        read = self.turn.named.difference(self.left)
        return index + 1 in read or index - 1 in read

    def _may_matter(self, index: int) -> bool:
        """Whether a number that found no place could still be the value of a symbol."""
        vocabulary, quantity = self.turn.vocabulary, self.turn.tokens[index].quantity
        if quantity is None or is_year(self.turn, index):
            return False
        if any(m.first == index + 1 and m.concept.predicate and m.fit >= 2 * SURE for m in self.turn.mentions):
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
        if not stating and is_decisive(turn, index, self.left):
            return True
        if index in turn.named:
            return False
        if token.mark is Mark.NOT:
            return not is_interjection(turn, index) and not (stating and turn.unknown_after(index))
        if token.mark is Mark.OR:
            return turn.unknown(index - 1) or turn.unknown_after(index)
        if token.mark in (Mark.OR_MORE, Mark.OR_LESS):
            return any(turn.tokens[at].number for at in self.segment if at < index)
        if token.mark in english.COMPARISONS:
            return turn.at(index + 1).mark is Mark.ARTICLE and not turn.unknown_after(index)
        compares = not stating and token.comparative is not None and turn.at(index - 1).word != "what"
        return token.mark is Mark.HARD or token.word == "than" or compares

    def _stray_name(self) -> frozenset[int] | None:
        """An element, or in a question an outcome, that is plainly named but has no place in the reading."""
        turn = self.turn
        for mention in turn.mentions:
            concept = mention.concept
            said = [turn.tokens[index] for index in mention.tokens]
            plain = mention.fit >= 2 * SURE and (concept.element or len(said) > 1 or said[0].content)
            if not plain or not mention.tokens <= set(self.left) or any(token.person for token in said):
                continue
            introduces = turn.at(mention.first - 1).word == "am" and concept.type in turn.vocabulary.people
            if concept.element and not introduces and choose(turn, mention)[0]:
                return mention.tokens
            role = concept.symbol.role if concept.symbol else None
            outcome = (role == "derived" and self._mood == "ask") or (role == "table" and len(said) > 1)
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
