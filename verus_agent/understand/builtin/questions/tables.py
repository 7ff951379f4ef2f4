"""Questions that are asked once for each of several values: comparisons, and how one thing changes with another."""

import re
from dataclasses import replace

from verus_agent.logic import Query, Step
from verus_agent.logic.terms import spell_term
from verus_agent.understand.builtin.facts.formulas import tokens_of
from verus_agent.understand.builtin.linking.turn import Doubt
from verus_agent.understand.builtin.questions.question import Draft, Stretch, draft

_COMPARES = r"\b(?:compar\w+|versus|vs|difference)\b"
_VARIES = r"\b(?:changes?|vary|varies|differs?|depends?)(?: \w+)? (?:with|by|on|across|as)\b"
_EACH = r"\b(?:for (?:each|every)|by|per|against)\b"


def variation(question: Stretch) -> Draft | None:
    """How X changes with Y, or X for each Y."""
    turn, span = question.turn, question.span
    cue = re.search(_VARIES, question.words) or re.search(_EACH, question.words)
    if cue is None or question.polar:
        return None
    pivot = next(index for index in span if len(turn.grammar(range(span.start, index + 1))) >= cue.end())
    over = question.goal(lambda each: each.role == "input" and not each.arguments, range(pivot + 1, span.stop), True)
    goal = question.goal(lambda each: each.role != "input", range(span.start, pivot), apart=over)
    if over is None or goal is None or over.evidence < 0.6 or goal.bindings[0].free:
        return None
    found = draft(question.claims(goal, over), [goal, over], task="propagate", term=goal.term)
    return replace(found, steps=[found.steps[0].model_copy(update={"over": over.term})], personal=True)


def comparison(question: Stretch) -> Draft | None:
    """One question for several values of one input: "compare A and B", "what is X for A and for B?"."""
    inputs = [claim for claim in question.claims() if claim.plain and claim.symbol.role == "input"]
    over = next(
        (one.term for one in inputs for other in inputs if one.term == other.term and one.value != other.value), None
    )
    weighs = question.polar and question.says(r"\bthan\b")
    compares = weighs or question.says(_COMPARES)
    if over is None or (question.polar and not compares):
        return None
    goal = question.goal(lambda symbol: symbol.role != "input")
    goal = goal if goal and goal.tokens - tokens_of(inputs) and not goal.bindings[0].free else None
    term = goal.term if goal else _implied_outcome(question, over) if compares else None
    claims = question.claims(goal)
    rows = [claim for claim in claims if claim.term == over and claim.plain]
    if term is None or len(rows) < 2:
        return None
    found = draft([claim for claim in claims if claim not in rows], [goal, *rows], task="propagate")
    if weighs:
        found.used |= set(question.span)
        found.doubts.append(Doubt("I cannot weigh one case against another, but I can show them side by side."))
    values = tuple(dict.fromkeys(claim.value for claim in rows))
    step = Step(query=Query(task="propagate", term=term), over=over, values=values)
    return replace(found, steps=[step], simple=goal is not None)


def _implied_outcome(question: Stretch, over: str) -> str | None:
    last = question.turn.last_goal
    outcome = last if last and last.role == "derived" else question.turn.vocabulary.outcome_of(over)
    return spell_term(outcome.name) if outcome and not outcome.arguments else None
