"""Finds the term that a question asks about."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from verus_agent.logic import Symbol
from verus_agent.understand.builtin.facts.arguments import Binding, bind
from verus_agent.understand.builtin.linking import english, thesaurus
from verus_agent.understand.builtin.linking.english import Mark
from verus_agent.understand.builtin.linking.links import SURE, Link
from verus_agent.understand.builtin.linking.tokens import stem, stems, tokenize
from verus_agent.understand.builtin.linking.turn import Doubt, Turn
from verus_agent.understand.builtin.linking.vocabulary import Vocabulary, spaced
from verus_agent.understand.units import DATE, kind, match_unit

ENOUGH = 0.4
MARGIN = 0.1
GOAL = -1
"""The token of a veto that is against a symbol as the goal."""

_MEASURES = {measure: stems(words) for measure, words in thesaurus.MEASURES.items()}
_CHOOSING = english.words("which options choices kind kinds type types sort where when who")
_IN_ALL = re.compile(r"\b(?:in (?:total|all)|altogether|all (?:in|told))\b")
_SOONER = stems(english.words("early late soon"))
_LASTING = english.words("take takes last lasts wait until")
_COST, _GAIN = stems(thesaurus.COST), stems(thesaurus.GAIN)
_PRICES = _COST | _GAIN | stems(english.words("rent rate base basic standard hourly daily weekly monthly yearly"))


def has_value(symbol: Symbol) -> bool:
    return symbol.result != "Bool"


def part_priced(vocabulary: Vocabulary, symbol: Symbol) -> set[str]:
    """The stems by which a sum of money is less than its element's own price: "the cost of the parts for a job"."""
    own = {token.stem for token in tokenize(spaced(" ".join(symbol.arguments)))}
    return {token.stem for token in tokenize(symbol.meaning or spaced(symbol.name)) if token.content} - own - _PRICES


def measures_otherwise(turn: Turn, index: int, symbol: Symbol, strictly: bool = False) -> bool:
    """Whether "quickest" meets a sum of money, or "cheapest" anything else. `strictly`, any other measure counts."""
    token, measure = turn.tokens[index], kind(turn.vocabulary.units.get(symbol.name))
    meant = {each for each, words in _MEASURES.items() if token.stem in words} - {"area"}
    if not meant or token.stem in turn.vocabulary.stems[symbol.name]:
        return False
    return measure not in meant if strictly else bool(measure) and ("money" in meant) != (measure == "money")


@dataclass(frozen=True)
class Goal:
    symbol: Symbol
    bindings: tuple[Binding, ...]
    tokens: frozenset[int]
    evidence: float
    """How plainly the words name it."""
    doubts: tuple[Doubt, ...] = ()

    @property
    def term(self) -> str:
        return self.bindings[0].term(self.symbol)


