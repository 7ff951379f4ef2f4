"""The small-model reader (the paper's V-SLM): the classifier picks the task, and the model extracts facts and goal.

Its lines are only proposals. One that the turn's words do not bear out makes the turn `unclear`.
"""

from typing import get_args

from verus_agent.logic import Conversation, Job, KnowledgeBase, Plan, Query, Situation, Step, Task
from verus_agent.models import Message, SmallModel
from verus_agent.models.classifier import classify
from verus_agent.resources import prompt
from verus_agent.understand import builtin
from verus_agent.understand.builtin.linking import english
from verus_agent.understand.builtin.linking.english import Mark
from verus_agent.understand.builtin.linking.lexicon import lexicon_of
from verus_agent.understand.builtin.linking.turn import Turn
from verus_agent.understand.slm.evidence import UNSURE_OF_GOAL, Evidence, UnsupportedError
from verus_agent.understand.slm.grammar import MAX_FACTS, Grammar, Line
from verus_agent.understand.vocabulary import describe, relevant_symbols

MAX_SYMBOLS = 60
SURE_OF_TASK = 0.9
DEFAULT_EXAMPLES = 3

_TASKS: dict[str, Task] = {task: task for task in get_args(Task)}
_BEYOND_FACTS = (Mark.OR, Mark.HARD, Mark.UNSURE)
_TOO_COMPLEX = "That is more than I can read without a large language model. Could you ask one plain thing at a time?"


def read(text: str, kb: KnowledgeBase, conversation: Conversation, slm: SmallModel, job: Job) -> Plan:
    witness = builtin.read(text, kb, conversation).plan
    label = _label(text, witness)
    task = _TASKS.get(label or "")
    turn = Turn(text, lexicon_of(kb, {}), conversation, asks=task is not None)
    nothing_named = not (turn.mentions or any(token.number for token in turn.tokens))
    retracts = any(clause.mood == "retract" for clause in turn.clauses)
    if nothing_named or retracts or label in ("social", "off_topic", "change"):
        # "Why?", "yes" and "start over" hold nothing to extract.
        return witness
    try:
        if label is None or label == "nested" or _needs_a_formula(turn):
            raise UnsupportedError(_TOO_COMPLEX)
        symbols = relevant_symbols(kb, text, MAX_SYMBOLS)
        grammar = Grammar(kb, symbols, text, task)
        messages = [Message("system", prompt("read_turn_small") + describe(kb, symbols, text)), Message("user", text)]
        reply = slm.generate(messages, grammar.gbnf(_room_for_facts(turn)), job)
        if reply.cut_off:
            raise UnsupportedError(_TOO_COMPLEX)
        evidence = Evidence(turn, kb, grammar, witness.stated.facts | witness.supposed.facts)
        return _plan(evidence, label, *grammar.parse(reply.text))
    except UnsupportedError as error:
        return Plan(intent="unclear", message=str(error), reader="slm")


def _label(text: str, witness: Plan) -> str | None:
    """The classifier's label; when it is unsure, whichever of its best two the turn's grammar bears out."""
    (best, probability), (second, _), *_ = classify(text)
    parsed = witness.steps[-1].query.task if witness.steps else witness.intent
    if probability >= SURE_OF_TASK:
        return best
    return parsed if parsed in (best, second) else None


def _room_for_facts(turn: Turn) -> int:
    """No more lines than the turn has numbers, names and statements; a small model fills any room with guesses."""
    stating = [index for clause in turn.clauses if clause.mood != "ask" for index in clause.span]
    segments = {turn.segment(index)[0] for index in stating if turn.tokens[index].content}
    numbers = sum(token.quantity is not None for token in turn.tokens)
    names = sum(link.concept.element or link.concept.predicate for link in turn.mentions)
    return min(max(numbers + names, len(segments)), MAX_FACTS)


def _needs_a_formula(turn: Turn) -> bool:
    questions = [clause for clause in turn.clauses if clause.mood == "ask"]
    quantified = any(turn.has(clause.span, english.EVERY) for clause in questions)
    has_sets = any(symbol.arguments and symbol.role == "input" for symbol in turn.vocabulary.symbols)
    beyond = (*_BEYOND_FACTS, Mark.ONLY, Mark.CLOSED) if has_sets else _BEYOND_FACTS
    return len(questions) > 1 or quantified or any(token.mark in beyond for token in turn.tokens)


def _plan(evidence: Evidence, label: str, facts: list[Line], goal: Line | None) -> Plan:
    turn = evidence.turn
    question = [index for clause in turn.clauses if clause.mood == "ask" for index in clause.span]
    query = _query(evidence, _TASKS[label], goal, question) if label in _TASKS else None
    # Small models tend to state what they are asked.
    lines = [line for line in facts if goal is None or line.term != goal.term]
    claims = {line.term: evidence.claim(line, range(len(turn.tokens))) for line in lines}
    if len(claims) < len(lines) or not (claims or query):
        raise UnsupportedError(_TOO_COMPLEX)
    if query is None and question and label != "again":
        raise UnsupportedError(UNSURE_OF_GOAL)
    evidence.nothing_left()

    general = query is not None and turn.has(question, english.ANY - {"any"})
    one_mood = "ask" if general else "suppose" if label == "again" else None

    def situation(mood: str) -> Situation:
        chosen = {term: claim for term, claim in claims.items() if (one_mood or claim.mood) == mood}
        return Situation(
            facts={term: claim.value for term, claim in chosen.items() if claim.value is not None},
            conditions=tuple(claim.formula for claim in chosen.values() if claim.value is None),
        )

    own = {"facts": situation("ask").facts, "assume": situation("ask").conditions}
    return Plan(
        intent="ask" if query else "again" if label == "again" else "tell",
        stated=situation("state"),
        supposed=situation("suppose"),
        evidence={claim.formula if claim.value is None else term: claim.quote for term, claim in claims.items()},
        steps=(Step(query=query.model_copy(update=own), general=general),) if query else (),
        reader="slm",
    )


def _query(evidence: Evidence, task: Task, goal: Line | None, question: list[int]) -> Query:
    tokens = [evidence.turn.tokens[index] for index in question]
    if task == "expand":
        return Query(task=task, count=evidence.count() or DEFAULT_EXAMPLES)
    if goal is None or not question:
        raise UnsupportedError(UNSURE_OF_GOAL)
    if goal.choice:
        return Query(task=task, formula=evidence.claim(goal, question).formula)
    if goal.direction and {"min", "max"} & {token.superlative for token in tokens} != {goal.direction}:
        raise UnsupportedError("I am not sure whether you want the least or the greatest. Which is it?")
    report = evidence.asked(goal.report, question) if goal.report and goal.report != goal.term else None
    if goal.direction and not report and any(token.word in ("which", "who") for token in tokens):
        raise UnsupportedError(_TOO_COMPLEX)
    return Query(task=task, term=evidence.asked(goal.term, question), direction=goal.direction, report=report)
