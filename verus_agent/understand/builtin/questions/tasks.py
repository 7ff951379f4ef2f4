"""Picks a question's task. The classifier ranks the tasks and cue words add to that; the best that fits the KB wins."""

from collections.abc import Iterator
from typing import get_args

from verus_agent.logic import Task
from verus_agent.models.classifier import classify
from verus_agent.understand.builtin.facts.amounts import example_count
from verus_agent.understand.builtin.linking import english
from verus_agent.understand.builtin.questions.extremes import extreme
from verus_agent.understand.builtin.questions.influence import BEARS, DECIDED, conditions, factor, relevance, rules_for
from verus_agent.understand.builtin.questions.insight import consequences, examples, reasons, remedy
from verus_agent.understand.builtin.questions.members import barring, members, ruled_out
from verus_agent.understand.builtin.questions.question import Draft, Stretch
from verus_agent.understand.builtin.questions.superlatives import both_ends, find_extreme
from verus_agent.understand.builtin.questions.tables import comparison, variation
from verus_agent.understand.builtin.questions.values import MODAL, RANGE, value
from verus_agent.understand.builtin.questions.yes_no import POSSIBLE, yes_no

SURE_OF_TASK = 0.6
"""Examples and relevance can be read into any words, so they need a cue or this much from the classifier."""

WHY = r"\b(?:why|how come|explain|(?<!what )(?<!which )reasons?|justify|is the problem)\b"
REMEDY = (
    r"\b(?:what|how)\b.*\b(?:(?:have|has|need|needs) to (?:change|do|be different)|would it take"
    r"|(?:should|must|can|could) (?:\w+ )?(?:change|do))\b"
    r"|^(?:\w+ )?how (?:can|could|do) (?:i|we) (?:get|become|qualify|make|be|avoid)\b"
)
_LEAST_TO_DO = r"\bdo (?:it|that|this) (?:for|in)\b"
_FOLLOWS = (
    r"\bwhat (?:else |all )?(?:follows|(?:can|do) (?:you|we|i|be) (?:conclude|deduce|infer|derive)d?|can be inferred"
    r"|can you (?:say|work out)|does (?:all )?(?:that|this|it) (?:all )?(?:mean|imply|tell))\b"
    r"|\b(?:the|any|all) (?:consequences|implications|conclusions)\b|\beverything (?:that follows|you can)\b"
)
_PROCEDURE = r"\b(?:how (?:do|can|could|should) (?:i|we)|where do (?:i|we)|how to|where to)\b"
_CUES: dict[Task, str] = {
    "relevance": r"\b(?:you (?:still )?(?:need|want|require|have to know)|information|info|details|matters?"
    r"|depends? on|relevant|affects?|influences?|determine[sd]|decides|factors|inputs|missing|tell you|goes into"
    r"|calculated|computed|worked out|based on|a difference|bearing on|to (?:find out|know|tell) (?:whether|if))\b",
    "expand": r"\b(?:examples?|scenarios|combinations|situations|sample|look like"
    r"|(?:show|give) me (?:some|a few|a couple))\b",
    "range": f"{RANGE}|{MODAL}",
    "satisfy": POSSIBLE,
    "entail": r"\b(?:must it|necessarily|always|follow|every|everyone|guaranteed?|is it true|imply|mean that)\b",
}


def read_question(question: Stretch) -> Draft | None:
    """The best reading of a question that the vocabulary bears out."""
    return next(filter(None, _readings(question)), None)


def _readings(question: Stretch) -> Iterator[Draft | None]:
    if question.says(REMEDY) and not question.says(_LEAST_TO_DO):
        yield remedy(question)
        if question.turn.named.isdisjoint(question.span):
            return
    if question.says(DECIDED):
        yield rules_for(question)
    if question.says(_FOLLOWS):
        yield consequences(question)
    if question.polar and question.says(BEARS) and not question.says(r"\b(?:(?<!change )anything|else)\b"):
        # Any other reading would take the thing asked about for a fact.
        yield factor(question)
        return
    if question.says(_PROCEDURE) or _asks_for_a_difference(question):
        return
    if question.says(WHY):
        yield reasons(question)
    elif barring(question):
        # Any other reading would give what is possible instead.
        yield None if find_extreme(question.turn, question.span) else members(question, "range") or ruled_out(question)
    elif ends := both_ends(question.turn, question.span):
        if found := value(question, "range"):
            found.used |= ends
        yield found
    elif find_extreme(question.turn, question.span):
        # Any other task would drop the superlative, and so answer another question.
        yield None if question.polar and not question.says(r"\bis there an? ") else extreme(question)
    else:
        yield variation(question)
        yield comparison(question)
        for task, score in _ranked(question):
            yield from _as_task(question, task, score)
        yield conditions(question)


def _as_task(question: Stretch, task: Task, score: float) -> Iterator[Draft | None]:
    if task in ("relevance", "expand"):
        if score >= SURE_OF_TASK:
            yield relevance(question) if task == "relevance" else examples(question)
    elif question.polar:
        yield yes_no(question, task)
    else:
        kind: Task = "range" if task == "range" else "propagate"
        yield None if question.says(RANGE) else extreme(question)
        yield members(question, kind)
        yield ruled_out(question)
        yield value(question, kind)
        yield yes_no(question, task) if question.wh is None else None


def _asks_for_a_difference(question: Stretch) -> bool:
    """Whether "how much" asks for a change, which no symbol holds."""
    turn = question.turn
    verbs = (index for index in question.span if turn.at(index - 1).word in ("to", "i", "we"))
    return question.says(r"\bhow (?:much|many)\b") and turn.has(verbs, english.CHANGING - {"extra"} | {"save"})


def _ranked(question: Stretch) -> list[tuple[Task, float]]:
    likely = dict(classify(question.turn.quote(question.span)))
    scores = {task: likely.get(task, 0.0) for task in get_args(Task)}
    for task, cue in _CUES.items():
        if question.says(cue):
            # "Can" is also found in questions of the other kinds.
            scores[task] += 0.9 if task == "range" else 1.0
        elif task in ("range", "relevance") or (task == "expand" and question.wh is not None):
            scores[task] /= 2
    scores["expand"] += example_count(question.turn, question.span) is not None
    return sorted(scores.items(), key=lambda pair: -pair[1])
