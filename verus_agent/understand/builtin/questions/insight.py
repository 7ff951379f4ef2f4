"""Questions about the rules at work: for examples, consequences, reasons and what would have to change."""

from dataclasses import replace
from itertools import takewhile

from verus_agent.logic.query import MAX_SCENARIOS
from verus_agent.understand.builtin.facts.amounts import example_count
from verus_agent.understand.builtin.facts.claims import Claim
from verus_agent.understand.builtin.facts.formulas import conjunction, quantified
from verus_agent.understand.builtin.facts.polarity import denied
from verus_agent.understand.builtin.linking import english
from verus_agent.understand.builtin.linking.tokens import stems
from verus_agent.understand.builtin.linking.turn import Doubt
from verus_agent.understand.builtin.questions.goals import has_value
from verus_agent.understand.builtin.questions.question import Draft, Stretch, draft
from verus_agent.understand.builtin.questions.yes_no import split, statement

DEFAULT_EXAMPLES = 3

_CONCLUDING = stems(english.words("conclude conclusion deduce infer derive consequence implication"))
_ONE_EXAMPLE = r"\b(?:an?|one) (?:\w+ )?(?:example|scenario|situation|case)\b"
_NARROWED = (
    r"\b(?:that|who|where|which) (?:would|will|are|is|get|gets)\b(?!.*\b(?:work|valid|possible|rules|fit|follow))"
)


def examples(question: Stretch) -> Draft | None:
    turn = question.turn
    place = example_count(turn, question.span)
    quantity = None if place is None else turn.tokens[place].quantity
    unsaid = 1 if question.says(_ONE_EXAMPLE) else 2 if question.says("couple") else DEFAULT_EXAMPLES
    count = max(1, min(int(quantity.value) if quantity else unsaid, MAX_SCENARIOS))
    claims = (claim for claim in question.claims() if not claim.binding.free)
    premises = [claim for claim in claims if not (claim.doubts and claim.tokens <= turn.guessed)]
    found = draft(premises, [], task="expand", count=count)
    if not premises and question.says(_NARROWED):
        found.doubts.append(Doubt("I could not tell what kind of examples you want."))
    if place is not None:
        # What the examples are called does not matter.
        found.used |= set(takewhile(lambda at: not turn.tokens[at].mark, range(place, question.span.stop)))
    return replace(found, evidence=1.0 if premises or quantity else 0.5)


def consequences(question: Stretch) -> Draft | None:
    """All that the rules and the facts fix."""
    claims = question.claims()
    goal = question.goal(lambda each: each.role == "derived")
    if any(claim.symbol.role != "input" for claim in claims) or (goal and goal.tokens & question.turn.named):
        return None
    found = draft(claims, [], task="propagate")
    found.used |= {index for index in question.span if question.turn.tokens[index].stem in _CONCLUDING}
    return replace(found, simple=False)


def reasons(question: Stretch) -> Draft | None:
    """Why a statement holds, or why a term has its value."""
    claims = question.claims()
    if all(claim.symbol.role == "input" for claim in claims):
        goal = question.goal((lambda symbol: symbol.role == "derived") if claims else has_value)
        if goal and goal.tokens and not goal.bindings[0].free and (goal.evidence > 0.7 or not claims):
            found = draft(question.claims(goal), [goal], task="explain", term=goal.term)
            # "So high" only voices surprise.
            found.used |= {index for index in question.span if question.turn.tokens[index].word in english.DEGREES}
            return found
    if not claims:
        return None
    if question.says(r"\bcan (?:i |we )?not\b") and (allowed := question.permission(claims)):
        wished = [_undenied(question, claim) for claim in claims]
        return replace(draft(wished, [], task="explain", formula=f"~{allowed[0].term}"), simple=False)
    premises, conclusion = split(question, claims)
    formula = quantified("!", conclusion, conjunction(conclusion))
    return replace(draft(premises, conclusion, task="explain", formula=formula), simple=not premises)


def remedy(question: Stretch) -> Draft | None:
    """What would have to change for a statement to hold."""
    claims = [claim for claim in statement(question) if not claim.binding.free]
    return replace(draft([], claims, task="explain", want=conjunction(claims)), simple=False) if claims else None


def _undenied(question: Stretch, claim: Claim) -> Claim:
    return denied(question.turn, claim) if question.turn.has(claim.tokens, {"not"}) else claim
