"""What the readers of each kind of question share: the words to read, and the Draft that they give."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from verus_agent.logic import Query, Step, Symbol
from verus_agent.logic.terms import symbols_in
from verus_agent.understand.builtin.facts.arguments import Binding
from verus_agent.understand.builtin.facts.choosing import WHOLE
from verus_agent.understand.builtin.facts.claim_reader import ClaimReader
from verus_agent.understand.builtin.facts.claims import Claim
from verus_agent.understand.builtin.facts.formulas import tokens_of
from verus_agent.understand.builtin.facts.placing import Placement, place_numbers
from verus_agent.understand.builtin.facts.polarity import with_polarity
from verus_agent.understand.builtin.linking import english
from verus_agent.understand.builtin.linking.english import Mark
from verus_agent.understand.builtin.linking.links import SURE, Link
from verus_agent.understand.builtin.linking.turn import Doubt, Turn
from verus_agent.understand.builtin.linking.vocabulary import Vocabulary
from verus_agent.understand.builtin.questions.goals import Goal, GoalFinder, has_value

ABOUT_WHOM = Doubt("Who or what is that about?", unreadable=True)

_OPENING = r"^(?:(?:and|so|but|then|ok|okay|now|also|well|,) )*"
_REQUEST = (
    r"(?:can|could|would|will|do) you (?:please )?"
    r"(?:show|give|tell|list|find|work|calculate|compare|explain|know|suggest|figure|check)"
)
_VERB = r"(?:am|is|are|was|were|do|does|did|have|has|can|could|will|would|shall|should|may|might|must|any)\b"
_GENERIC = re.compile(
    r"\bin general\b|\bif an? |^(?:can|could|does|is|must|would) an? #|\b(?:any|some)(?:one|body)\b"
    r"|\bany (?!way|chance|situation|case|scenario)(?:\w+ ){1,2}(?:can|could|who|that|ever)\b"
)


@dataclass
class Draft:
    """One question, read: its Steps still lack the premises."""

    steps: list[Step]
    premises: list[Claim] = field(default_factory=list)
    used: set[int] = field(default_factory=set)
    doubts: list[Doubt] = field(default_factory=list)
    compare: bool = False
    simple: bool = True
    """Nothing in it was supplied by guesswork."""
    general: bool = False
    personal: bool = False
    """Its "every" or "any" ranges over a type within the case, so the case's facts stay."""
    evidence: float = 1.0
    """How plainly the words name what is asked."""

    @property
    def goals(self) -> set[str]:
        """The symbols that it asks about."""
        texts = (
            text
            for step, query in ((each, each.query) for each in self.steps)
            for text in (query.term, query.formula, query.report, query.want, step.over, *query.choices.values())
        )
        return {name for text in texts if text for name in symbols_in(text) or [text]}


def draft(premises: Sequence[Claim], parts: Iterable[Claim | Goal | None], **query: Any) -> Draft:
    """A Draft of one Query, made of some claims and goals."""
    found = [part for part in parts if part]
    used = tokens_of(premises).union(*(part.tokens for part in found))
    evidence = min((part.evidence for part in found if isinstance(part, Goal)), default=1.0)
    doubts = [doubt for part in found for doubt in part.doubts]
    return Draft([Step(query=Query(**query))], list(premises), used, doubts, evidence=evidence)


def who_type(vocabulary: Vocabulary) -> str | None:
    """The type that "who" asks for: the people, else the only one whose elements are each assigned something."""
    inputs = (each for each in vocabulary.symbols if each.role == "input" and has_value(each))
    assigned = {kind for each in inputs for kind in each.arguments[:1] if kind in vocabulary.elements}
    actors = [kind for kind in assigned if not vocabulary.giving(kind)]
    return next(iter(vocabulary.people), actors[0] if len(actors) == 1 else None)


