"""Gives each number of a clause to a symbol: every pairing is scored, and the best whole assignment wins."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from verus_agent.logic import Symbol, Value
from verus_agent.understand.builtin.facts.amounts import Amount, find_amounts
from verus_agent.understand.builtin.facts.cues import Pairing
from verus_agent.understand.builtin.linking import thesaurus
from verus_agent.understand.builtin.linking.english import Mark
from verus_agent.understand.builtin.linking.links import Link
from verus_agent.understand.builtin.linking.tokens import stems
from verus_agent.understand.builtin.linking.turn import Doubt, Turn

ENOUGH = 1.0
"""The least score at which a number is placed."""
ENOUGH_IF_WEAK = 2.0
MARGIN = 0.25
"""An assignment must beat every one that places a number differently by this much."""
CANDIDATES = 5
BEAM = 40


@dataclass(frozen=True)
class Placement:
    amount: Amount
    symbol: Symbol
    values: tuple[Value, ...]
    """One for each of the amount's bounds, in the symbol's unit."""
    link: Link | None
    naming: float
    """The part of the score that the link gives."""
    score: float
    doubts: tuple[Doubt, ...] = ()


_Assignment = tuple[float, tuple[Placement | None, ...]]


def place_numbers(turn: Turn, span: range) -> list[Placement]:
    beam: list[_Assignment] = [(0.0, ())]
    for amount in find_amounts(turn, span):
        options = sorted(_options(turn, span, amount), key=lambda option: -option.score)[:CANDIDATES]
        unplaced = ENOUGH_IF_WEAK if amount.quantity.weak else ENOUGH
        grown: list[_Assignment] = [(total + unplaced, (*placed, None)) for total, placed in beam]
        grown += [
            (total + option.score - _clash(turn, option, placed), (*placed, option))
            for total, placed in beam
            for option in options
            if option.score > unplaced
        ]
        beam = sorted(grown, key=lambda assignment: -assignment[0])[:BEAM]
    top, best = beam[0]
    close = [placed for total, placed in beam[1:] if top - total < MARGIN]
    return [_checked(turn, each, [other[at] for other in close]) for at, each in enumerate(best) if each]


def _clash(turn: Turn, option: Placement, placed: tuple[Placement | None, ...]) -> float:
    """The cost of giving a symbol a second value, or of using one word for two symbols."""
    cost = 0.0
    for other in filter(None, placed):
        shared = bool(other.link and option.link and other.link.tokens & option.link.tokens)
        if other.symbol is not option.symbol:
            cost += shared * min(0.8, option.naming, other.naming)
        elif not option.symbol.arguments:
            between = turn.tokens[other.amount.last + 1 : option.amount.first]
            alternative = len(between) < 4 and any(token.mark is Mark.OR for token in between)
            cost += -1.0 if alternative else 0.9 + 0.8 * shared
    return cost


def _checked(turn: Turn, placement: Placement, rivals: list[Placement | None]) -> Placement:
    amount, symbol, vocabulary = placement.amount, placement.symbol, turn.vocabulary
    said, label = turn.quote(amount.tokens), vocabulary.label(symbol)
    doubt = None
    if rival := next((each for each in rivals if each and each.symbol is not symbol), None):
        doubt = Doubt(f'Is "{said}" {label}, or {vocabulary.label(rival.symbol)}?', (amount.place, symbol.name))
    elif symbol.role != "input" and _unnamed(turn, placement):
        doubt = Doubt(f'I am not sure that "{said}" is {label}.', (amount.place, symbol.name))
    elif amount.relative:
        doubt = Doubt(f'"{said}" sounds like a change or a part. Please give me the whole value.', unreadable=True)
    elif amount.quantity.other:
        doubt = Doubt(f'"{said}" can be two different dates. Please write the month as a word.')
    elif vocabulary.base(symbol.result) == "Int" and any(isinstance(value, float) for value in placement.values):
        doubt = Doubt(f'The rules count {label} in whole numbers, and "{said}" is not one.', unreadable=True)
    return replace(placement, doubts=(doubt,)) if doubt else placement


def _unnamed(turn: Turn, placement: Placement) -> bool:
    """Whether a statement gives an exact number to a symbol for which it has no word of the KB's own."""
    amount, link = placement.amount, placement.link
    exact = amount.bounds[0][0] == "=" and turn.clause_of(amount.place).mood == "state"
    own = turn.vocabulary.stems[placement.symbol.name]
    said = [turn.tokens[index] for index in link.tokens if turn.tokens[index].lexical] if link else []
    return exact and all(token.stem in stems(thesaurus.COST) - own for token in said)


def _options(turn: Turn, span: range, amount: Amount) -> Iterator[Placement]:
    for symbol in filter(turn.vocabulary.numeric, turn.vocabulary.symbols):
        pairing = Pairing(turn, span, amount, symbol)
        if pairing.values and not turn.vetoed(amount.place, symbol.name) and (score := pairing.score()) > ENOUGH / 2:
            naming, link = pairing.naming
            # Embeddings only settle close calls.
            score += 0.6 * turn.likeness(turn.segment(amount.place), symbol) - 0.1
            yield Placement(amount, symbol, pairing.values, link, naming, score)
