"""Questions that are asked once for each of several values: comparisons, and how one thing changes with another."""

import re
from dataclasses import replace

from verus_agent.logic import Query, Step
from verus_agent.logic.terms import spell_term
from verus_agent.understand.builtin.facts.claims import Claim
from verus_agent.understand.builtin.facts.formulas import tokens_of
from verus_agent.understand.builtin.linking import english
from verus_agent.understand.builtin.linking.english import Mark
from verus_agent.understand.builtin.linking.turn import Doubt
from verus_agent.understand.builtin.questions.goals import measures_otherwise
from verus_agent.understand.builtin.questions.question import Draft, Stretch, draft
from verus_agent.understand.builtin.questions.superlatives import direction_for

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
    later = range(pivot + 1, span.stop)
    over = question.goal(lambda each: each.role == "input", later, True)
    if over is None and cue.re.pattern == _VARIES:
        over = question.goal(lambda each: each.role == "derived" and not each.arguments, later, True)
    goal = question.goal(lambda each: each.role != "input", range(span.start, pivot), apart=over)
    if over is None or goal is None or over.evidence < 0.6 or goal.bindings[0].free or over.bindings[0].free:
        return None
    found = draft(question.claims(goal, over), [goal, over], task="propagate", term=goal.term)
    # The facts of a case would fix an outcome, and leave nothing to vary.
    free = over.symbol.role == "derived"
    step = found.steps[0].model_copy(update={"over": over.term})
    return replace(found, steps=[step], general=free, personal=not free, simple=not (free or over.symbol.arguments))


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
    values = tuple(dict.fromkeys(claim.value for claim in rows))
    step = Step(query=Query(task="propagate", term=term), over=over, values=values)
    if weighs and (sense := _sense(question, term, rows)):
        step = step.model_copy(update={"weighs": sense[0]})
        found.used |= sense[1]
    elif weighs:
        found.used |= set(question.span)
        found.doubts.append(Doubt("I cannot weigh one case against another, but I can show them side by side."))
    return replace(found, steps=[step], simple=goal is not None and not weighs, personal=weighs)


def _sense(question: Stretch, term: str, rows: list[Claim]) -> tuple[str, set[int]] | None:
    """Whether "A … than B" asks if A has more (`max`) or less, and the words that say so."""
    turn, symbol = question.turn, question.turn.vocabulary.kb.symbol_of(term)
    than = next(index for index in question.span if turn.tokens[index].word.endswith("than"))
    if symbol is None or not turn.vocabulary.numeric(symbol) or [row.place > than for row in rows] != [False, True]:
        return None
    places = [index for index in range(question.span.start, than) if turn.tokens[index].comparative]
    if not places:
        mark = turn.tokens[than].mark
        return ("max" if mark is Mark.ABOVE else "min", {than}) if mark in (Mark.ABOVE, Mark.BELOW) else None
    place, direction = places[0], turn.tokens[places[0]].comparative or ""
    words = {place, place + 1} if turn.at(place + 1).word in english.DEGREES else {place}
    if english.DEGREES.get(turn.at(place + 1).word) == "min":
        direction = "min" if direction == "max" else "max"
    if len(places) > 1 or any(measures_otherwise(turn, index, symbol, True) for index in words):
        return None
    end = direction_for(turn, place, direction, symbol)
    return (end, words | {than}) if end else None


def _implied_outcome(question: Stretch, over: str) -> str | None:
    last = question.turn.last_goal
    outcome = last if last and last.role == "derived" else question.turn.vocabulary.outcome_of(over)
    return spell_term(outcome.name) if outcome and not outcome.arguments else None
