"""Applies each negation to the claim that it governs, and marks the claims that are alternatives."""

import re
from dataclasses import dataclass, replace

from verus_agent.understand.builtin.facts.arguments import bind
from verus_agent.understand.builtin.facts.claims import Claim
from verus_agent.understand.builtin.linking import english
from verus_agent.understand.builtin.linking.english import Mark
from verus_agent.understand.builtin.linking.links import TELLING
from verus_agent.understand.builtin.linking.turn import Doubt, Turn

_OPPOSITE = {"=": "~=", "~=": "=", "<": ">=", ">=": "<", ">": "=<", "=<": ">"}
_DETERMINERS = english.words("no non without")


def with_polarity(turn: Turn, span: range, claims: list[Claim], taken: set[int]) -> list[Claim]:
    claims = _alternatives(turn, claims)
    for index in span:
        if _negates(turn, index, claims) and index not in taken:
            claims = _Negation(turn, index, claims, taken).applied()
        elif turn.tokens[index].word == "no other" and (zero := _Negation(turn, index, claims, taken).zero()):
            claims = sorted([*claims, zero], key=lambda claim: claim.place) if zero.symbol.role == "input" else claims
    return claims


def denied(turn: Turn, claim: Claim) -> Claim:
    if isinstance(claim.value, bool):
        return replace(claim, value=not claim.value)
    others = [each for each in turn.vocabulary.elements.get(claim.symbol.result, ()) if each != claim.value]
    if claim.sign == "=" and len(others) == 1 and not claim.other:
        return replace(claim, value=others[0])
    return replace(claim, sign=_OPPOSITE[claim.sign])


def is_interjection(turn: Turn, index: int) -> bool:
    """Whether a "no" is a reply or a correction, as in "no, it's 5"."""
    opens = turn.at(index - 1).mark in (*english.BREAKS, Mark.FILLER)
    after = turn.at(index + 1)
    return turn.tokens[index].word == "no" and opens and (after.mark in (*english.BREAKS, Mark.FILLER, Mark.PRONOUN))


def _negates(turn: Turn, index: int, claims: list[Claim]) -> bool:
    token = turn.tokens[index]
    if token.word == "before":
        # "How much before I need X" asks for the most without X; "how much must I have before X", the least with it.
        later = any(claim.place > index and claim.symbol.role == "derived" for claim in claims)
        later &= not re.search(r"\b(?:must|need|ha(?:ve|s) to)\b", turn.grammar(range(turn.segment(index)[0], index)))
        return later and turn.at(index + 1).mark in (Mark.PRONOUN, Mark.ARTICLE) and index not in turn.named
    if token.word == "free" and index not in turn.named:
        return turn.text[token.start - 1 : token.start] == "-"
    superseded = token.word == "used to" and any(index in claim.tokens for claim in claims)
    return token.mark is Mark.NOT and index not in turn.named and not superseded


def _alternatives(turn: Turn, claims: list[Claim]) -> list[Claim]:
    marked = claims[:1]
    for claim in claims[1:]:
        # An "or" among the words for one statement, or in another part of the sentence, joins other things.
        stated = isinstance(claim.value, bool) and not claim.binding.tokens
        gap = range(marked[-1].place + 1, min(claim.tokens) if stated else claim.place)
        apart = any(turn.tokens[index].mark in (Mark.AND, Mark.JOIN) and index not in turn.named for index in gap)
        ors = [] if apart else [index for index in gap if turn.tokens[index].mark is Mark.OR]
        ors = [index for index in ors if index not in turn.named and turn.at(index + 1).word not in english.ANY]
        marked.append(replace(claim, either=True, tokens=claim.tokens.union(ors)) if ors else claim)
    return marked


