"""Small words that decide a question: "alone" and "the only" rule out the other people, and "free" any charge."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from verus_agent.logic.terms import spell_value
from verus_agent.understand.builtin.facts.arguments import Binding
from verus_agent.understand.builtin.facts.claims import Claim
from verus_agent.understand.builtin.linking import english, thesaurus
from verus_agent.understand.builtin.linking.english import Mark
from verus_agent.understand.builtin.linking.tokens import stems
from verus_agent.understand.builtin.linking.turn import Turn
from verus_agent.understand.units import kind

_OF_PERMISSION = stems(thesaurus.ALLOWED | thesaurus.ELIGIBLE | english.ASKING | {"optional"})


def excludes_others(turn: Turn, index: int) -> bool:
    word = turn.tokens[index].word
    return word in english.ALONE or (word == "only" and turn.at(index - 1).word == "the")


def nobody_else(turn: Turn, claims: list[Claim]) -> Iterator[Claim]:
    """After "A does it alone" or "only A does it", each of the others has another value."""
    for claim in claims:
        symbol, segment = claim.symbol, turn.segment(claim.place)
        if not (claim.plain and len(symbol.arguments) == 1 and turn.vocabulary.enumerated(symbol)):
            continue
        alike = [each for each in claims if each.symbol is symbol and each.value == claim.value]
        first = min(claim.binding.tokens, default=0)
        cues = [i for i in segment if excludes_others(turn, i) or (turn.tokens[i].mark is Mark.ONLY and i == first - 1)]
        cues = [index for index in cues if turn.tokens[index].word != "just"]
        if not cues or claim is not alike[0] or any(turn.tokens[index].mark is Mark.NOT for index in segment):
            continue
        named = {each.binding.arguments[0] for each in alike}
        for element in map(spell_value, turn.vocabulary.elements.get(symbol.arguments[0], ())):
            if element not in named:
                yield replace(claim, binding=Binding((element,)), sign="~=", tokens=claim.tokens.union(cues))


def says_free(turn: Turn, index: int) -> bool:
    """Whether a word is "free" in the sense of costing nothing."""
    token = turn.tokens[index]
    compound = turn.text[token.start - 1 : token.start] == "-" or turn.at(index + 1).word in ("to", "from", "on")
    return token.word in english.GRATIS and not compound


def free_of_charge(turn: Turn, span: range, taken: set[int]) -> Iterator[Claim]:
    """The sum of 0 in "is X free?", for the one charge that is named after X, or else the total."""
    vocabulary = turn.vocabulary
    sums = [s for s in vocabulary.symbols if kind(vocabulary.units.get(s.name)) == "money" and not s.arguments]
    sums = [symbol for symbol in sums if symbol.role == "derived"]
    for index in span:
        if index in taken | turn.named or not says_free(turn, index) or turn.clause_of(index).mood == "state":
            continue
        beside = [at for at in (index + 1, index - 1) if turn.at(at).content and at in span]
        beside += [index - 2] if turn.at(index - 1).word in english.BE and turn.at(index - 2).content else []
        if beside:
            found = [symbol for symbol in sums if turn.tokens[beside[0]].stem in vocabulary.stems[symbol.name]]
        else:
            whole = turn.at(index - 1).word in ("it", "be", "that")
            found = [symbol for symbol in sums if whole and (symbol.name in vocabulary.totals or len(sums) == 1)]
        if len(found) == 1:
            names = (link.tokens for link in turn.links if link.concept.symbol is found[0] and link.first in beside[:1])
            yield Claim(found[0], Binding(), 0, index, frozenset({index, *beside[:1]}).union(*names))


def is_decisive(turn: Turn, index: int, left: Collection[int]) -> bool:
    """Whether a question is a different one without a word that is `left` over."""
    return excludes_others(turn, index) or says_free(turn, index) or _is_what_is_asked(turn, index, left)


def _is_what_is_asked(turn: Turn, index: int, left: Collection[int]) -> bool:
    """Whether a word is the "late" of "is the X late?", where X alone was read as the question."""
    token = turn.tokens[index]
    subject = next((each for each in turn.mentions if each.last == index - 1 and each.last not in left), None)
    if subject is None or not subject.concept.predicate or turn.at(index + 1).mark is not Mark.STOP:
        return False
    verb = turn.at(subject.first - 1 - (turn.at(subject.first - 1).word in ("the", *english.OWNING)))
    telling = token.content or token.word in english.DEGREES or token.word == "included"
    own = turn.vocabulary.stems[subject.concept.name]
    return verb.word in english.BE and telling and token.stem not in own | _OF_PERMISSION
