"""Picks a question's task: the classifier ranks them, plain cue words add to that, and the vocabulary has the last say."""

from collections.abc import Iterator
from typing import get_args

from verus_agent.logic import Task
from verus_agent.models.classifier import classify
from verus_agent.understand.builtin import english, open_questions
from verus_agent.understand.builtin.amounts import example_count
from verus_agent.understand.builtin.extremes import extreme, find_extreme
from verus_agent.understand.builtin.question import Draft, Stretch
from verus_agent.understand.builtin.yes_no import POSSIBLE, yes_no

SURE_OF_TASK = 0.6
"""Examples, reasons and relevance can be read into any words, so they need a cue or this much from the classifier."""

WHY = r"\b(?:why|how come|explain|reasons?|justify)\b"
REMEDY = (
    r"\b(?:what|how)\b.*\b(?:(?:have|has|need|needs) to (?:change|do|be different)|(?:should|must|can|could) "
    r"(?:\w+ )?(?:change|do)|would it take)\b|^(?:\w+ )?how (?:can|could|do) (?:i|we) (?:get|become|qualify|make|be|avoid)\b"
)
_PROCEDURE = r"\b(?:how|where) (?:(?:do|can|could|should) (?:i|we)|to)\b"
_CUES: dict[Task, str] = {
    "explain": WHY,
    "relevance": r"\b(?:(?:you|u) (?:still )?(?:need|want|require)|information|info|details|matters?|depends? on|relevant"
    r"|affects?|influences?|determines|decides|factors|inputs|missing|tell you|goes into|calculated|computed|determined|worked out|based on|a difference)\b",
    "expand": r"\b(?:examples?|scenarios|combinations|situations|sample|(?:show|give) me (?:some|a few|a couple))\b",
    "range": f"{open_questions.RANGE}|{open_questions.MODAL}",
    "satisfy": POSSIBLE,
    "entail": r"\b(?:must it|necessarily|always|follow|every|everyone|guaranteed?|is it true|imply|mean that)\b",
}


def read_question(question: Stretch) -> Draft | None:
    """The best reading of a question that the vocabulary bears out."""
    return next(filter(None, _readings(question)), None)


def _readings(question: Stretch) -> Iterator[Draft | None]:
    if question.says(REMEDY):
        yield open_questions.remedy(question)
    if question.says(_PROCEDURE) or (question.says(r"\bhow (?:much|many)\b") and _asks_for_change(question)):
        return
    if question.says(WHY):
        yield open_questions.reasons(question)
        return
    if find_extreme(question.turn, question.span):
        # Any other task would drop the superlative, and answer another question.
        yield None if question.polar else extreme(question)
        return
    yield open_questions.variation(question)
    yield open_questions.comparison(question)
    for task, score in _ranked(question):
        if task == "relevance":
            yield open_questions.relevance(question) if score >= SURE_OF_TASK else None
        elif task == "expand":
            yield open_questions.examples(question) if score >= SURE_OF_TASK else None
        elif task == "explain":
            yield open_questions.reasons(question) if score >= SURE_OF_TASK and not question.polar else None
        elif question.polar:
            yield yes_no(question, task)
        else:
            kind: Task = "range" if task == "range" else "propagate"
            yield extreme(question) if not question.says(open_questions.RANGE) else None
            yield open_questions.count_question(question, kind)
            yield open_questions.value(question, kind)
            yield yes_no(question, task) if question.wh is None or question.says(r"\b(?:what|how) about\b") else None


def _asks_for_change(question: Stretch) -> bool:
    """Whether "how much" asks for a difference, which no symbol holds."""
    turn = question.turn
    verbs = (index for index in question.span if turn.at(index - 1).word in ("to", "i", "we"))
    return turn.has(verbs, english.CHANGING - {"extra"} | {"save"})


def _ranked(question: Stretch) -> list[tuple[Task, float]]:
    likely = dict(classify(question.turn.quote(question.span)))
    scores = {task: likely.get(task, 0.0) for task in get_args(Task)}
    for task, cue in _CUES.items():
        scores[task] += question.says(cue) * (0.9 if task == "range" else 1.0)
    for task in ("relevance", "expand", "explain"):
        scores[task] *= 1 if question.says(_CUES[task]) or question.wh is None else SURE_OF_TASK
    scores["expand"] += example_count(question.turn, question.span) is not None
    if not question.says(_CUES["range"]):
        scores["range"] /= 2
    return sorted(scores.items(), key=lambda pair: -pair[1])
