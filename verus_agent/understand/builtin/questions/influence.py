"""Questions about what bears on an outcome: what is still needed, whether one thing matters, and by which rules."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from verus_agent.logic import Query, Step, Symbol
from verus_agent.understand.builtin.facts.arguments import Binding
from verus_agent.understand.builtin.facts.choosing import WHOLE
from verus_agent.understand.builtin.facts.claims import Claim
from verus_agent.understand.builtin.linking import english
from verus_agent.understand.builtin.linking.english import Mark
from verus_agent.understand.builtin.linking.links import SURE
from verus_agent.understand.builtin.linking.turn import Doubt
from verus_agent.understand.builtin.questions.goals import Goal, has_value
from verus_agent.understand.builtin.questions.question import ABOUT_WHOM, Draft, Stretch, draft

BEARS = (
    r"\b(?:(?<!no )matters?|depends? on|dependent on|relevant|important|affect(?:s|ed)?|influence[sd]?|impacts?"
    r"|(?:a|any) (?:difference|effect|factor)|bearing on|plays? (?:a|any) (?:role|part)|taken into account)\b"
    r"|^(?:does|do) (?!i |we ).*\bchange (?:the|my|whether|with|anything)\b"
)
DECIDED = (
    r"\bhow (?:is|are|does)\b.*\b(?:calculated|computed|determined|decided|defined|derived|set|worked out)$"
    r"|\bhow do (?:you|i|we) (?:calculate|compute|determine|decide|define|work out)\b"
    r"|\b(?:what (?:is|are)|show me|tell me) the (?:formula|rules?|conditions|criteria|requirements) (?:for|of|on)\b"
)
_CUE_WORDS = english.words(
    "impact impacts effect role part account dependent formula conditions criteria requirements define defined derived"
)


def relevance(question: Stretch) -> Draft | None:
    """What is still needed to settle a goal."""
    if question.polar and (found := factor(question)):
        return found
    goal = question.goal(_derived) or question.goal(lambda symbol: True)
    if goal is None:
        term, formula = _last_goal(question)
        found = draft(question.claims(), [], task="relevance", term=term, formula=formula)
        return replace(found, evidence=0.5, simple=False)
    return replace(_about(goal, premises=question.claims(goal)), simple=not question.polar)


def factor(question: Stretch) -> Draft | None:
    """Whether an input matters for an outcome, for each input named. The words for it state no fact."""
    turn, span = question.turn, question.span
    goal = question.goal(_derived)
    goal = goal if goal and goal.tokens & turn.named else None
    joints = [index for index in span if turn.tokens[index].mark in (Mark.AND, Mark.OR) and index not in turn.named]
    parts = [Stretch(turn, range(*ends)) for ends in pairwise(sorted({span.start, *joints, span.stop}))]
    inputs = [named for part in parts if (named := _input_named(part, goal))] or _supposed(question)
    if not inputs:
        return None
    found = _about(goal, [part for _, part in inputs])
    term, formula = (_name(goal), None) if goal else _last_goal(question)
    if not (term or formula):
        found.doubts.append(Doubt("For which outcome do you want to know whether that matters?", unreadable=True))
    query = Query(task="relevance", term=term, formula=formula)
    steps = [Step(query=query, factor=name) for name in dict.fromkeys(name for name, _ in inputs)]
    opening = turn.clause_of(span.start).opening
    negative = {opening + 1} if turn.at(opening + 1).word == "not" else set()
    return replace(found, steps=steps, used=found.used | _cues(question) | negative, simple=False, personal=True)


def _input_named(part: Stretch, goal: Goal | None) -> tuple[str, Goal | Claim] | None:
    """The one input that some words name: by its own name, by a value, or by the type that it picks from."""
    named = part.goal(lambda symbol: symbol.role == "input", varying=True, apart=goal)
    if named and named.tokens and named.evidence >= SURE and not part.claims(goal, named):
        return _name(named), named
    if claims := part.claims(goal):
        [claim, *more] = claims
        return (
            None
            if more or claim.symbol.role != "input"
            else (claim.symbol.name if claim.binding.free else claim.term, claim)
        )
    for link in part.turn.links:
        free = link.first in part.span and link.fit >= WHOLE and not (goal and link.tokens & goal.tokens)
        if (
            free
            and not link.concept.element
            and len(sets := part.turn.vocabulary.sets_of(link.concept.type or "")) == 1
        ):
            return sets[0].name, Goal(sets[0], (Binding(),), link.tokens, link.fit)
    return None


def _supposed(question: Stretch) -> list[tuple[str, Goal | Claim]]:
    """The X of "does it matter if X?"."""
    turn = question.turn
    after = [each.span for each in turn.clauses if each.span.start == question.span.stop and each.mood == "suppose"]
    claims = Stretch(turn, after[0]).claims() if after else []
    plain = len(claims) == 1 and claims[0].plain and claims[0].symbol.role == "input"
    return [(claims[0].term, claims[0])] if plain and isinstance(claims[0].value, bool) else []


def _about(goal: Goal | None, parts: Sequence[Goal | Claim] = (), premises: Sequence[Claim] = ()) -> Draft:
    found = draft(premises, [goal, *parts], task="relevance", term=_name(goal) if goal else None)
    if goal and goal.bindings[0].free and (has_value(goal.symbol) or len(goal.symbol.arguments) > 1):
        found.doubts.append(ABOUT_WHOM)
    return found


def rules_for(question: Stretch) -> Draft | None:
    """The rules that decide an outcome."""
    goal = question.goal(_derived)
    if goal is None:
        return None
    found = draft(question.claims(goal), [goal], task="relevance", term=_name(goal))
    step = found.steps[0].model_copy(update={"quotes_rules": True})
    return replace(found, steps=[step], used=found.used | _cues(question), simple=False)


def conditions(question: Stretch) -> Draft | None:
    """The rules for a predicate, where "what is X?" or "when is it not X?" names nothing else."""
    claims = question.claims()
    if len(claims) != 1 or not question.says(r"^(?:what|when) (?:is|are|am)\b"):
        return None
    [claim] = claims
    rest = [index for index in question.span if question.turn.tokens[index].lexical and index not in claim.tokens]
    if rest or not _derived(claim.symbol) or claim.symbol.result != "Bool" or claim.symbol.arguments:
        return None
    step = Step(query=Query(task="relevance", term=claim.term), quotes_rules=True, general=True)
    return replace(draft([], claims, task="relevance"), steps=[step], simple=False, general=True)


def _derived(symbol: Symbol) -> bool:
    return symbol.role == "derived"


def _name(goal: Goal) -> str:
    return goal.symbol.name if goal.bindings[0].free else goal.term


def _last_goal(question: Stretch) -> tuple[str | None, str | None]:
    earlier = [step.query for step in question.turn.conversation.question if step.query.term or step.query.formula]
    return (earlier[-1].term, earlier[-1].formula) if earlier else (None, None)


def _cues(question: Stretch) -> set[int]:
    return {index for index in question.span if question.turn.tokens[index].word in _CUE_WORDS}
