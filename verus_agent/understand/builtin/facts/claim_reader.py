"""Turns the placed numbers and the mentions of a stretch of words into Claims."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from verus_agent.logic import Symbol
from verus_agent.logic.terms import spell_value
from verus_agent.understand.builtin.facts.arguments import Binding, bind, element_lists
from verus_agent.understand.builtin.facts.choosing import MARGIN, WHOLE, choose, support
from verus_agent.understand.builtin.facts.claims import Claim
from verus_agent.understand.builtin.facts.exclusions import free_of_charge, nobody_else
from verus_agent.understand.builtin.facts.footing import with_footing
from verus_agent.understand.builtin.facts.placing import Placement
from verus_agent.understand.builtin.linking import english, thesaurus
from verus_agent.understand.builtin.linking.english import Mark
from verus_agent.understand.builtin.linking.links import SURE, Link
from verus_agent.understand.builtin.linking.turn import Doubt, Turn

_SOONER = {"before": "<", "after": ">"}
_NEXT_TO = english.words("right just directly immediately straight")
_WISHES = english.words("want wanted like love hope hoping wish apply applying looking trying need interested")


@dataclass
class ClaimReader:
    """Reads one stretch of a turn, leaving out the tokens that are `taken`."""

    turn: Turn
    span: range
    taken: set[int] = field(default_factory=set)
    free: str | None = None
    """A type that the question asks about, so that its argument stays open."""

    def read(self, placements: list[Placement]) -> list[Claim]:
        self.taken = set(self.taken)
        claims = self._keep(claim for placement in placements for claim in self._numbers(placement))
        claims += self._keep(free_of_charge(self.turn, self.span, self.taken))
        for mention in self._open_mentions():
            link, doubts = choose(self.turn, mention)
            if link and link.concept.symbol:
                claims += self._keep(self._predicate(link, link.concept.symbol, doubts))
        claims += self._keep(self._relation())
        claims += self._keep(self._ends())
        whole = self._keep(self._whole_sets())
        claims = [c for c in claims if not (c.binding.free and any(c.symbol is each.symbol for each in whole))] + whole
        # What is a value goes first, so that it can take the other elements as its arguments.
        lists = element_lists(self.turn, self.span)
        for listed in sorted(lists, key=lambda each: not self.turn.vocabulary.giving(each.type)):
            for mention in listed.mentions:
                link, doubts = choose(self.turn, mention)
                if link and link.concept.element and not link.tokens & self.taken:
                    either = listed.either and mention is not listed.mentions[0]
                    claims += self._keep(self._element(link, listed.tokens, either, doubts))
        claims += self._keep(nobody_else(self.turn, claims))
        # A doubtful word for a term is no loss where a sure one gives its value.
        sure = {claim.term for claim in claims if not claim.doubts}
        faint = [c for c in claims if c.doubts and c.term in sure and isinstance(c.value, bool | str) and not c.either]
        kept = (with_footing(self.turn, claim) for claim in claims if claim not in faint)
        return self._merged(sorted(kept, key=lambda claim: claim.place))

    def _merged(self, claims: list[Claim]) -> list[Claim]:
        """Two words for one predicate make one claim, so that one negation reaches both."""
        merged: list[Claim] = []
        for claim in claims:
            last = merged[-1] if merged else None
            if (
                last
                and last.term == claim.term
                and isinstance(claim.value, bool)
                and self.turn.together(last.place, claim.place)
            ):
                value = last.value and claim.value
                merged[-1] = replace(claim, value=value, tokens=last.tokens | claim.tokens, either=last.either)
            else:
                merged.append(claim)
        return merged

    def _keep(self, claims: Iterator[Claim]) -> list[Claim]:
        kept = list(claims)
        self.taken.update(*(claim.tokens for claim in kept))
        return kept

    def _open_mentions(self) -> Iterator[Link]:
        return (each for each in self.turn.mentions if each.first in self.span and not each.tokens & self.taken)

    def _bound(self, claim: Claim, without: frozenset[int] = frozenset()) -> Iterator[Claim]:
        """A claim once for each way to fill its symbol's arguments."""
        bindings = bind(self.turn, claim.symbol, claim.place, self.free, without)
        for binding in bindings:
            place = binding.place if len(bindings) > 1 and binding.place is not None else claim.place
            tokens, either = claim.tokens | binding.tokens, claim.either or binding.either
            yield replace(claim, binding=binding, place=place, tokens=tokens, either=either)

    def _numbers(self, placement: Placement) -> Iterator[Claim]:
        amount, link = placement.amount, placement.link
        tokens = amount.tokens | (link.tokens if link and self.turn.may_take(link) else frozenset())
        for (sign, _), value in zip(amount.bounds, placement.values, strict=True):
            claim = Claim(placement.symbol, Binding(), value, amount.place, tokens, sign, doubts=placement.doubts)
            yield from self._bound(claim)

    def _predicate(self, link: Link, symbol: Symbol, doubts: tuple[Doubt, ...]) -> Iterator[Claim]:
        if self.turn.clause_of(link.first).mood == "state" and symbol.role != "input" and not self._asserts(link):
            return
        turn = self.turn
        quantified = turn.has(turn.segment(link.first), english.EVERY | english.ANY | english.NOBODY)
        common = not quantified and not any(turn.tokens[index].content for index in link.tokens)
        for claim in self._bound(Claim(symbol, Binding(), not link.opposite, link.last, link.tokens, doubts=doubts)):
            # A verb as common as "get" names its predicate only when something is said to be got.
            if not (common and set(claim.binding.free.values()) - {self.free}):
                yield claim

    def _asserts(self, link: Link) -> bool:
        """Whether words for an outcome say that it holds, rather than wish for it or merely name it."""
        before = [index for index in self.turn.segment(link.first) if index < link.last]
        stated = self.turn.has(before[-5:], english.BE | english.words("get got gets must"))
        owned = self.turn.at(link.first - 1).word in english.OWNING and len(link.tokens) == 1
        doing = link.fit < 1 and self.turn.tokens[link.first].word.endswith("ing")
        return link.fit >= WHOLE and stated and not (owned or doing) and not self.turn.has(before, _WISHES)

    def _element(self, link: Link, listed: frozenset[int], either: bool, doubts: tuple[Doubt, ...]) -> Iterator[Claim]:
        vocabulary, name, kind = self.turn.vocabulary, link.concept.name, link.concept.type or ""
        carriers = [each for each in vocabulary.giving(kind) if not self.turn.vetoed(link.first, each.name)]
        if not carriers and kind not in vocabulary.people and len(sets := vocabulary.sets_of(kind)) == 1:
            # "I can't have X" may give a reason to avoid X, or put X in a set of things to avoid.
            if self.turn.clause_of(link.first).mood == "state" and "can not" in self.turn.grammar(
                self.turn.segment(link.first)
            ):
                return
            claim = Claim(sets[0], Binding(), not link.opposite, link.first, link.tokens, "=", either, doubts)
            yield from self._bound(claim, listed - link.tokens)
            return
        ranked = sorted(((self._carries(each, link), each) for each in carriers), key=lambda pair: -pair[0])
        if not ranked or ranked[0][0] < 0:
            return
        score, symbol = ranked[0]
        if len(ranked) > 1 and score - ranked[1][0] < MARGIN:
            options = " or ".join(vocabulary.label(each) for _, each in ranked[:2])
            doubts = (*doubts, Doubt(f'Is "{self.turn.quote(link.tokens)}" {options}?', (link.first, symbol.name)))
        names = (each for each in self.turn.links if each.concept.symbol is symbol and self.turn.standing(each) == 1)
        named = [
            each.tokens for each in names if self.turn.together(each.first, link.first) and each.first in self.span
        ]
        sign = "~=" if link.opposite else "="
        claim = Claim(symbol, Binding(), name, link.first, link.tokens.union(*named), sign, either, doubts)
        yield from self._bound(claim, listed)

    def _carries(self, symbol: Symbol, link: Link) -> float:
        """How likely an element is to be this symbol's value."""
        bindings = bind(self.turn, symbol, link.first, self.free, link.tokens)
        missing = set(bindings[0].free.values()) - {self.free}
        if missing and symbol.role == "table":
            return -1.0
        if self._grades_something_else(symbol, link):
            return -1.0
        before = self.turn.at(link.first - 1 - (self.turn.at(link.first - 1).mark is Mark.ARTICLE))
        directed = before.word in ("from", "to") and self.turn.vocabulary.says(symbol, english.ENDS[before.word])
        asked_about = self.free in bindings[0].free.values()
        prior = 0.15 * (symbol.role == "input") + 0.5 * (self.turn.awaited is symbol) + 0.5 * asked_about
        prior += 0.15 * bool(bindings[0].tokens) - 0.1 * (symbol.role == "table")
        return 0.3 + support(self.turn, symbol, link) + 0.5 * directed + prior - 0.2 * bool(missing)

    def _grades_something_else(self, symbol: Symbol, link: Link) -> bool:
        """Whether "high" or "low" is said of some other thing than the symbol that has such a value."""
        turn = self.turn
        if not all(turn.tokens[index].word in english.DEGREES for index in link.tokens):
            return False
        before, after = turn.at(link.first - 1), turn.at(link.last + 1)
        opens = before.mark in (*english.BREAKS, Mark.ARTICLE, Mark.FILLER) or before.word in ("it", "one")
        opens |= before.word.endswith("ing") or (turn.tokens[link.first].capital and before.lexical)
        if opens and before.word not in ("too", "very", "really", "quite", "pretty") and not after.lexical:
            # It stands as a noun: "a small with…".
            return False
        others = [i for i in turn.segment(link.first) if i not in link.tokens and turn.tokens[i].content]
        return bool(others) and support(turn, symbol, link) < 0.15 and turn.awaited is not symbol

    def _whole_sets(self) -> Iterator[Claim]:
        """A claim for each element in "all the Xs" and "no Xs", of the predicate that picks some of them."""
        turn, vocabulary = self.turn, self.turn.vocabulary
        for link in turn.links:
            kind = link.concept.type
            if not kind or link.concept.element or link.fit < WHOLE or link.first not in self.span or kind == self.free:
                continue
            at = link.first - 1 - (turn.at(link.first - 1).word == "the")
            sets = [each for each in vocabulary.sets_of(kind) if len(each.arguments) == 1]
            denied = turn.at(at).mark is Mark.NOT or (turn.at(at).word == "any" and turn.has(range(at), {"not"}))
            if len(sets) == 1 and not link.tokens & self.taken and (denied or turn.at(at).word == "all"):
                if kind in vocabulary.people or vocabulary.giving(kind) or link.last + 1 in turn.named:
                    continue
                for element in vocabulary.elements[kind]:
                    yield Claim(sets[0], Binding((spell_value(element),)), True, link.last, link.tokens)

    def _ends(self) -> Iterator[Claim]:
        """The first or the last place in a row, for "A opens" and "A is last"."""
        turn = self.turn
        for symbol in filter(turn.vocabulary.orders, turn.vocabulary.symbols):
            for words, end in zip(thesaurus.ENDS_OF_ORDER, turn.vocabulary.bounds[symbol.name], strict=True):
                for index in set(self.span) - self.taken:
                    if turn.tokens[index].word in words and math.isfinite(end) and not turn.at(index + 1).content:
                        yield from self._bound(Claim(symbol, Binding(), int(end), index, frozenset({index})))

    def _relation(self) -> Iterator[Claim]:
        """One symbol compared for two elements: "A and B have the same X", "A has more X than B"."""
        turn = self.turn
        signs = ((index, _relating(turn, index)) for index in self.span if index not in self.taken)
        cue, sign = next(((index, sign) for index, sign in signs if sign), (0, None))
        elements = [each for each in self._open_mentions() if each.concept.element and each.fit >= SURE]
        if sign is None or len(elements) != 2 or elements[0].concept.type != elements[1].concept.type:
            return
        able = [
            s
            for s in turn.vocabulary.giving_for(elements[0].concept.type or "")
            if sign in "~=" or turn.vocabulary.numeric(s)
        ]
        links = [each for each in turn.links if each.concept.symbol in able and turn.distance(each.first, cue) < 1]
        link = max(links, key=lambda each: each.fit, default=None)
        inputs = [each for each in able if each.role == "input" and each.result in turn.vocabulary.elements]
        if turn.tokens[cue].word in _SOONER:
            link, inputs = None, list(filter(turn.vocabulary.orders, able))
            if not elements[0].last < cue < elements[1].first or turn.has(self.span, _NEXT_TO):
                return
        if symbol := link.concept.symbol if link else inputs[0] if len(inputs) == 1 else None:
            one, other = (Binding((spell_value(each.concept.name),)) for each in elements)
            than = (index for index in self.span if turn.tokens[index].word == "than" or turn.tokens[index].comparative)
            tokens = frozenset({cue, *than}).union(*(each.tokens for each in (*elements, link) if each))
            yield Claim(symbol, one, "", cue, tokens, sign, other=other.term(symbol))


def _relating(turn: Turn, index: int) -> str | None:
    """The sign that a word puts between two terms."""
    token = turn.tokens[index]
    if token.word.endswith(" than") and token.mark in english.COMPARISONS:
        return token.mark
    if token.comparative in ("min", "max") and turn.has(turn.segment(index), {"than"}):
        return ">" if token.comparative == "max" else "<"
    return {"same": "=", "together": "=", "different": "~=", **_SOONER}.get(token.word)