@dataclass(frozen=True)
class _Negation:
    turn: Turn
    index: int
    claims: list[Claim]
    taken: set[int]

    def applied(self) -> list[Claim]:
        turn, index = self.turn, self.index
        segment = turn.segment(index)
        near = [claim for claim in self.claims if claim.place in segment]
        if absorbing := next((claim for claim in near if self._part_of_name(claim)), None):
            return self._swap({id(absorbing): replace(absorbing, tokens=absorbing.tokens | {index})})
        if zero := self.zero():
            return sorted([*self.claims, zero], key=lambda claim: claim.place)
        if governed := self._governed(near):
            return self._swap({id(claim): self._deny(claim, governed) for claim in governed})
        return self.claims

    def _swap(self, changed: dict[int, Claim]) -> list[Claim]:
        return [changed.get(id(claim), claim) for claim in self.claims]

    def _deny(self, claim: Claim, governed: list[Claim]) -> Claim:
        turn, index = self.turn, self.index
        doubts = claim.doubts
        skipped = [at for at in range(index + 1, min(governed[0].tokens | {governed[0].place})) if turn.unknown(at)]
        ranged = sum(other.place == claim.place and other.term == claim.term for other in governed) > 1
        if ranged or (skipped and turn.at(min(governed[0].tokens) - 1).mark is Mark.PREPOSITION and len(skipped) > 1):
            doubts = (*doubts, Doubt(f'I am not sure what is denied in "{turn.quote(turn.segment(index))}".'))
        if turn.tokens[index].word == "nor" and any(turn.at(at).mark is Mark.NOT for at in claim.tokens):
            return replace(claim, tokens=claim.tokens | {index})
        either = claim.either and claim is governed[0]
        return replace(denied(turn, claim), tokens=claim.tokens | {index}, either=either, doubts=doubts)

    def _part_of_name(self, claim: Claim) -> bool:
        """Whether the negation belongs to how a number is spoken of: "no X for 5 years"."""
        concept = next(each for each in self.turn.lexicon.concepts if each.symbol is claim.symbol)
        return concept.negative and not isinstance(claim.value, bool | str) and self.index + 1 != claim.place

    def _governed(self, near: list[Claim]) -> list[Claim]:
        """The first claim after the negation that is not taken for granted, with its alternatives."""
        turn, index = self.turn, self.index
        if turn.tokens[index].word == "free" or (turn.at(index + 1).mark in english.BREAKS):
            before = [claim for claim in self.claims if 0 < index - max(claim.tokens) <= 2]
            labelled = turn.at(index - 1).word in (":", "?", "=") or not is_interjection(turn, index)
            return before[-1:] if labelled else []
        if is_interjection(turn, index):
            return []
        after = [claim for claim in near if max(claim.place, *claim.tokens) > index]
        after = [claim for claim in after if claim.place > index or claim.binding.place is not None]
        new = [claim for claim in after if turn.at(min(claim.tokens) - 1).word not in english.OWNING] or after
        if not new:
            return []
        first = new[0]
        denies_other = turn.tokens[index].word in _DETERMINERS and any(map(turn.unknown, range(index + 1, first.place)))
        if denies_other and turn.at(min(first.tokens) - 1).mark is Mark.PREPOSITION:
            return []
        governed = [first]
        for claim in after[after.index(first) + 1 :]:
            alike = claim.symbol is first.symbol or claim.place == first.place
            # In "not A, B", B is what holds instead.
            instead = (
                isinstance(claim.value, str) and claim.term == first.term and claim is after[-1] and len(governed) == 1
            )
            if not (claim.either or alike) or (instead and turn.at(min(claim.tokens) - 1).mark is Mark.COMMA):
                break
            governed.append(claim)
        return governed

    def zero(self) -> Claim | None:
        """The value 0 that "no X" and "I don't have any X" give a number."""
        turn, segment = self.turn, self.turn.segment(self.index)
        used = self.taken.union(*(claim.tokens for claim in self.claims))
        after = (each for each in turn.mentions if each.last > self.index and each.first in segment)
        following = next((each for each in after if not turn.only_says_cost(each)), None)
        if following is None or following.tokens & used or any(map(turn.unknown, range(self.index, following.first))):
            return None
        later = (claim for claim in self.claims if claim.place in segment and claim.place > self.index)
        if (
            any(not isinstance(claim.value, bool | str) for claim in later)
            or turn.tokens[following.first].word == "paid"
        ):
            return None
        links = [link for link in turn.rivals(following) if link.concept.symbol and link.fit >= TELLING]
        stating = turn.clause_of(self.index).mood != "ask"
        link = max(links, key=lambda each: each.fit + 0.3 * stating * each.concept.input, default=None)
        symbol = link.concept.symbol if link else None
        if not link or not symbol or turn.vocabulary.base(symbol.result) not in ("Int", "Real"):
            return None
        if turn.vocabulary.bounds[symbol.name][0] > 0 or link.concept.negative or turn.vocabulary.is_age(symbol):
            return None
        definite = turn.at(link.first - 1).word in english.OWNING | {"the"}
        if definite or turn.has(segment, english.words("much many very too")):
            return None
        binding = bind(turn, symbol, link.first)[0]
        return Claim(symbol, binding, 0, link.first, link.tokens | binding.tokens | {self.index})
