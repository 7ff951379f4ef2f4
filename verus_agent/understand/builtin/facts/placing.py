"""Gives each number of a clause to a symbol: every pairing is scored, and the best whole assignment wins."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from verus_agent.logic import Symbol, Value
from verus_agent.logic.terms import spell_term
from verus_agent.understand.builtin.facts.amounts import Amount, earlier_age, find_amounts, is_year, subject_of
from verus_agent.understand.builtin.facts.changes import find_change
from verus_agent.understand.builtin.facts.cues import Pairing
from verus_agent.understand.builtin.linking import thesaurus
from verus_agent.understand.builtin.linking.english import Mark
from verus_agent.understand.builtin.linking.links import Link
from verus_agent.understand.builtin.linking.persons import ME
from verus_agent.understand.builtin.linking.tokens import stems
from verus_agent.understand.builtin.linking.turn import Doubt, Turn
from verus_agent.understand.units import kind

ENOUGH = 1.0
"""The least score at which a number is placed."""
ENOUGH_IF_WEAK = 2.0
MARGIN = 0.25
"""An assignment must beat every one that places a number differently by this much."""
CANDIDATES = 5
BEAM = 40

_NOT_WHOLE = '"{}" sounds like a change or a part. Please give me the whole value.'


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
    worked_out: bool = False
    """The value is a known one, changed by the amount."""


_Assignment = tuple[float, tuple[Placement | None, ...]]


def place_numbers(turn: Turn, span: range) -> list[Placement]:
    beam: list[_Assignment] = [(0.0, ())]
    for amount in find_amounts(turn, span):
        said = [*_said_before(turn, span), *filter(None, beam[0][1])] if amount.change else []
        options = sorted(_options(turn, span, amount, said), key=lambda option: -option.score)[:CANDIDATES]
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
    placed = [_checked(turn, each, [other[at] for other in close]) for at, each in enumerate(best) if each]
    return [_since(turn, span, each, placed) for each in placed]


def why_unplaced(turn: Turn, index: int) -> str:
    """A message about a number that found no symbol. It may be in a unit that cannot be converted to the rules' own."""
    vocabulary, quantity, said = turn.vocabulary, turn.tokens[index].quantity, turn.quote([index])
    measure = kind(quantity.unit) if quantity else None
    alike = [s for s in vocabulary.symbols if s.role == "input" and measure == kind(vocabulary.units.get(s.name))]
    refused = [s for s in alike if quantity and measure and quantity.to(vocabulary.units[s.name]) is None]
    if find_change(turn, index):
        return _NOT_WHOLE.format(said)
    if not refused:
        return f'I could not tell what "{said}" stands for.'
    top, _, period = (vocabulary.units[refused[0].name] or "").partition("/")
    if measure == "money" and quantity and not (quantity.unit or "").startswith(top):
        return f'The rules count in {top}, and I do not exchange currencies. What is "{said}" in {top}?'
    return f'I cannot tell what "{said}" comes to in a {period}. How much is it per {period}?'


def _said_before(turn: Turn, span: range) -> list[Placement]:
    """The numbers that the turn's earlier statements give."""
    earlier = [clause for clause in turn.clauses if clause.span.stop <= span.start and clause.mood == "state"]
    return [placement for clause in earlier for placement in place_numbers(turn, clause.span)]


def _exact(turn: Turn, symbol: Symbol, said: Sequence[Placement], latest: bool = False) -> Value | None:
    """A symbol's value by this turn or an earlier one. A supposed value gives way to a stated one, unless `latest`."""
    own = [each for each in said if each.symbol is symbol]
    if symbol.arguments or symbol.role != "input" or turn.persons.visitor:
        return None
    if own:
        return own[-1].values[0] if own[-1].amount.bounds[0][0] == "=" and not own[-1].doubts else None
    stated = None if latest else turn.conversation.stated.facts.get(spell_term(symbol.name))
    return turn.known_value(symbol) if stated is None else stated


def _since(turn: Turn, span: range, placement: Placement, placed: list[Placement]) -> Placement:
    """The years from an earlier age or a calendar year until now."""
    vocabulary, then = turn.vocabulary, placement.values[0]
    if is_year(turn, placement.amount.place) and (placement.symbol.unit or "").endswith("years"):
        years = date.today().year - int(then)
        doubt = Doubt(f"Depending on the month, that is {years} full years or one less.")
        return replace(placement, values=(years,), doubts=(doubt,))
    if not earlier_age(turn, placement.amount.place) or vocabulary.is_age(placement.symbol):
        return placement
    ages = [each for each in vocabulary.symbols if vocabulary.is_age(each) and vocabulary.of_person(each)]
    now = _exact(turn, ages[0], [*_said_before(turn, span), *placed]) if len(ages) == 1 else None
    if isinstance(now, int | float) and isinstance(then, int | float) and then <= now:
        return replace(placement, values=(now - then,))
    message = f"That gives the age at which it began. Please give me {vocabulary.label(placement.symbol)} itself."
    return replace(placement, doubts=(Doubt(message, unreadable=True),))


