"""Questions about the elements of a type: who or which ones something holds of, and how many."""

import re
from dataclasses import replace

from verus_agent.logic import Task
from verus_agent.logic.terms import spell_value
from verus_agent.understand.builtin.facts.arguments import bind, variable
from verus_agent.understand.builtin.facts.claims import Claim
from verus_agent.understand.builtin.facts.formulas import conjunction, variables
from verus_agent.understand.builtin.questions.question import Draft, Stretch, draft
from verus_agent.understand.builtin.questions.values import MODAL

_COUNTS = r"\b(?:how many|how much|number of)\b"


def members(question: Stretch, task: Task) -> Draft | None:
    """The question as `propagate` (who is) or `range` (who can be)."""
    head = question.head_type()
    if head is None:
        return None
    kind, named = head
    inside, outside = about_members(question, kind, named)
    if len(variables(inside)) != 1:
        return None
    if not question.says(_COUNTS):
        found = _which(question, kind, inside, outside, task)
    elif held_by_a_symbol(question):
        return None
    else:
        found = replace(draft(outside, inside, task=task, term=counting(kind, inside)), simple=False)
    found.used |= named
    return replace(found, personal=True)


def about_members(question: Stretch, kind: str, named: frozenset[int]) -> tuple[list[Claim], list[Claim]]:
    """The claims about an unnamed element of a type, and the other claims."""
    turn, vocabulary = question.turn, question.turn.vocabulary
    claims = question.claims(free=kind)
    inside = [claim for claim in claims if kind in claim.binding.free.values()]
    outside = [claim for claim in claims if claim not in inside]
    if inside and any(claim.tokens - named for claim in inside):
        return inside, outside
    if vocabulary.giving(kind) or kind in vocabulary.people or any(map(turn.unknown, question.span)):
        return inside, outside
    predicates = [each for each in vocabulary.giving("Bool") if each.arguments == (kind,) and each.role != "table"]
    present = {each.concept.type for each in turn.mentions if each.concept.element and each.first in question.span}
    relations = [
        each for each in vocabulary.giving("Bool") if kind in each.arguments and present & set(each.arguments) - {kind}
    ]
    if len(sets := relations or vocabulary.sets_of(kind) or predicates) == 1:
        binding = bind(turn, sets[0], min(named, default=question.span.start), kind)[0]
        outside = [claim for claim in outside if not claim.tokens & binding.tokens]
        inside = [Claim(sets[0], binding, True, question.span.start, binding.tokens | named)]
    return inside, outside


def counting(kind: str, claims: list[Claim]) -> str:
    return f"#{{{variable(kind)} in {kind}: {conjunction(claims)}}}"


def held_by_a_symbol(question: Stretch) -> bool:
    """Whether the KB has a symbol for the number that the question would otherwise count."""
    goal = question.goal(question.turn.vocabulary.numeric, varying=True)
    return goal is not None and goal.evidence > 0.6 and not goal.bindings[0].free


def _which(question: Stretch, kind: str, inside: list[Claim], outside: list[Claim], task: Task) -> Draft:
    # "Who can X?" asks who is entitled, where being entitled is itself an outcome.
    possible = task == "range" and question.says(MODAL)
    possible &= not all(claim.symbol.role == "derived" and claim.value is True for claim in inside)
    first, *rest = inside
    if not rest and first.value is True and len(first.symbol.arguments) == 1:
        return draft(outside, inside, task="range" if possible else "propagate", term=first.symbol.name)
    pieces = re.split(rf"\b{re.escape(variable(kind))}\b", conjunction(inside))
    choices = {each: spell_value(each).join(pieces) for each in question.turn.vocabulary.elements[kind]}
    return replace(
        draft(outside, inside, task="satisfy" if possible else "propagate", choices=choices), simple=not rest
    )
