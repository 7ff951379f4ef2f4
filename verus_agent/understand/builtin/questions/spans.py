"""Finds the stretches of a turn that ask something."""

from collections.abc import Iterator

from verus_agent.understand.builtin.linking import english
from verus_agent.understand.builtin.linking.turn import Turn
from verus_agent.understand.builtin.questions.superlatives import find_extreme

_SCOPING = english.words("for in with at on of under")


def question_spans(turn: Turn) -> Iterator[tuple[range, bool]]:
    """The spans that ask something, and whether each only sets the scene for the next: "for the cheapest X"."""
    lead = None
    for number, clause in enumerate(turn.clauses):
        found = find_extreme(turn, clause.span)
        if clause.mood != "ask":
            asked_later = any(later.mood == "ask" for later in turn.clauses[number + 1 :])
            if found and asked_later and turn.at(found[0] - 1).word == "the":
                words = turn.segment(found[0])
                yield range(words[0], words[-1] + 1), True
            elif found and asked_later and found[1] in ("best", "worst") and clause.span[-1] - found[0] < 4:
                # "At worst, what is X?"
                lead = turn.segment(found[0])[0]
            continue
        start = found[0] - 2 if found else 0
        scoped = found and turn.at(start).word in _SCOPING and turn.at(start + 1).word == "the"
        if scoped and any(m.first in range(clause.span.start, start) for m in turn.mentions):
            yield range(start, clause.span.stop), True
            yield range(clause.span.start, start), False
        else:
            yield range(clause.span.start if lead is None else lead, clause.span.stop), False
        lead = None


def around(span: range, holes: list[range]) -> Iterator[range]:
    """The parts of a span that lie outside the holes."""
    start = span.start
    for hole in sorted((each for each in holes if each.start in span), key=lambda each: each.start):
        yield from filter(None, [range(start, hole.start)])
        start = hole.stop
    yield from filter(None, [range(start, span.stop)])
