"""Finds the term that a question asks about."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from verus_agent.logic import Symbol
from verus_agent.understand.builtin import english, thesaurus
from verus_agent.understand.builtin.arguments import Binding, bind
from verus_agent.understand.builtin.english import Mark
from verus_agent.understand.builtin.links import SURE, Link
from verus_agent.understand.builtin.tokens import stems
from verus_agent.understand.builtin.turn import Doubt, Turn
from verus_agent.understand.units import DATE, kind, match_unit

ENOUGH = 0.4
MARGIN = 0.1
GOAL = -1
"""The token of a veto that is against a symbol as the goal."""

_MEASURES = {measure: stems(words) for measure, words in thesaurus.MEASURES.items()}
_CHOOSING = english.words("which options choices kind kinds type types sort where when who")
_LASTING = english.words("take takes last lasts wait until")
_COST, _GAIN = stems(thesaurus.COST), stems(thesaurus.GAIN)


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

    def _goal(self, symbol: Symbol) -> Goal:
        namings = sorted(self._namings(symbol), key=lambda pair: -pair[0])
        evidence, tokens, place = 0.0, frozenset[int](), self.span[-1]
        counted = frozenset[int]()
        for strength, link in namings:
            if not link.tokens & counted:
                evidence += strength * (0.3 if counted else 1)
                place = place if counted else link.first
                counted |= link.tokens
                tokens |= link.tokens if self._owns(link, first=not tokens) else frozenset()
        hint, hinting = self._measure(symbol)
        referred = 0.45 * (self.turn.last_goal is symbol and self._refers_back())
        referred += 0.45 * (symbol.result in self.turn.vocabulary.elements and self._only_choice(symbol))
        if evidence + hint + referred < ENOUGH:
            return Goal(symbol, (), tokens, 0.0)
        bindings = tuple(bind(self.turn, symbol, place, without=self.taken))
        tokens = tokens.union(hinting, *(binding.tokens for binding in bindings))
        return Goal(symbol, bindings, tokens, evidence + hint + referred)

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
            if link.first > leading + 1 and link.fit <= 1:
                strength *= 0.7
            if turn.at(link.last + 1).word == "of" and not any(turn.tokens[i].content for i in link.tokens):
                strength *= 0.6
            if turn.at(link.first - 1).word in ("which", "what", "how many", "how much") and link.fit >= SURE:
                strength += 0.4
            if self._beside_its_value(symbol, link):
                strength *= 0.4
            yield strength, link

    def _owns(self, link: Link, first: bool) -> bool:
        """Whether a goal may keep a link's words from the claims, which need those that state something."""
        stating = [m for m in self.turn.mentions if m.concept.states and m.fit >= SURE and m.tokens & link.tokens]
        return all(first and link.worth >= each.worth - 0.2 for each in stating)

    def _exact(self, symbol: Symbol) -> set[int]:
        return {index for _, link in self._namings(symbol) for index in link.tokens}

    def _beside_its_value(self, symbol: Symbol, link: Link) -> bool:
        values = (m for m in self.turn.mentions if m.concept.element and m.concept.type == symbol.result)
        return any(value.last + 1 == link.first or link.last + 1 == value.first for value in values)

    def _measure(self, symbol: Symbol) -> tuple[float, set[int]]:
        """What the words say of the unit: "how many hours", "how far", "cheapest"."""
        turn, unit = self.turn, self.turn.vocabulary.units.get(symbol.name)
        score, tokens = 0.0, set()
        for index in self.span:
            token = turn.tokens[index]
            if index in self.taken or token.number:
                continue
            counted = turn.at(index - 1).word in ("how many", "in", "of", "what") or turn.at(index - 1).superlative
            if counted and len(token.word) > 1 and token.word != "day" and (said := match_unit(turn.text, token.start)):
                if unit and kind(said[0]) == kind(unit):
                    spelled = {each for each in self.span if token.start <= turn.tokens[each].start < said[1]}
                    return (0.6 if unit.partition("/")[0] == said[0] else 0.45), spelled
                if turn.at(index - 1).word == "how many" and index not in turn.named:
                    return -0.6, set()
            measures = {measure for measure, words in _MEASURES.items() if token.stem in words}
            fits = kind(unit) in measures or (unit == DATE and token.word == "when")
            if fits and not (turn.vocabulary.is_age(symbol) or self._other_way(token.stem, symbol)):
                sure = 0.3 if token.word == "when" and unit != DATE else 0.42
                score, tokens = sure + 0.3 * (kind(unit) == "time" and turn.has(self.span, _LASTING)), {index}
            elif (
                token.word == "how much"
                and kind(unit) == "money"
                and symbol.role != "input"
                and not turn.at(index + 1).content
            ):
                score = max(score, 0.42 if self._says_no_more() else 0.1)
        return score, tokens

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
        if asked and len(choices) > 1:
            return [each for each in choices if vocabulary.says(each, thesaurus.ASKED_BY[asked[0]])] == [symbol]
        named = any(turn.tokens[index].content and index not in self.taken for index in self._without_elements())
        return choices == [symbol] and turn.has(self.span, _CHOOSING) and not named

    def _without_elements(self) -> set[int]:
        return set(self.span).difference(*(each.tokens for each in self.turn.mentions if each.concept.element))

    def _refers_back(self) -> bool:
        turn = self.turn
        named = any(m.first in self.span and not m.concept.element and not m.tokens & self.taken for m in turn.mentions)
        return not named and self._says_no_more()

    def _prior(self, goal: Goal) -> float:
        turn, symbol = self.turn, goal.symbol
        words = [index for index in self.span if turn.tokens[index].mark is not Mark.STOP] or list(self.span)
        score = 0.4 * turn.likeness(words, symbol) + 0.08 * (turn.last_goal is symbol)
        score += (0.15 if goal.tokens & self._exact(symbol) else 0.3) * (symbol.name in turn.vocabulary.totals)
        kinds = {
            link.concept.name
            for link in turn.links
            if link.first in turn.clause_of(self.span.start).span and link.concept.type and link.fit > 0.8
        }
        score += 0.45 * bool(kinds & set(symbol.arguments) and goal.bindings[0].free)
        if symbol.role == "derived":
            score += 0.1 if self.varying and not turn.has(self.span, english.RECEIVING) else 0.25
        elif symbol.role == "input" and not self.varying:
            score -= 0.3 * (symbol.name in self.given or goal.term in turn.conversation.situation.facts)
        if self.varying and symbol.role == "input" and turn.has(self.span, english.words("can could may must need")):
            score += 0.25
        if symbol.result in turn.vocabulary.elements and turn.has(self.span, _CHOOSING):
            score += 0.35
        if symbol.arguments:
            score += 0.3 if goal.bindings[0].tokens else -0.3 if goal.bindings[0].free else -0.15
        return score
