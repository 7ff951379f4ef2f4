"""Whether a reading is so plain that a language model would do no better."""

from verus_agent.logic import Plan
from verus_agent.models.classifier import classify
from verus_agent.understand.builtin.facts.amounts import earlier_age
from verus_agent.understand.builtin.facts.changes import find_change, find_factor
from verus_agent.understand.builtin.facts.choosing import WHOLE
from verus_agent.understand.builtin.facts.exclusions import excludes_others, says_free
from verus_agent.understand.builtin.facts.footing import hedged
from verus_agent.understand.builtin.linking import english
from verus_agent.understand.builtin.linking.english import Mark
from verus_agent.understand.builtin.linking.turn import Turn

MAX_PLAIN_WORDS = 35
SURE_OF_TASK = 0.65

_ALIKE = {"entail": "propagate", "again": "propagate"}
_SHIFTING = english.words(
    """was were had will turn turning now only another instead instead_of swap replace substitute switch exchange
    remove drop off"""
)
"""In a statement, these put a fact at another time, or in the place of others."""
_FRAGILE = ("expand", "optimize")
"""A condition that is missed or misplaced changes these answers, and nothing in the reply gives that away."""


def is_plain(turn: Turn, plan: Plan, used: set[int]) -> bool:
    """The names are said in full and in the KB's own words, little is denied, and the classifier agrees on the task."""
    if len(turn.tokens) > MAX_PLAIN_WORDS or len(plan.steps) > 1 or plan.intent == "off_topic":
        return False
    if hedged(turn) or any(_takes_judgement(turn, index) for index in range(len(turn.tokens))):
        return False
    mentions = [mention for mention in turn.mentions if mention.tokens & used]
    if turn.guessed & used or any(mention.concept.states and mention.fit < WHOLE for mention in mentions):
        return False
    holders = turn.lexicon.holders
    if any(
        turn.tokens[i].content and m.concept not in holders.get(turn.tokens[i].stem, ())
        for m in mentions
        for i in m.tokens
    ):
        return False
    if any(token.quantity and token.quantity.weak for token in turn.tokens):
        return False
    denials = [index for index, token in enumerate(turn.tokens) if token.mark is Mark.NOT and index not in turn.named]
    if any(turn.clause_of(index).mood == "ask" for index in denials) and plan.intent != "why":
        return False
    if not plan.steps:
        return plan.intent == "tell" or turn.conversation.answer is not None
    [step] = plan.steps
    if step.query.task in _FRAGILE:
        return False
    if step.general and step.own:
        # Which part is the premise is easy to misread.
        return False
    question = next((clause for clause in turn.clauses if clause.mood == "ask"), turn.clauses[-1])
    label, probability = classify(turn.quote(question.span))[0]
    return probability >= SURE_OF_TASK and _ALIKE.get(label, label) == _ALIKE.get(step.query.task, step.query.task)


def _takes_judgement(turn: Turn, index: int) -> bool:
    """Whether a word gives a fact only by way of arithmetic, tense or implication."""
    token = turn.tokens[index]
    if token.number:
        daily = token.quantity is not None and (token.quantity.unit or "").endswith("/day")
        return daily or earlier_age(turn, index) or find_change(turn, index) is not None
    shifts = token.mark is Mark.UNSURE or (token.word in _SHIFTING and turn.clause_of(index).mood == "state")
    edits = token.mark is Mark.NOT and token.word not in english.MARKS
    return shifts or edits or excludes_others(turn, index) or says_free(turn, index) or bool(find_factor(turn, index))
