"""Questions about the elements of a type: who or which ones something holds of, and how many."""

import re
from dataclasses import replace

from verus_agent.logic import Task
from verus_agent.logic.terms import spell_value
from verus_agent.understand.builtin.facts.amounts import find_amounts
from verus_agent.understand.builtin.facts.arguments import Binding, bind, variable
from verus_agent.understand.builtin.facts.claims import Claim
from verus_agent.understand.builtin.facts.cues import Pairing
from verus_agent.understand.builtin.facts.formulas import conjunction, tokens_of, variables
from verus_agent.understand.builtin.facts.polarity import denied
from verus_agent.understand.builtin.linking import english, thesaurus
from verus_agent.understand.builtin.linking.turn import Doubt
from verus_agent.understand.builtin.questions.company import left_out, not_meant, swallowed, with_whom
from verus_agent.understand.builtin.questions.question import Draft, Stretch, draft
from verus_agent.understand.builtin.questions.values import MODAL

_CANNOT = (
    r"\b(?:can|could|may|must)(?: (?:i|we|you|he|she|they|_))? (?:not|never)\b"
    r"|\bnot(?: (?:i|we|you|he|she|they|_))? (?:able|allowed|permitted|possible|available|an option)\b|\bnever\b"
)

_MUST = r"(?:must|ha(?:s|ve) to|need|needs|needed|required|obliged)\b"
_COUNTS = r"\b(?:how many|how much|number of)\b"
_BARRED = thesaurus.FORBIDDEN | english.words("unable unavailable excluded disallowed impossible incompatible")
_EMBEDDING = english.words("who whose that when where to the my a an for with given as")
_MODALS = english.words("able allowed permitted possible available")


def members(question: Stretch, task: Task) -> Draft | None:
    """The question as `propagate` (who is) or `range` (who can be)."""
    head = question.head_type()
    if head is None:
        return None
    kind, named = head
    if inside := _measured(question, kind):
        taken = frozenset(tokens_of(inside))
        outside = [claim for claim in question.claims(free=kind, without=taken) if claim.place not in taken]
        inside += [claim for claim in outside if claim.binding.free]
        outside = [claim for claim in outside if not claim.binding.free]
    else:
        inside, outside = about_members(question, kind, named)
    if len(variables(inside)) != 1:
        return None
    if barred := barring(question):
        inside = [*inside[:-1], replace(denied(question.turn, inside[-1]), tokens=inside[-1].tokens | barred)]
    if not question.says(_COUNTS):
        found = _which(question, kind, inside, outside, task)
    elif held_by_a_symbol(question):
        return None
    else:
        found = replace(draft(outside, inside, task=task, term=counting(kind, inside)), simple=False)
    if _cannot(question) and not _denies_one_thing(question, inside):
        said = question.turn.quote(question.span)
        found.doubts.append(Doubt(f'I could not follow "{said}". Could you put it more simply?', unreadable=True))
    found.used |= named
    return replace(found, personal=True)


def barring(question: Stretch) -> frozenset[int]:
    """The words that ask for what cannot be without a "not": "unable", "ruled out"."""
    turn = question.turn
    for index in question.span if question.wh is not None else ():
        pair = (turn.tokens[index].word, turn.at(index + 1).word)
        if index not in turn.named and (pair[0] in _BARRED or pair in (("ruled", "out"), ("off", "limits"))):
            words = {index} if pair[0] in _BARRED else {index, index + 1}
            return frozenset(words if _in_main_clause(question, index) else ())
    return frozenset()


def ruled_out(question: Stretch) -> Draft | None:
    """The values that a term cannot have: "which Xs can't A have?"."""
    turn = question.turn
    goal = question.goal(turn.vocabulary.enumerated, varying=True) if _cannot(question) else None
    if goal is None or goal.bindings[0].free or len(goal.bindings) > 1 or goal.symbol.role == "table":
        return None
    denial = _denial(question)
    premises = question.claims(goal, without=denial)
    premises += question.permission(premises, goal.symbol)
    choices = {each: f"{goal.term} ~= {spell_value(each)}" for each in turn.vocabulary.elements[goal.symbol.result]}
    found = draft(premises, [goal], task="entail", choices=choices)
    return replace(found, used=found.used | denial | _modals(question), simple=False)


def about_members(question: Stretch, kind: str, named: frozenset[int]) -> tuple[list[Claim], list[Claim]]:
    """The claims about an unnamed element of a type, and the other claims."""
    turn, vocabulary = question.turn, question.turn.vocabulary
    company, barred = with_whom(question, kind), barring(question)
    apart = frozenset[int]().union(*(words for _, words in left_out(question, kind)), tokens_of(company), barred)
    apart |= _modals(question).difference(*(each.tokens for each in question.mentions if each.concept.predicate))
    claims = question.claims(free=kind, without=apart)
    inside = [claim for claim in (*claims, *company) if kind in claim.binding.free.values()]
    outside = [claim for claim in (*claims, *company) if claim not in inside]
    if inside and any(claim.tokens - named for claim in inside):
        return inside, outside
    if vocabulary.giving(kind) or kind in vocabulary.people or any(map(turn.unknown, set(question.span) - barred)):
        return inside, outside
    predicates = [each for each in vocabulary.giving("Bool") if each.arguments == (kind,) and each.role != "table"]
    present = {each.concept.type for each in turn.mentions if each.concept.element and each.first in question.span}
    relations = [
        each for each in vocabulary.giving("Bool") if kind in each.arguments and present & set(each.arguments) - {kind}
    ]
    if len(sets := relations or vocabulary.sets_of(kind) or predicates) == 1:
        binding = bind(turn, sets[0], min(named, default=question.span.start), kind)[0]
        inside = [Claim(sets[0], binding, True, question.span.start, binding.tokens | named)]
        denial = _denial(question)
        if denial and not barred and (_cannot(question) or denial.isdisjoint(tokens_of(outside))):
            # That "not" belongs to the verb, and so to no other claim.
            inside = [replace(denied(turn, inside[0]), tokens=inside[0].tokens | denial)]
            others = question.claims(free=kind, without=apart | denial)
            outside = [claim for claim in (*others, *company) if kind not in claim.binding.free.values()]
        outside = [claim for claim in outside if not claim.tokens & binding.tokens]
    return inside, outside


