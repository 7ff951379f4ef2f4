"""Tells a question about the rules from one that only shares a word or two with them."""

from dataclasses import replace

from verus_agent.models.classifier import classify
from verus_agent.understand.builtin.linking import english
from verus_agent.understand.builtin.linking.links import SURE
from verus_agent.understand.builtin.linking.turn import Doubt, Turn
from verus_agent.understand.builtin.questions.question import Draft, Stretch

OFF_TOPIC = 0.5
PLAINLY_NAMED = 0.7


def sounds_off_topic(question: Stretch) -> bool:
    return dict(classify(question.turn.quote(question.span))).get("off_topic", 0.0) > OFF_TOPIC


def is_foreign(question: Stretch, found: Draft) -> bool:
    unknown = _unknown(question, found)
    outweighed = len(unknown) >= _understood(question.turn, found) or found.evidence < PLAINLY_NAMED
    return (bool(unknown) or found.evidence < 0.5) and outweighed and sounds_off_topic(question)


def strange_words(question: Stretch, found: Draft) -> list[Doubt]:
    """A doubt about words that the rules lack. An unknown verb seldom changes a question; an unknown noun does."""
    turn, unknown = question.turn, _unknown(question, found)
    loose = found.steps[0].query.task in ("expand", "relevance") and found.evidence >= PLAINLY_NAMED
    if not unknown or loose:
        return []
    nouns = [index for index in unknown if not turn.is_verb(index) and not _describes_known(turn, index, found)]
    if nouns or len(unknown) > _understood(turn, found) or found.evidence < 0.5:
        doubt = Doubt(f'I found nothing in the rules about "{turn.quote(nouns or unknown)}".')
        # One word that ends a plainly named outcome, as in "an X's visit", leaves a settled yes or no standing.
        trails = len(nouns) == 1 and turn.at(nouns[0] - 1).word == "'s" and nouns[0] - 2 in found.used
        return [replace(doubt, weight="faint") if trails and question.polar else doubt]
    return []


def dropped_words(question: Stretch, found: Draft) -> list[Doubt]:
    """A doubt about known words that would make it another question: a superlative, or something counted."""
    turn, task = question.turn, found.steps[0].query.task
    read = {claim.symbol.name for claim in found.premises} | found.goals
    for mention in question.mentions:
        symbol = mention.concept.symbol
        if symbol is None or symbol.name in read or mention.fit < SURE:
            continue
        extreme = task in ("propagate", "range") and any(turn.tokens[index].superlative for index in mention.tokens)
        counted = task == "satisfy" and (symbol.result, symbol.role) == ("Int", "input")
        if extreme or (counted and mention.tokens.isdisjoint(found.used)):
            return [Doubt(f'I could not tell how "{turn.quote(mention.tokens)}" fits in.', unreadable=True)]
    return []


def _unknown(question: Stretch, found: Draft) -> list[int]:
    turn = question.turn
    return [
        index for index in question.span if turn.unknown(index) and index not in found.used and not turn.unsure(index)
    ]


def _understood(turn: Turn, found: Draft) -> int:
    return sum(turn.tokens[index].mark is None for index in found.used)


def _describes_known(turn: Turn, index: int, found: Draft) -> bool:
    """Whether a word is the person's own name for their case, or adds to a value or number that was read."""
    owned = turn.at(index - 1).word in english.OWNING and index + 1 not in found.used
    values = {at for claim in found.premises for at in claim.tokens}
    return (owned and turn.at(index - 2).word not in ("is", "are")) or index - 1 in values
