"""Claims to facts, conditions and FO(·) formulas."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from verus_agent.logic import Situation, Value
from verus_agent.logic.terms import spell_value
from verus_agent.understand.builtin.facts.arguments import Binding
from verus_agent.understand.builtin.facts.claims import Claim
from verus_agent.understand.builtin.linking import english
from verus_agent.understand.builtin.linking.english import Mark
from verus_agent.understand.builtin.linking.persons import ME
from verus_agent.understand.builtin.linking.turn import Doubt, Turn

_REPLACING = english.words("instead swap swapped replace replaced substitute exchange switch")


def tokens_of(claims: Iterable[Claim]) -> set[int]:
    return set().union(*(claim.tokens for claim in claims))


def alternatives(claims: Sequence[Claim]) -> list[list[Claim]]:
    """The claims in groups, each of which is one choice: "or" binds more tightly than "and"."""
    groups: list[list[Claim]] = []
    for claim in claims:
        if claim.either and groups:
            groups[-1].append(claim)
        else:
            groups.append([claim])
    return groups


def conjunction(claims: Sequence[Claim]) -> str:
    groups = [list(dict.fromkeys(claim.formula for claim in group)) for group in alternatives(claims)]
    parts = [" | ".join(group) for group in groups]
    return " & ".join(dict.fromkeys(f"({part})" if " | " in part and len(parts) > 1 else part for part in parts))


def variables(claims: Iterable[Claim]) -> dict[str, str]:
    return {name: kind for claim in claims for name, kind in claim.binding.free.items()}


def quantified(sign: str, claims: Sequence[Claim], body: str) -> str:
    """A formula with the variables of some claims bound by `!` or `?`."""
    return "".join(f"{sign}{name} in {kind}: " for name, kind in variables(claims).items()) + body


@dataclass
class Gathered:
    """A Situation in the making, with the evidence for each part."""

    turn: Turn
    facts: dict[str, Value] = field(default_factory=dict)
    conditions: list[str] = field(default_factory=list)
    evidence: dict[str, str] = field(default_factory=dict)
    doubts: list[Doubt] = field(default_factory=list)
    aside: list[str] = field(default_factory=list)
    """The words of the claims that were set aside."""

    @property
    def situation(self) -> Situation:
        # "5, not 6" needs no condition beside its fact.
        implied = tuple(f"{term} ~= " for term in self.facts)
        kept = (each for each in self.conditions if not (each.startswith(implied) and " | " not in each))
        return Situation(facts=self.facts, conditions=tuple(dict.fromkeys(kept)))

    def add(self, claims: Sequence[Claim]) -> "Gathered":
        standing = [claim for claim in claims if not claim.aside]
        for claim in claims:
            if claim.aside:
                self._set_aside(claim, superseded=any(each.term == claim.term for each in standing))
        for group in alternatives(standing):
            self.doubts += [doubt for claim in group for doubt in claim.doubts]
            if variables(group):
                self._open(group)
            elif group[0].plain and len({claim.formula for claim in group}) == 1:
                self._fact(group[0])
            else:
                self._condition(conjunction(group), group)
        return self

    def close_sets(self, claims: Sequence[Claim]) -> None:
        """After "only A and B" or "nothing else", the other elements of that set are out."""
        turn = self.turn
        members = [c for c in claims if c.value is True and c.plain and c.symbol.arguments and not c.aside]
        everything = [index for index, token in enumerate(turn.tokens) if token.mark is Mark.CLOSED]
        self._replace_members(members)
        for claim in members:
            close_by = range(min(claim.tokens) - 5, max(claim.tokens) + 2)
            only = [i for i in turn.segment(claim.place) if turn.tokens[i].mark is Mark.ONLY and i in close_by]
            only = [index for index in only if not turn.at(index + 1).number]
            last = max((each for each in members if each.place < max(everything, default=0)), key=_place, default=None)
            if not only and not (last and last.symbol is claim.symbol):
                continue
            for element in turn.vocabulary.elements.get(claim.symbol.arguments[-1], ()):
                term = Binding((*claim.binding.arguments[:-1], spell_value(element))).term(claim.symbol)
                if term not in self.facts:
                    self.facts[term] = False
                    self.evidence[term] = turn.quote([*(only or everything[-1:]), *claim.tokens])

    def _replace_members(self, members: Sequence[Claim]) -> None:
        """ "B instead" takes the place of the member that a set has, if it has just one."""
        turn, known = self.turn, self.turn.conversation.situation.facts
        for claim in members:
            words = [index for index in turn.segment(claim.place) if turn.tokens[index].word in _REPLACING]
            if not words or len(claim.symbol.arguments) > 1 or claim.symbol.arguments[0] in turn.vocabulary.people:
                continue
            held = [term for term in known if known[term] is True and term.startswith(f"{claim.symbol.name}(")]
            said = turn.quote([*words, *claim.tokens])
            if len(held) == 1 and all(each.term not in held for each in members):
                self.facts[held[0]], self.evidence[held[0]] = False, said
            elif held and False not in (self.facts.get(term) for term in held):
                self.doubts.append(Doubt(f'What does "{said}" take the place of?', unreadable=True))

    def _set_aside(self, claim: Claim, superseded: bool) -> None:
        if claim.aside not in self.aside:
            self.aside.append(claim.aside)
        persons = self.turn.persons
        if not (superseded and ME in (persons.about[claim.place] or ME, persons.asked)):
            self.doubts += claim.doubts

    def _fact(self, claim: Claim) -> None:
        said = self.turn.quote(claim.tokens)
        if self.facts.get(claim.term, claim.value) != claim.value and not self.turn.corrects(claim.place):
            label = self.turn.vocabulary.label(claim.symbol)
            message = f'I read two values for {label}: "{self.evidence[claim.term]}" and "{said}". Which one holds?'
            self.doubts.append(Doubt(message, (claim.place, claim.symbol.name)))
        self.facts[claim.term] = claim.value
        self.evidence[claim.term] = said

    def _condition(self, formula: str, claims: Sequence[Claim]) -> None:
        self.conditions.append(formula)
        self.evidence[formula] = self.turn.quote(tokens_of(claims))

    def _open(self, group: list[Claim]) -> None:
        """A claim about nobody in particular: all of them, some of them, or someone whom the person must name."""
        turn, claim = self.turn, group[0]
        segment = turn.segment(claim.place)
        denied = any(turn.tokens[index].mark is Mark.NOT for index in claim.tokens)
        if turn.has(segment, english.NOBODY | {"no"}) or (
            turn.has(segment, english.EVERY) != denied and turn.has(segment, english.EVERY)
        ):
            self._condition(quantified("!", group, conjunction(group)), group)
        elif turn.has(segment, english.ANY | english.EVERY):
            sign = "!" if denied and not turn.has(segment, english.EVERY) else "?"
            self._condition(quantified(sign, group, conjunction(group)), group)
        elif claim.value is not True or set(variables(group).values()) & set(turn.vocabulary.people):
            said = turn.quote(tokens_of(group))
            self.doubts.append(Doubt(f'Who or what is "{said}" about?', unreadable=True))


def _place(claim: Claim) -> int:
    return claim.place