def _clash(turn: Turn, option: Placement, placed: tuple[Placement | None, ...]) -> float:
    """The cost of giving a symbol a second value, or of using one word for two symbols."""
    cost = 0.0
    for other in filter(None, placed):
        shared = bool(other.link and option.link and other.link.tokens & option.link.tokens)
        if other.symbol is not option.symbol:
            cost += shared * min(0.8, option.naming, other.naming)
        elif not option.symbol.arguments and not _apart(turn, other.amount, option.amount):
            between = turn.tokens[other.amount.last + 1 : option.amount.first]
            alternative = len(between) < 4 and any(token.mark is Mark.OR for token in between)
            cost += -1.0 if alternative else 0.9 + 0.8 * shared
    return cost


def _apart(turn: Turn, one: Amount, other: Amount) -> bool:
    """Whether two numbers are said of different people or different times."""
    coming = turn.at(other.first - 1).word in ("turn", "turning")
    return coming or len({turn.persons.about[each.place] or ME for each in (one, other)}) > 1


def _checked(turn: Turn, placement: Placement, rivals: list[Placement | None]) -> Placement:
    amount, symbol, vocabulary = placement.amount, placement.symbol, turn.vocabulary
    said, label = turn.quote(amount.tokens), vocabulary.label(symbol)
    doubt = None
    if rival := next((each for each in rivals if each and each.symbol is not symbol), None):
        doubt = Doubt(f'Is "{said}" {label}, or {vocabulary.label(rival.symbol)}?', (amount.place, symbol.name))
    elif symbol.role != "input" and _unnamed(turn, placement):
        doubt = Doubt(f'I am not sure that "{said}" is {label}.', (amount.place, symbol.name))
    elif _overwrites(turn, placement):
        doubt = Doubt(f'Is "{said}" a new value for {label}?', (amount.place, symbol.name))
    elif amount.relative and not placement.worked_out:
        doubt = Doubt(_NOT_WHOLE.format(said), unreadable=True)
    elif amount.quantity.other:
        doubt = Doubt(f'"{said}" can be two different dates. Please write the month as a word.')
    elif vocabulary.base(symbol.result) == "Int" and any(isinstance(value, float) for value in placement.values):
        doubt = Doubt(f'The rules count {label} in whole numbers, and "{said}" is not one.', unreadable=True)
    return replace(placement, doubts=(doubt,)) if doubt else placement


def _overwrites(turn: Turn, placement: Placement) -> bool:
    """Whether a number with no word, unit or subject to go by would replace a stated fact."""
    amount, symbol = placement.amount, placement.symbol
    old = turn.conversation.stated.facts.get(spell_term(symbol.name))
    cued = placement.link or amount.quantity.unit or amount.relative or subject_of(turn, amount)
    expected = turn.awaited is symbol or turn.revises(amount.place)
    return old not in (None, placement.values[0]) and not (cued or expected)


def _unnamed(turn: Turn, placement: Placement) -> bool:
    """Whether a statement gives an exact number to a symbol for which it has no word of the KB's own."""
    amount, link = placement.amount, placement.link
    exact = amount.bounds[0][0] == "=" and turn.clause_of(amount.place).mood == "state"
    own = turn.vocabulary.stems[placement.symbol.name]
    said = [turn.tokens[index] for index in link.tokens if turn.tokens[index].lexical] if link else []
    return exact and all(token.stem in stems(thesaurus.COST) - own or token.word == "paid" for token in said)


def _options(turn: Turn, span: range, amount: Amount, said: Sequence[Placement]) -> Iterator[Placement]:
    for symbol in filter(turn.vocabulary.numeric, turn.vocabulary.symbols):
        pairing = Pairing(turn, span, amount, symbol, _base(turn, amount, symbol, said) if amount.change else None)
        if pairing.values and not turn.vetoed(amount.place, symbol.name) and (score := pairing.score()) > ENOUGH / 2:
            naming, link = pairing.naming
            # Embeddings only settle close calls.
            score += 0.6 * turn.likeness(turn.segment(amount.place), symbol) - 0.1
            yield Placement(amount, symbol, pairing.values, link, naming, score, worked_out=pairing.changed is not None)


def _base(turn: Turn, amount: Amount, symbol: Symbol, said: Sequence[Placement]) -> Value | None:
    """The value that a change starts from."""
    clause = turn.clause_of(amount.place)
    stating = clause.mood == "state"
    if clause.mood == "ask" and turn.at(clause.opening).word in ("should", "must", "do", "did", "have"):
        return None
    dates = [each.values[0] for each in said if isinstance(each.values[0], str)]
    if stating and dates and turn.vocabulary.base(symbol.result) == "Date":
        # "Two weeks later" goes on from the last date of the story.
        return None if any(each.symbol is symbol for each in said) else dates[-1]
    if stating and any(each.symbol is symbol for each in said):
        # In "I weigh 80 and I lost 5", the change may be counted already.
        return None
    stated, latest = _exact(turn, symbol, said), _exact(turn, symbol, said, latest=True)
    if not turn.has(turn.segment(amount.place), {"another", "further", "again"}):
        return stated
    fell = isinstance(stated, int | float) and isinstance(latest, int | float) and latest < stated
    # After a fall, "another 5" may go either way.
    return None if fell and amount.change and amount.change.sign > 0 else latest
