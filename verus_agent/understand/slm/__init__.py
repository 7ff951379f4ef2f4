"""The small-model reader (the paper's V-SLM): the classifier picks the task, and the model extracts facts and goal.

Its lines are only proposals. One that the turn's words do not bear out makes the turn `unclear`.
"""

from typing import get_args

from verus_agent.logic import Conversation, Job, KnowledgeBase, Plan, Query, Situation, Step, Task
from verus_agent.models import Message, SmallModel
from verus_agent.models.classifier import classify
from verus_agent.resources import prompt
from verus_agent.understand import builtin
from verus_agent.understand.builtin import english
from verus_agent.understand.builtin.english import Mark
from verus_agent.understand.builtin.lexicon import lexicon_of
from verus_agent.understand.builtin.turn import Turn
from verus_agent.understand.slm.evidence import Claim, Evidence, UnsupportedError
from verus_agent.understand.slm.grammar import Grammar, Line
from verus_agent.understand.vocabulary import describe, relevant_symbols

MAX_SYMBOLS = 60
MIN_TASK_PROBABILITY = 0.5
DEFAULT_EXAMPLES = 3

_TASKS: dict[str, Task] = {task: task for task in get_args(Task)}
_BEYOND_FACTS = (Mark.OR, Mark.HARD, Mark.ONLY, Mark.CLOSED, Mark.UNSURE)
_TOO_COMPLEX = "That is more than I can read without a large language model. Could you ask one plain thing at a time?"


def read(text: str, kb: KnowledgeBase, conversation: Conversation, slm: SmallModel, job: Job) -> Plan:
    label, probability = classify(text)[0]
    task = _TASKS.get(label)
    turn = Turn(text, lexicon_of(kb, {}), conversation, asks=task is not None)
    nothing_named = not (turn.mentions or any(token.number for token in turn.tokens))
    retracts = any(clause.mood == "retract" for clause in turn.clauses)
    if nothing_named or retracts or label in ("social", "off_topic", "change"):
        # "Why?", "yes" and "start over" hold nothing to extract.
        return builtin.read(text, kb, conversation).plan
    try:
        if label == "nested" or probability < MIN_TASK_PROBABILITY or _needs_a_formula(turn):
            raise UnsupportedError(_TOO_COMPLEX)
        symbols = relevant_symbols(kb, text, MAX_SYMBOLS)
        grammar = Grammar(kb, symbols, text, task)
        messages = [Message("system", prompt("read_turn_small") + describe(kb, symbols, text)), Message("user", text)]
        reply = slm.generate(messages, grammar.gbnf(), job)
        if reply.cut_off:
            raise UnsupportedError(_TOO_COMPLEX)
        return _plan(Evidence(turn, kb, grammar), label, *grammar.parse(reply.text))
    except UnsupportedError as error:
        return Plan(intent="unclear", message=str(error), reader="slm")


def _needs_a_formula(turn: Turn) -> bool:
    several = len({clause.sentence for clause in turn.clauses if clause.mood == "ask"}) > 1
    return several or any(token.mark in _BEYOND_FACTS or token.word in english.EVERY for token in turn.tokens)


def _plan(evidence: Evidence, label: str, facts: list[Line], goal: Line | None) -> Plan:
    turn = evidence.turn
    question = [index for clause in turn.clauses if clause.mood == "ask" for index in clause.span]
    query = _query(evidence, _TASKS[label], goal, question) if label in _TASKS else None
    # Small models tend to state what they are asked.
    stated = [line for line in facts if goal is None or line.term != goal.term]
    claims = [(line.term, evidence.claim(line, range(len(turn.tokens)))) for line in stated]
    if len(dict(claims)) < len(claims) or not (claims or query):
        raise UnsupportedError(_TOO_COMPLEX)
    evidence.nothing_left()

    general = turn.has(question, english.ANY - {"any"})
    told = [(term, claim) for term, claim in claims if claim.mood != "suppose" and label != "again" and not general]
    imagined = _situation([pair for pair in claims if pair not in told])
    if query and general:
        query = query.model_copy(update={"facts": imagined.facts, "assume": imagined.conditions})
    return Plan(
        intent="ask" if query else "again" if label == "again" else "tell",
        stated=_situation(told),
        supposed=Situation() if query and general else imagined,
        evidence={claim.formula if claim.value is None else term: claim.quote for term, claim in claims},
        steps=(Step(query=query, general=general),) if query else (),
        reader="slm",
    )


def _query(evidence: Evidence, task: Task, goal: Line | None, question: list[int]) -> Query:
    tokens = [evidence.turn.tokens[index] for index in question]
    if task == "expand":
        return Query(task=task, count=evidence.count() or DEFAULT_EXAMPLES)
    if goal is None or not question:
        raise UnsupportedError("I am not sure what you are asking about.")
    if goal.choice:
        return Query(task=task, formula=evidence.claim(goal, question).formula)
    if goal.direction and {"min", "max"} & {token.superlative for token in tokens} != {goal.direction}:
        raise UnsupportedError("I am not sure whether you want the least or the greatest. Which is it?")
    report = evidence.asked(goal.report, question) if goal.report and goal.report != goal.term else None
    if goal.direction and not report and any(token.word in ("which", "who") for token in tokens):
        raise UnsupportedError(_TOO_COMPLEX)
    return Query(task=task, term=evidence.asked(goal.term, question), direction=goal.direction, report=report)


def _situation(claims: list[tuple[str, Claim]]) -> Situation:
    return Situation(
        facts={term: claim.value for term, claim in claims if claim.value is not None},
        conditions=tuple(claim.formula for _, claim in claims if claim.value is None),
    )