@dataclass(frozen=True)
class GoalFinder:
    turn: Turn
    span: range
    taken: frozenset[int] = frozenset()
    varying: bool = False
    """The question varies its goal, so an input is as likely as an outcome."""
    given: frozenset[str] = frozenset()

    def find(self, wanted: Callable[[Symbol], bool]) -> Goal | None:
        vocabulary = self.turn.vocabulary
        symbols = [each for each in vocabulary.symbols if wanted(each) and not self.turn.vetoed(GOAL, each.name)]
        goals = [goal for symbol in symbols if (goal := self._goal(symbol)).evidence >= ENOUGH]
        ranked = sorted(((goal.evidence + self._prior(goal), goal) for goal in goals), key=lambda pair: -pair[0])
        if not ranked:
            return None
        score, best = ranked[0]
        if len(ranked) > 1 and score - ranked[1][0] < MARGIN:
            options = ", or ".join(vocabulary.label(goal.symbol) for _, goal in ranked[:2])
            doubt = Doubt(f"Do you mean {options}?", (GOAL, best.symbol.name))
            return Goal(best.symbol, best.bindings, best.tokens, best.evidence, (doubt,))
        return best

    @property
    def _words(self) -> list[int]:
        return [index for index in self.span if self.turn.tokens[index].mark not in english.BREAKS] or list(self.span)

    def _goal(self, symbol: Symbol) -> Goal:
        namings = sorted(self._namings(symbol), key=lambda pair: -pair[0])
        evidence, tokens, place = 0.0, frozenset[int](), self._words[-1]
        counted = frozenset[int]()
        for strength, link in namings:
            if not link.tokens & counted:
                evidence += strength * (0.3 if counted else 1)
                place = place if counted else link.first
                counted |= link.tokens
                tokens |= link.tokens if self.turn.may_take(link, eager=not tokens) else frozenset()
        hint, hinting = self._measure(symbol)
        evidence += hint + self._implied(symbol)
        if evidence < ENOUGH:
            return Goal(symbol, (), tokens, 0.0)
        bindings = tuple(bind(self.turn, symbol, place, without=self.taken))
        return Goal(symbol, bindings, tokens.union(hinting, *(binding.tokens for binding in bindings)), evidence)

    def _implied(self, symbol: Symbol) -> float:
        """The evidence for a symbol that goes unnamed: the last one asked about, or the only choice there is."""
        score = 0.45 * (self.turn.last_goal is symbol and self._refers_back())
        if self.turn.vocabulary.enumerated(symbol):
            score += 0.45 * (self._only_choice(symbol) or self._its_verb(symbol)) + 0.2 * self.turn.has(
                self.span, {"options", "choices"}
            )
        return score

    def _namings(self, symbol: Symbol) -> Iterator[tuple[float, Link]]:
        turn = self.turn
        others = [m.first for m in turn.mentions if m.first in self.span and m.fit >= SURE and not m.concept.element]
        leading = next((first for first in others if first not in self.taken), self.span.stop)
        for link in turn.links:
            if link.concept.symbol is not symbol or link.last not in self.span or link.tokens & self.taken:
                continue
            if turn.only_says_cost(link):
                continue
            strength = link.fit * turn.standing(link) * (1 + 0.1 * (len(link.tokens) - 1))
            if not any(link.concept in turn.lexicon.holders.get(turn.tokens[i].stem, ()) for i in link.tokens):
                strength *= 0.85
            if self._heads_another_name(symbol, link):
                strength *= 0.4
            if link.first > leading + 1 and link.fit <= 1:
                strength *= 0.7
            if turn.at(link.last + 1).word == "of" and not any(turn.tokens[i].content for i in link.tokens):
                strength *= 0.6
            if turn.at(link.first - 1).word in ("which", "what", "how many", "how much") and link.fit >= SURE:
                strength += -0.4 if turn.tokens[link.last].word in ("values", "amounts") else 0.4
            if turn.denied(link) or self._beside_its_value(symbol, link):
                strength *= 0.4
            yield strength, link

    def _heads_another_name(self, symbol: Symbol, link: Link) -> bool:
        """Whether a word that is only a synonym for one outcome ends the very name of another."""
        word = self.turn.tokens[link.last].stem
        names = (spaced(each.name).lower().split() for each in self.turn.vocabulary.symbols if each.role == "derived")
        borrowed = len(link.tokens) == 1 and word not in _COST | self.turn.vocabulary.stems[symbol.name]
        return borrowed and any(stem(name[-1]) == word for name in names if name)

    def _beside_its_value(self, symbol: Symbol, link: Link) -> bool:
        values = (m for m in self.turn.mentions if m.concept.element and m.concept.type == symbol.result)
        return any(value.last + 1 == link.first or link.last + 1 == value.first for value in values)

    def _measure(self, symbol: Symbol) -> tuple[float, set[int]]:
        """What the words say of the unit, and which words: "how many hours", "how far", "cheapest"."""
        turn, unit = self.turn, self.turn.vocabulary.units.get(symbol.name)
        free = [index for index in self.span if index not in self.taken and not turn.tokens[index].number]
        for index in free:
            token, before = turn.tokens[index], turn.at(index - 1)
            if token.word == "day" and before.word in ("last", "first") and kind(unit) in (DATE, "time"):
                # A deadline is a date that the rules work out.
                deadline = kind(unit) == DATE and symbol.role != "input"
                return (0.6, {index - 1, index}) if deadline else (-0.6, set())
            counted = before.word in ("how many", "in", "of", "what") or before.superlative
            if counted and len(token.word) > 1 and token.word != "day" and (said := match_unit(turn.text, token.start)):
                if unit and kind(said[0]) == kind(unit):
                    spelled = {each for each in self.span if token.start <= turn.tokens[each].start < said[1]}
                    return (0.6 if unit.partition("/")[0] == said[0] else 0.45), spelled
                if before.word == "how many" and index not in turn.named:
                    return -0.6, set()
        score, index = max(((self._suggests(index, symbol), index) for index in free), default=(0.0, 0))
        score -= 0.6 * any(turn.tokens[i].superlative and measures_otherwise(turn, i, symbol) for i in free)
        return score, {index} if score and turn.tokens[index].mark is not Mark.WH else set()

    def _suggests(self, index: int, symbol: Symbol) -> float:
        """How strongly one word points to what a symbol measures."""
        turn, token = self.turn, self.turn.tokens[index]
        measure = kind(turn.vocabulary.units.get(symbol.name))
        if token.word == "how much":
            priced = measure == "money" and symbol.role != "input" and not turn.at(index + 1).content
            return priced * (0.42 if self._says_no_more() else 0.1)
        if turn.vocabulary.orders(symbol) and (token.word in ("when", "where") or token.stem in _SOONER):
            return 0.42
        if measure == DATE and (token.word == "when" or (token.superlative and token.stem in _SOONER)):
            return 0.42
        if token.stem not in _MEASURES.get(measure or "", ()):
            return 0.0
        if turn.vocabulary.is_age(symbol) or self._other_way(token.stem, symbol):
            return 0.0
        return (0.3 if token.word == "when" else 0.42) + 0.3 * (measure == "time" and turn.has(self.span, _LASTING))

    def _other_way(self, said: str, symbol: Symbol) -> bool:
        """Whether a word for money spent meets a symbol for money gained, or the reverse."""
        own = self.turn.vocabulary.stems[symbol.name]
        spent, gained = said in _COST - _GAIN, said in _GAIN - _COST
        return bool((spent and own & _GAIN and not own & _COST) or (gained and own & _COST and not own & _GAIN))

    def _says_no_more(self) -> bool:
        return not any(self.turn.unknown(index) for index in self.span if index not in self.taken)

    def _only_choice(self, symbol: Symbol) -> bool:
        """Whether "what are my options?" or "where is A?" can only be about this symbol."""
        turn, vocabulary = self.turn, self.turn.vocabulary
        choices = [s for s in vocabulary.symbols if s.role == "input" and s.result in vocabulary.elements]
        asked = [word for word in thesaurus.ASKED_BY if turn.has(self.span, {word})]
        if asked and not any(m.concept.element for m in turn.mentions) and not turn.has(self.span, {"can", "could"}):
            return False
        if asked and len(choices) > 1:
            return [each for each in choices if vocabulary.says(each, thesaurus.ASKED_BY[asked[0]])] == [symbol]
        named = any(turn.tokens[index].content and index not in self.taken for index in self._without_elements())
        return choices == [symbol] and turn.has(self.span, _CHOOSING) and not named

    def _its_verb(self, symbol: Symbol) -> bool:
        """Whether "what does A take?" has the verb of a symbol's meaning, and no other word but A."""
        turn = self.turn
        words = [turn.tokens[index] for index in self._without_elements() if turn.tokens[index].lexical]
        about = any(
            m.concept.element and m.concept.type in symbol.arguments for m in turn.mentions if m.first in self.span
        )
        own = turn.vocabulary.stems[symbol.name]
        return about and turn.has(self.span, {"what"}) and len(words) == 1 and words[0].stem in own

    def _without_elements(self) -> set[int]:
        return set(self.span).difference(*(each.tokens for each in self.turn.mentions if each.concept.element))

    def _refers_back(self) -> bool:
        turn = self.turn
        named = any(m.first in self.span and not m.concept.element and not m.tokens & self.taken for m in turn.mentions)
        return not named and self._says_no_more()

    def _prior(self, goal: Goal) -> float:
        turn, symbol = self.turn, goal.symbol
        score = 0.4 * turn.likeness(self._words, symbol) + 0.08 * (turn.last_goal is symbol)
        if symbol.name in turn.vocabulary.totals:
            score += (0.15 if any(self._namings(symbol)) else 0.3) + 0.5 * bool(_IN_ALL.search(turn.grammar(self.span)))
        kinds = {
            link.concept.name
            for link in turn.links
            if link.first in turn.clause_of(self.span.start).span and link.concept.type and link.fit > 0.8
        }
        score += 1.0 * bool(kinds & set(symbol.arguments) and goal.bindings[0].free)
        if symbol.role == "derived":
            score += 0.1 if self.varying and not turn.has(self.span, english.RECEIVING) else 0.25
        elif symbol.role == "input" and not self.varying:
            score -= 0.3 * (symbol.name in self.given or goal.term in turn.conversation.situation.facts)
        if self.varying and symbol.role == "input" and turn.has(self.span, english.words("can could may must need")):
            score += 0.25
        if self.varying and symbol.role == "table" and turn.has(self.span, english.words("can could")):
            score -= 0.3
        # "How much X without Y?" is about an X that Y depends on.
        aims = {m.concept.name for m in turn.mentions if m.concept.predicate and not m.concept.input and m.fit >= SURE}
        if self.varying and aims and symbol.role == "input" and symbol not in turn.vocabulary.bearing_on(aims):
            score -= 0.6
        if symbol.result in turn.vocabulary.elements and turn.has(self.span, _CHOOSING):
            score += 0.35
        if symbol.arguments:
            # "I" is one of the people, even if it is not known which.
            mine = symbol.arguments[0] in turn.vocabulary.people and turn.has(self.span, {"i", "my"})
            score += 0.3 if goal.bindings[0].tokens else -0.85 if goal.bindings[0].free and not mine else -0.15
        return score
