"""A turn in, a Plan out: the best reading if nothing speaks against it, and otherwise a question with readings."""

import re
from typing import NamedTuple, get_args

from verus_agent.logic import Conversation, KnowledgeBase, Plan, Situation, Task, Value
from verus_agent.models.classifier import classify
from verus_agent.understand.builtin import dialogue
from verus_agent.understand.builtin.linking.english import Mark
from verus_agent.understand.builtin.linking.lexicon import lexicon_of
from verus_agent.understand.builtin.linking.turn import Turn
from verus_agent.understand.builtin.newcomers import newcomers
from verus_agent.understand.builtin.planning import Planner
from verus_agent.understand.builtin.questions.sequels import more_examples
from verus_agent.understand.builtin.side_by_side import side_by_side

MAX_CHARACTERS = 1500
MAX_NUMBERS = 20
MAX_QUESTIONS = 8
MAX_READINGS = 3
SURE_OF_LABEL = 0.6
SURE_OF_QUESTION = 0.9

_CONFIRMING = re.compile(
    r"\b(?:am I right(?: in thinking)?|is it (?:always true|the case|correct)) that\b", re.IGNORECASE
)
_CONDITIONAL = re.compile(r"(is it true that) ((?:if|whenever) [^,.?]+), (?:then )?", re.IGNORECASE)
_LIMIT_FIRST = re.compile(r"\b(at (?:most|least)),? (how [^?.]+)", re.IGNORECASE)
_COMES_TO = re.compile(
    r"\bwhat (?:does|will|would) ((?:that|it|this|the(?: \w+){1,2}?))(?: all)? (?:come to|set (?:me|us) back)\b",
    re.IGNORECASE,
)
_TOO_MUCH = (
    f"Without a language model I can read {MAX_CHARACTERS:,} characters, {MAX_NUMBERS} numbers and {MAX_QUESTIONS} "
    "questions at a time. Please split it up."
)


class Reading(NamedTuple):
    plan: Plan
    confident: bool
    """Every content word is accounted for and the structure is simple, so a language model would do no better."""


def read(turn: str, kb: KnowledgeBase, conversation: Conversation) -> Reading:
    """Read one turn with no generative model."""
    if len(turn) > MAX_CHARACTERS:
        return Reading(Plan(intent="unclear", message=_TOO_MUCH), False)
    turn = _CONDITIONAL.sub(r"\2, \1 ", _CONFIRMING.sub("is it true that", turn))
    turn = _COMES_TO.sub(r"how much is \1", _LIMIT_FIRST.sub(r"\2 \1", turn))
    parsed = Turn(turn, lexicon_of(kb, conversation.elements), conversation)
    questions = sum(clause.mood == "ask" for clause in parsed.clauses)
    if sum(token.number for token in parsed.tokens) > MAX_NUMBERS or questions > MAX_QUESTIONS:
        return Reading(Plan(intent="unclear", message=_TOO_MUCH), False)
    if step := more_examples(parsed):
        return Reading(Plan(steps=(step,), follow_up=True), False)
    if aside := _aside(parsed):
        return aside
    if added := newcomers(parsed):
        elements = conversation.elements | {kind: conversation.elements.get(kind, ()) + added[kind] for kind in added}
        parsed = Turn(turn, lexicon_of(kb, elements), conversation)
    elif table := side_by_side(parsed):
        return Reading(table, False)
    if _unmarked_question(parsed):
        parsed = Turn(turn, parsed.lexicon, conversation, asks=True)
    planner = Planner(parsed)
    plan = planner.plan().model_copy(update={"elements": added})
    asks = plan.intent in ("ask", "again")
    if any(doubt.weight == "always" or (doubt.weight == "extra" and not asks) for doubt in planner.doubts):
        return Reading(_ask_back(parsed, plan, planner), False)
    if plan.intent == "tell" and not (plan.stated or plan.retracted):
        return Reading(_nothing_read(parsed, plan), False)
    if planner.doubts:
        return Reading(plan.model_copy(update={"if_open": _ask_back(parsed, plan, planner)}), False)
    return Reading(plan, planner.simple and not added and plan.intent != "off_topic")