@dataclass(frozen=True)
class Stretch:
    """The words of a turn that are read as one statement or question."""

    turn: Turn
    span: range
    given: frozenset[str] = frozenset()
    """The symbols that the rest of the turn gives values."""

    @cached_property
    def placements(self) -> list[Placement]:
        return place_numbers(self.turn, self.span)

    @cached_property
    def words(self) -> str:
        return self.turn.grammar(self.span)

    @cached_property
    def wh(self) -> int | None:
        """The place of the question word. None for a statement or a yes/no question."""
        for index in self.span:
            token = self.turn.tokens[index]
            if token.mark is Mark.WH or token.word == "whose":
                return None if token.word == "whether" else index
            addressed = self.turn.at(index + 1).word in ("you", "like") or self.turn.at(index - 1).word == "i"
            if token.content or token.number or (token.mark is Mark.AUX and not addressed):
                break
        return None

    @cached_property
    def polar(self) -> bool:
        """Whether it asks for yes or no."""
        if self.wh is not None:
            return False
        return self.says(r"\b(?:whether|if)\b") or (self.says(_OPENING + _VERB) and not self.says(_OPENING + _REQUEST))

    @cached_property
    def general(self) -> bool:
        """Whether it is about the rules rather than about this person."""
        turn = self.turn
        sentence = turn.clause_of(self.span.start).sentence
        words = [index for clause in turn.clauses if clause.sentence == sentence for index in clause.span]
        if turn.has(words, english.SELF - {"me", "us"}):
            return False
        every = (i for i in words if turn.tokens[i].word in english.EVERY and i not in turn.named)
        every = (i for i in every if turn.at(i + 1).word != "else")
        every = (i for i in every if turn.tokens[i].word != "all" or turn.at(i + 1).content or turn.at(i + 1).person)
        someone = any(
            turn.at(index).word in ("a", "an") and (turn.at(index + 1).person or turn.at(index + 2).person)
            for index in words[:3]
        )
        return someone or bool(_GENERIC.search(turn.grammar(words))) or not all(map(self._in_a_meaning, every))

    @cached_property
    def rhetorical(self) -> frozenset[int]:
        """The "not" of "can't I…?", which asks the same as "can I…?"."""
        start = self.turn.clause_of(self.span.start).opening
        modal = self.polar and self.turn.at(start).word in ("can", "could") and self.turn.at(start + 1).word == "not"
        return frozenset({start + 1} if modal and self.turn.clause_of(start).mood == "ask" else ())

    @property
    def mentions(self) -> list[Link]:
        return [each for each in self.turn.mentions if each.first in self.span]

    def says(self, pattern: str) -> bool:
        return re.search(pattern, self.words) is not None

    def claims(
        self, *goals: Goal | None, free: str | None = None, without: frozenset[int] = frozenset()
    ) -> list[Claim]:
        """The claims in the words that the goals leave."""
        taken = set(without | self.rhetorical).union(*(goal.tokens for goal in goals if goal))
        found = ClaimReader(self.turn, self.span, taken, free).read(self.placements)
        found = [claim for claim in found if not self.turn.unsure(claim.place)]
        if any(goals):
            found = [claim for claim in found if not self._brushed(claim)]
        return with_polarity(self.turn, self.span, found, taken)

    def goal(
        self,
        wanted: Callable[[Symbol], bool],
        span: range | None = None,
        varying: bool = False,
        apart: Goal | None = None,
    ) -> Goal | None:
        taken = frozenset[int]().union(
            *(each.amount.tokens | (each.link.tokens if each.link else frozenset()) for each in self.placements),
            # Two goals may be about the same element.
            apart.tokens - apart.bindings[0].tokens if apart else (),
        )
        span = self.span if span is None else span
        return GoalFinder(self.turn, span, taken, varying, self.given).find(wanted) if span else None

    def head_type(self) -> tuple[str, frozenset[int]] | None:
        """The type that "who", "which X" or "how many X" asks for, with the words that name it."""
        turn = self.turn
        start = self.span.start if self.wh is None else self.wh
        if turn.tokens[start].word in ("who", "whom", "whose"):
            return (kind, frozenset()) if (kind := who_type(turn.vocabulary)) else None
        return self.type_after(start)

    def type_after(self, start: int) -> tuple[str, frozenset[int]] | None:
        """The type that the first noun after a place names."""
        turn = self.turn
        for index in range(start + 1, min(start + 6, self.span.stop)):
            kinds = [k for k in turn.links if k.first == index and k.concept.type and not k.concept.element]
            wider = [m for m in turn.mentions if index in m.tokens and m.last > index and not m.concept.predicate]
            # In "what Xs cost less", the longer name is that of something about an X.
            wider = [
                m
                for m in wider
                if not (m.concept.symbol and kinds and kinds[0].concept.name in m.concept.symbol.arguments)
            ]
            if kinds := [link for link in kinds if link.fit >= SURE and all(m.last <= link.last for m in wider)]:
                best = max(kinds, key=lambda link: link.worth)
                return best.concept.name, best.tokens
            if (turn.tokens[index].person or turn.tokens[index].word in ("them", "us")) and turn.vocabulary.people:
                return turn.vocabulary.people[0], frozenset({index})
            if turn.tokens[start].word == "which" and any(
                m.concept.predicate and m.tokens == {index} for m in turn.mentions
            ):
                continue
            if turn.tokens[index].content or turn.tokens[index].word in ("do", "does", "can", "will", "would"):
                break
        return None

    def permission(self, claims: Sequence[Claim], goal: Symbol | None = None) -> list[Claim]:
        """The claim that the case is allowed, which "can I" implies where the KB has a symbol for that."""
        if any(claim.symbol.role == "derived" for claim in claims) or (goal and goal.role != "input"):
            return []
        about = {goal.name} if goal else {claim.symbol.name for claim in claims}
        symbol = self.turn.vocabulary.permission(about)
        if symbol is None or symbol.name in self.given:
            return []
        return [Claim(symbol, Binding(), True, self.span.start, frozenset({self.span.start}))]

    def _brushed(self, claim: Claim) -> bool:
        """Whether an outcome rests on small words alone, such as "counts as": that is no premise."""
        tokens = [self.turn.tokens[index] for index in claim.tokens]
        whole = any(each.fit >= WHOLE and each.concept.symbol is claim.symbol for each in self.mentions)
        return claim.symbol.role == "derived" and claim.value is True and not (whole or any(t.content for t in tokens))

    def _in_a_meaning(self, index: int) -> bool:
        """Whether a quantifier belongs to a predicate that is named near it, as in "everyone is X"."""
        turn = self.turn
        near = (m.concept.symbol for m in turn.mentions if m.concept.predicate and turn.together(m.first, index))
        return any(symbol and turn.vocabulary.says(symbol, english.EVERY) for symbol in near)
