"""The words that ask for an extreme, and which end of a symbol's scale they mean."""

from verus_agent.logic import Symbol
from verus_agent.understand.builtin.facts.amounts import find_amounts
from verus_agent.understand.builtin.linking import english, thesaurus
from verus_agent.understand.builtin.linking.english import Mark
from verus_agent.understand.builtin.linking.tokens import adjective, stems, tokenize
from verus_agent.understand.builtin.linking.turn import Turn
from verus_agent.understand.builtin.linking.vocabulary import spaced
from verus_agent.understand.units import kind

_MORE_IS_BETTER = stems(
    thesaurus.GAIN | english.words("discount rebate refund bonus score rating benefit grant payout award allowance")
)
_LESS_IS_BETTER = stems(thesaurus.COST | english.words("fine penalty surcharge risk tax delay wait interest"))
_PAYING = english.words("pays pay paid paying")


def find_extreme(turn: Turn, span: range) -> tuple[int, str] | None:
    """The word that asks for an extreme, and which one: `min`, `max`, `best` or `worst`."""
    limits = set[int]().union(*(amount.tokens for amount in find_amounts(turn, span)))
    if both_ends(turn, span):
        return None
    for index in span:
        token, after = turn.tokens[index], turn.at(index + 1)
        if index in limits or turn.in_name(index):
            continue
        if token.mark in (Mark.AT_MOST, Mark.AT_LEAST) and token.word.startswith("at "):
            return index, "max" if token.mark is Mark.AT_MOST else "min"
        chooses = turn.at(span.start).word in ("which", "what", "who") and turn.at(index - 1).word != "what"
        direction = token.superlative or (token.comparative if chooses and not turn.has(span, {"than"}) else None)
        if direction and english.DEGREES.get(after.word) == "min" and token.word in ("most", "least"):
            return index, "min" if direction == "max" else "max"
        if direction:
            return index, direction
    return None


def both_ends(turn: Turn, span: range) -> set[int]:
    """The two words that ask for a range in "from least to most" and "the low and high end"."""
    sides = {i: turn.tokens[i].superlative or english.DEGREES.get(turn.tokens[i].word) for i in span}
    ends = [index for index, side in sides.items() if side and not turn.in_name(index)]
    joined = len(ends) == 2 and turn.has(range(*ends), {"and", "to"}) and ends[1] - ends[0] < 4
    return set(ends) if joined and sides[ends[0]] != sides[ends[1]] else set()


def direction_for(turn: Turn, place: int, direction: str, symbol: Symbol) -> str | None:
    """`min` or `max`, for the superlative at a place. None where "best" could mean either."""
    if direction in ("min", "max"):
        speed = adjective(turn.tokens[place].word) in ("fast", "slow")
        timed = speed and kind(turn.vocabulary.units[symbol.name]) == "time"
        return {"min": "max", "max": "min"}[direction] if timed else direction
    more = _more_is_better(symbol)
    if more is None and turn.has((i for i in turn.segment(place) if abs(i - place) < 3), _PAYING):
        # What "pays best" pays the most.
        more = True
    return None if more is None else "max" if more == (direction == "best") else "min"


def _more_is_better(symbol: Symbol) -> bool | None:
    """By the head of its meaning, else of its name: a "wage cost" is a cost, and a "discount on the fee" is none."""
    for text in (symbol.meaning, spaced(symbol.name)):
        found = None
        for token in tokenize(text):
            if token.mark is Mark.PREPOSITION and found is not None:
                break
            if (token.stem in _MORE_IS_BETTER) != (token.stem in _LESS_IS_BETTER):
                found = token.stem in _MORE_IS_BETTER
        if found is not None:
            return found
    return False if "to pay" in f"{symbol.meaning} {spaced(symbol.name)}" else None