def _aside(turn: Turn) -> Reading | None:
    """A turn that is not about the case: a greeting, a request for help, a fresh start."""
    words = " ".join(token.word for token in turn.tokens if token.mark not in (Mark.STOP, Mark.COMMA))
    if not words:
        return Reading(Plan(intent="unclear", message="I found no words in that."), False)
    bare = not turn.named and not any(token.number for token in turn.tokens)
    if (
        dialogue.resets(turn, range(len(turn.tokens)))
        and not any(token.number for token in turn.tokens)
        and len(turn.named) < 2
    ):
        return Reading(Plan(intent="reset"), bare)
    pleasantry = all(token.mark in (Mark.FILLER, Mark.STOP, Mark.COMMA) for token in turn.tokens)
    if dialogue.short_reply(turn):
        return None
    if dialogue.SOCIAL.search(words) or pleasantry:
        return Reading(Plan(intent="social", message=dialogue.courtesy(words)), bare)
    label, probability = classify(turn.text)[0]
    if bare and label == "social" and probability > SURE_OF_LABEL and not turn.awaited:
        return Reading(Plan(intent="social"), False)
    return None


def _unmarked_question(turn: Turn) -> bool:
    """Whether a turn with no sign of a question still asks one, as "cheapest option please" does."""
    if any(clause.mood != "state" for clause in turn.clauses[-1:]) or any(c.mood == "ask" for c in turn.clauses):
        return False
    last = turn.segment(max(i for i in turn.clauses[-1].span if turn.tokens[i].mark is not Mark.STOP))
    outcome = any(
        m.first in last and m.concept.symbol and m.concept.symbol.role != "input" and m.fit > 0.7 for m in turn.mentions
    )
    likely = dict(classify(turn.quote(turn.clauses[-1].span)))
    verbless = not any(turn.tokens[index].mark is Mark.AUX for index in last)
    asking = sum(likely.get(task, 0.0) for task in get_args(Task))
    asking += verbless and turn.has(last, {"please"})
    return outcome and asking > (1 - SURE_OF_LABEL if verbless else SURE_OF_QUESTION)


def _ask_back(turn: Turn, best: Plan, first: Planner) -> Plan:
    """The first doubt as a question, with the readings that the person could mean."""
    readings: list[Plan] = []
    plan, open_doubts, vetoes = best, first.doubts, turn.vetoes
    for _ in range(MAX_READINGS):
        says_something = plan.steps or plan.stated or plan.supposed
        if says_something and plan not in readings and not any(doubt.unreadable for doubt in open_doubts):
            readings.append(plan)
        veto = next((doubt.veto for doubt in open_doubts if doubt.veto), None)
        if veto is None:
            break
        vetoes |= {veto}
        planner = Planner(Turn(turn.text, turn.lexicon, turn.conversation, turn.asks, vetoes))
        plan, open_doubts = planner.plan().model_copy(update={"elements": best.elements}), planner.doubts
    doubt = min(first.doubts, key=lambda each: (not each.unreadable, each.weight))
    readings[:0] = [_with_fact(best, *guess) for guess in doubt.guesses]
    asked = {"intent": "unclear", "message": doubt.message, "readings": tuple(readings), "unused": first.lost}
    return first.certain.model_copy(update=asked | {"elements": best.elements if first.certain.stated else {}})


def _with_fact(plan: Plan, term: str, value: Value, words: str) -> Plan:
    part = "supposed" if plan.intent == "again" else "stated"
    situation = getattr(plan, part) + Situation(facts={term: value})
    unused = tuple(each for each in plan.unused if words not in each)
    return plan.model_copy(update={part: situation, "evidence": plan.evidence | {term: words}, "unused": unused})


def _nothing_read(turn: Turn, plan: Plan) -> Plan:
    if any(token.mark is Mark.UNSURE for token in turn.tokens):
        return Plan(
            intent="unclear", message="Then I cannot settle that. You can tell me other facts, or ask something else."
        )
    if turn.awaited:
        label = turn.vocabulary.label(turn.awaited)
        return Plan(intent="unclear", message=f"I could not read that as an answer about {label}.", unused=plan.unused)
    if any(clause.mood != "state" for clause in turn.clauses):
        return Plan(intent="unclear", message="I could not tell what that is about. Could you name it?")
    if classify(turn.text)[0][0] == "off_topic":
        return Plan(intent="off_topic")
    return plan