def counting(kind: str, claims: list[Claim]) -> str:
    return f"#{{{variable(kind)} in {kind}: {conjunction(claims)}}}"


def held_by_a_symbol(question: Stretch) -> bool:
    """Whether the KB has a symbol for the number that the question would otherwise count."""
    goal = question.goal(question.turn.vocabulary.numeric, varying=True)
    return goal is not None and goal.evidence > 0.6 and not goal.bindings[0].free


def _which(question: Stretch, kind: str, inside: list[Claim], outside: list[Claim], task: Task) -> Draft:
    # "Who can X?" asks who is entitled, where being entitled is itself an outcome.
    entitled = all(claim.symbol.role != "input" and isinstance(claim.value, bool) for claim in inside)
    possible = (task == "range" and question.says(MODAL)) or question.says(r"\b(?:able|allowed|permitted)\b")
    # "Which Xs are Y?", where Y is said of the whole case, asks which Xs go with Y.
    unsaid = all(len(claim.tokens) < 2 and claim.place == question.span.start for claim in inside)
    possible |= unsaid and any(claim.symbol.role == "derived" for claim in outside)
    if question.says(rf"\bnot (?:\w+ )?{_MUST}|\bneed not\b"):
        task = "propagate" if entitled else "satisfy"
    elif _cannot(question) or question.says(rf"\b{_MUST}"):
        task = "propagate" if entitled else "entail"
    else:
        task = "satisfy" if possible and not entitled else "propagate"
    everyone = question.turn.vocabulary.elements[kind]
    pieces = re.split(rf"\b{re.escape(variable(kind))}\b", conjunction(inside))
    choices = {each: spell_value(each).join(pieces) for each in everyone}
    excluded, words = not_meant(question, kind, choices)
    first, *rest = inside
    if not (rest or excluded or task == "entail") and first.value is True and len(first.symbol.arguments) == 1:
        found = draft(outside, inside, task="range" if task == "satisfy" else task, term=first.symbol.name)
    else:
        found = draft(outside, inside, task=task, choices={e: choices[e] for e in choices if e not in excluded})
        found.simple = not (rest or excluded or first.other) and task != "entail"
    if unsaid and any(claim.symbol.role == "derived" and claim.value is False for claim in outside):
        # Nearly anything goes with "not Y"; what rules Y out is another question.
        found.doubts.append(
            Doubt(
                "I could not tell whether you mean those that rule it out. Could you ask about one of them?",
                unreadable=True,
            )
        )
    if excluded >= set(everyone) > set():
        found.doubts.append(Doubt("The rules name no others.", unreadable=True))
    if lost := swallowed(question, kind, inside):
        found.doubts.append(Doubt(f'I could not tell how "{question.turn.quote(lost)}" fits in.', unreadable=True))
    found.used |= words | _modals(question)
    found.simple &= not question.turn.has(question.span, {"else", "other"})
    return found


def _measured(question: Stretch, kind: str) -> list[Claim]:
    """The claims of "which Xs cost under 5?", where the number found no sure place."""
    turn, amounts = question.turn, find_amounts(question.turn, question.span)
    if len(amounts) != 1 or any(not each.doubts for each in question.placements) or amounts[0].relative:
        return []
    [amount] = amounts
    goal = question.goal(lambda each: turn.vocabulary.numeric(each) and each.arguments == (kind,), varying=True)
    values = Pairing(turn, question.span, amount, goal.symbol).values if goal else None
    if goal is None or values is None:
        return []
    anyone, words = Binding((variable(kind),), free={variable(kind): kind}), goal.tokens | amount.tokens
    return [
        Claim(goal.symbol, anyone, value, amount.place, words, sign, doubts=goal.doubts)
        for (sign, _), value in zip(amount.bounds, values, strict=True)
    ]


def _cannot(question: Stretch) -> bool:
    """Whether the question itself asks what cannot be, as "what is X for someone who can't…?" does not."""
    if barring(question):
        return True
    return question.says(_CANNOT) and _in_main_clause(question, min(_denial(question)))


def _in_main_clause(question: Stretch, place: int) -> bool:
    turn = question.turn
    before = range((question.wh or question.span.start) + 1, place)
    return not turn.has((index for index in before if turn.at(index - 1).word != "of"), _EMBEDDING)


def _denial(question: Stretch) -> frozenset[int]:
    nots = [index for index in question.span if question.turn.tokens[index].word in ("not", "never")]
    return barring(question) or frozenset(nots[:1])


def _denies_one_thing(question: Stretch, inside: list[Claim]) -> bool:
    """Whether "cannot" reaches all that follows it. What cannot be is not counted: no one scenario shows that."""
    denial = _denial(question)
    later = [claim for claim in inside if claim.place > min(denial) or claim.tokens & denial]
    outcomes = all(claim.symbol.role != "input" for claim in later)
    return bool(later) and all(c.tokens & denial for c in later) and (outcomes or not question.says(_COUNTS))


def _modals(question: Stretch) -> set[int]:
    return {index for index in question.span if question.turn.tokens[index].word in _MODALS}
