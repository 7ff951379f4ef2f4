"""Elements that a question names beside those that it asks for: "with A", "besides A", "who else"."""

from dataclasses import replace

from verus_agent.logic.terms import spell_fact, spell_value
from verus_agent.understand.builtin.facts.arguments import Binding, ElementList, element_lists, variable
from verus_agent.understand.builtin.facts.claims import Claim
from verus_agent.understand.builtin.facts.formulas import conjunction, tokens_of
from verus_agent.understand.builtin.facts.polarity import with_polarity
from verus_agent.understand.builtin.linking.english import Mark
from verus_agent.understand.builtin.linking.turn import Turn
from verus_agent.understand.builtin.questions.question import Stretch

_BESIDES = ("besides", "except", "except for", "other than", "apart from", "aside from")


def with_whom(question: Stretch, kind: str) -> list[Claim]:
    """What "with A" says, where A is of the type asked for: A is in the set too, or is given the same choice."""
    turn, vocabulary = question.turn, question.turn.vocabulary
    if any(each.arguments.count(kind) > 1 for each in vocabulary.symbols):
        return []
    choices = [each for each in vocabulary.giving_for(kind) if each.role == "input" and vocabulary.enumerated(each)]
    sets = [each for each in vocabulary.sets_of(kind) if len(each.arguments) == 1 and kind not in vocabulary.people]
    anyone = Binding((variable(kind),), free={variable(kind): kind})
    claims = []
    for listed in _lists(question, kind):
        lead = _lead(turn, listed, ("with", "together with", "along with", "alongside"))
        for link in listed.mentions if lead and not listed.either and len(choices + sets) == 1 else ():
            own, words = Binding((spell_value(link.concept.name),)), listed.tokens | lead
            if choices:
                claims.append(Claim(choices[0], anyone, "", link.first, words, other=own.term(choices[0])))
            else:
                claims.append(Claim(sets[0], own, True, link.first, words))
    negated = any(claim.other for claim in claims) and not question.claims(
        free=kind, without=frozenset(tokens_of(claims))
    )
    return with_polarity(turn, question.span, claims, set(question.rhetorical)) if negated else claims


def alongside(question: Stretch) -> list[Claim]:
    """The claim of "A is with B": that the one choice made for each of them is the same."""
    lists = element_lists(question.turn, question.span)
    if len(lists) != 2 or len(lists[0].mentions) != 1 or len(company := with_whom(question, lists[0].type)) != 1:
        return []
    first, [claim] = lists[0].mentions[0], company
    if not claim.other or first.tokens & claim.tokens:
        return []
    return [replace(claim, binding=Binding((spell_value(first.concept.name),)), tokens=claim.tokens | first.tokens)]


def left_out(question: Stretch, kind: str) -> list[tuple[ElementList, frozenset[int]]]:
    """The elements in "who besides A", with all the words for that."""
    leads = ((listed, _lead(question.turn, listed, _BESIDES)) for listed in _lists(question, kind))
    return [(listed, listed.tokens | lead) for listed, lead in leads if lead]


def not_meant(question: Stretch, kind: str, choices: dict[str, str]) -> tuple[set[str], set[int]]:
    """The elements that "else", "besides A" or "with A" leaves out of the answer, and the words for that."""
    turn, conversation = question.turn, question.turn.conversation
    besides, company = left_out(question, kind), tokens_of(with_whom(question, kind))
    names = {link.concept.name for listed, _ in besides for link in listed.mentions}
    names |= {link.concept.name for each in _lists(question, kind) for link in each.mentions if link.first in company}
    if not names and turn.has(question.span, {"else", "other"}):
        said = (claim for each in turn.clauses if each.mood != "ask" for claim in Stretch(turn, each.span).claims())
        known = {claim.formula for claim in said} | {spell_fact(*fact) for fact in conversation.situation.facts.items()}
        # "Can A do it? Who else can?"
        known |= {step.query.formula or step.query.term or "" for step in conversation.question}
        names = {each for each, formula in choices.items() if formula in known}
    return names, set[int]().union(*(words for _, words in besides))


def swallowed(question: Stretch, kind: str, inside: list[Claim]) -> frozenset[int]:
    """Named elements of the type asked for that a claim took in without making them an argument or a value."""
    formula = conjunction(inside)
    for listed in _lists(question, kind):
        for link in listed.mentions:
            if link.tokens <= tokens_of(inside) and spell_value(link.concept.name) not in formula:
                return link.tokens
    return frozenset()


def _lists(question: Stretch, kind: str) -> list[ElementList]:
    return [each for each in element_lists(question.turn, question.span) if each.type == kind]


def _lead(turn: Turn, listed: ElementList, phrases: tuple[str, ...]) -> frozenset[int]:
    """The words right before some elements, if they are one of these phrases."""
    stop = min(listed.tokens) - (turn.at(min(listed.tokens) - 1).mark is Mark.ARTICLE)
    leads = (range(max(stop - size, 0), stop) for size in (2, 1))
    return frozenset(next((at for at in leads if " ".join(turn.tokens[i].word for i in at) in phrases), ()))
