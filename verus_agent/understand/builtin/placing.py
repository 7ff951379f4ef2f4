"""Gives each number of a clause to a symbol: every pairing is scored, and the best whole assignment wins."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from verus_agent.logic import Symbol, Value
from verus_agent.understand.builtin import english, thesaurus
from verus_agent.understand.builtin.amounts import Amount, find_amounts, is_year
from verus_agent.understand.builtin.english import Mark
from verus_agent.understand.builtin.links import Link
from verus_agent.understand.builtin.tokens import tokenize
from verus_agent.understand.builtin.turn import Doubt, Turn
from verus_agent.understand.builtin.vocabulary import spaced
from verus_agent.understand.units import CLOCK, DATE, convert, kind

ENOUGH = 1.0
"""The least score at which a number is placed."""
ENOUGH_IF_WEAK = 2.0
MARGIN = 0.25
"""An assignment must beat every one that places a number differently by this much."""
CANDIDATES = 5
BEAM = 40
FARTHEST = 6.0
HUMAN_HEIGHT = (1.2, 2.3)

_BEFORE_AN_AGE = english.BE | english.ANY | english.EVERY | english.words("turn turned turning")
_ROLE = {"input": 0.3, "derived": -0.3, "table": -0.5}


@dataclass(frozen=True)
class Placement:
    amount: Amount
    symbol: Symbol
    values: tuple[Value, ...]
    """One for each of the amount's bounds, in the symbol's unit."""
    link: Link | None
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
        if other.symbol is option.symbol and not option.symbol.arguments:
            between = turn.tokens[other.amount.last + 1 : option.amount.first]
            alternative = len(between) < 4 and any(token.mark in (Mark.NOT, Mark.OR) for token in between)
            cost += -1.0 if alternative else 0.9
        elif (
            other.symbol is not option.symbol and other.link and option.link and other.link.tokens & option.link.tokens
        ):
            cost += 0.8
    return cost


def _checked(turn: Turn, placement: Placement, rivals: list[Placement | None]) -> Placement:
    amount, symbol, vocabulary = placement.amount, placement.symbol, turn.vocabulary
    said, label = turn.quote(amount.tokens), vocabulary.label(symbol)
    doubt = None
    if rival := next((each for each in rivals if each and each.symbol is not symbol), None):
        doubt = Doubt(f'Is "{said}" {label}, or {vocabulary.label(rival.symbol)}?', (amount.place, symbol.name))
    elif amount.relative:
        doubt = Doubt(f'"{said}" sounds like a change or a part. Please give me the whole value.', unreadable=True)
    elif amount.quantity.other:
        doubt = Doubt(f'"{said}" can be two different dates. Please write the month as a word.')
    elif vocabulary.base(symbol.result) == "Int" and any(isinstance(value, float) for value in placement.values):
        doubt = Doubt(f'The rules count {label} in whole numbers, and "{said}" is not one.', unreadable=True)
    return replace(placement, doubts=(doubt,)) if doubt else placement


def _options(turn: Turn, span: range, amount: Amount) -> Iterator[Placement]:
    for symbol in turn.vocabulary.symbols:
        if not turn.vocabulary.numeric(symbol) or turn.vetoed(amount.place, symbol.name):
            continue
        values = _converted(turn, amount, symbol)
        if values is None or (
            amount.quantity.weak and symbol.role != "input" and turn.clause_of(amount.place).mood == "state"
        ):
            continue
        naming, link = max(_namings(turn, span, amount, symbol), key=lambda pair: pair[0], default=(0.0, None))
        score = (
            naming
            + _unit_fit(turn, amount, symbol)
            + _role_fit(turn, amount, symbol)
            + _expected(turn, amount, symbol, values)
        )
        score += _age_fit(turn, amount, symbol) + _argument_fit(turn, amount, symbol)
        low, high = turn.vocabulary.bounds[symbol.name]
        if any(not isinstance(value, str) and not low <= value <= high for value in values):
            score -= 0.35
        if naming < 0.3 and _of_something_else(turn, amount):
            score -= 0.8
        score += _only_taker(turn, amount, symbol) + 0.6 * _describes_element(turn, amount, symbol)
        if is_year(turn, amount.place) and not turn.vocabulary.says(symbol, frozenset({"year"})):
            score -= 2
        if score > ENOUGH / 2:
            score += 0.6 * turn.likeness(turn.segment(amount.place), symbol) - 0.1
            yield Placement(amount, symbol, values, link, score)


def _role_fit(turn: Turn, amount: Amount, symbol: Symbol) -> float:
    """A number is usually an input, except for what a question says one gets or pays."""
    before = [index for index in turn.segment(amount.place) if index < amount.first][-4:]
    total = 0.45 * (symbol.name in turn.vocabulary.totals)
    spent = turn.has(amount.tokens, {"budget", "afford"})
    if spent or (
        turn.clause_of(amount.place).mood != "state" and turn.has(before, english.RECEIVING - {"give", "earn"})
    ):
        return {"input": -0.1, "derived": 0.4 + total, "table": 0.2}[symbol.role]
    return _ROLE[symbol.role] + total * (amount.bounds[0][0] != "=")


def _only_taker(turn: Turn, amount: Amount, symbol: Symbol) -> float:
    """The gain of being the only input, or for a limit the only symbol, that measures what a quantity measures."""
    vocabulary, measure = turn.vocabulary, kind(amount.quantity.unit)
    takers = [
        s for s in vocabulary.symbols if kind(vocabulary.units.get(s.name)) == measure and not vocabulary.is_age(s)
    ]
    if measure is None:
        return 0.0
    if takers == [symbol] and amount.bounds[0][0] != "=":
        return 0.6
    return 0.25 * ([each for each in takers if each.role == "input"] == [symbol])


def _describes_element(turn: Turn, amount: Amount, symbol: Symbol) -> bool:
    """Whether an element stands by the number, and the symbol is named after the thing that the element is a kind of."""
    near = (m for m in turn.mentions if m.concept.element and turn.distance(m.first, amount.place) < 2)
    things = {token.stem for each in near for token in tokenize(spaced(each.concept.type or "")) if token.content}
    return symbol.role == "input" and any(token.stem in things for token in tokenize(spaced(symbol.name)))


def _converted(turn: Turn, amount: Amount, symbol: Symbol) -> tuple[Value, ...] | None:
    unit = turn.vocabulary.units[symbol.name]
    values: list[Value] = []
    for _, quantity in amount.bounds:
        if isinstance(quantity.value, str) or unit == DATE:
            value = quantity.value if quantity.unit == unit else None
        else:
            value = convert(quantity.value, quantity.unit or _unsaid_unit(turn, quantity.value, symbol), unit)
        if value is None:
            return None
        values.append(value)
    return tuple(values)


def _unsaid_unit(turn: Turn, value: float, symbol: Symbol) -> str | None:
    """People give a height in metres or centimetres without saying which."""
    if kind(turn.vocabulary.units[symbol.name]) != "length" or not turn.vocabulary.of_person(symbol):
        return None
    low, high = HUMAN_HEIGHT
    if not turn.vocabulary.says(symbol, frozenset({"height"})):
        return None
    return "meter" if low <= value <= high else "centimeter" if low <= value / 100 <= high else None


def _namings(turn: Turn, span: range, amount: Amount, symbol: Symbol) -> Iterator[tuple[float, Link]]:
    """How strongly each link to a symbol claims a number: by its fit, and by how close it stands."""
    for link in turn.links:
        if link.concept.symbol is not symbol or link.first not in span:
            continue
        distance = min(turn.distance(one, other) for one in (link.first, link.last) for other in amount.tokens)
        if distance > FARTHEST or (link.last < amount.first and turn.asked_for(link)):
            continue
        counted = (
            0.3
            if (link.first - amount.last == 1 or amount.first - link.last == 1) and not amount.quantity.unit
            else 0.0
        )
        yield (
            (1.0 if turn.only_says_cost(link) else 2.2)
            * turn.standing(link)
            * min(link.fit, 1) ** 0.7
            / (1 + 0.4 * distance)
            + counted,
            link,
        )


def _unit_fit(turn: Turn, amount: Amount, symbol: Symbol) -> float:
    quantity, unit = amount.quantity, turn.vocabulary.units[symbol.name]
    if quantity.unit is None:
        after = turn.at(amount.last + 1)
        if (
            after.content
            and not _describes_element(turn, amount, symbol)
            and after.stem not in turn.vocabulary.stems[symbol.name]
            and unit
        ):
            return -0.5 if turn.unknown(amount.last + 1) else -0.1
        if turn.grammar(range(amount.last + 1, min(amount.last + 3, len(turn.tokens)))) in ("of us", "of them"):
            return 1.4 if turn.vocabulary.counts_people(symbol) else 0.0
        if _subject(turn, amount) == "we" and turn.vocabulary.counts_people(symbol):
            return 0.9
        large = not isinstance(quantity.value, str) and quantity.value >= 1000
        return 0.8 if large and kind(unit) == "money" else 0.0
    if unit is None:
        clock = quantity.unit == CLOCK and turn.vocabulary.says(symbol, english.words("hour time clock"))
        return 1.0 if clock else -0.3
    if quantity.unit == CLOCK:
        return 1.0 if turn.vocabulary.says(symbol, english.words("start clock day arrival end")) else -1.0
    if quantity.unit == unit:
        return 1.3 if "/" in unit else 1.0
    if quantity.unit.partition("/")[0] == unit.partition("/")[0]:
        return 1.1 if "/" in unit and "/" in quantity.unit else 0.8
    if ("/" in unit) != ("/" in quantity.unit):
        return 0.4
    return 0.7 if kind(unit) == "time" else 0.9


def _age_fit(turn: Turn, amount: Amount, symbol: Symbol) -> float:
    """Most ages, and some heights, are given with no word for them: "I'm 45", "clients over 60"."""
    vocabulary, quantity = turn.vocabulary, amount.quantity
    subject = _subject(turn, amount)
    if isinstance(quantity.value, str):
        return 0.0
    if not vocabulary.is_age(symbol):
        tall = vocabulary.says(symbol, thesaurus.HEIGHT - {"short"}) and subject in ("i", "he", "she", "person", "")
        if tall and quantity.unit is None:
            return 1.0 if _unsaid_unit(turn, quantity.value, symbol) else 0.0
        return 0.5 if tall else -0.5 if subject == "person" and quantity.unit is None and symbol.unit else 0.0
    if not vocabulary.of_person(symbol):
        return -0.6 if subject in ("i", "person") else 0.0
    if subject == "thing" or turn.at(amount.last + 1).word == "ago":
        return -2.0
    after = turn.at(amount.last + 1)
    if quantity.unit:
        said = turn.text[quantity.start : quantity.end]
        return (
            0.7 if subject in ("i", "he", "she", "person") or said.endswith("o") else 0 if after.word == "old" else -0.7
        )
    counts = after.lexical and not after.person and amount.last + 1 not in turn.named and after.content
    if subject is None or counts or quantity.weak or quantity.value > 120 or isinstance(quantity.value, float):
        return 0.0
    return 0.85 if subject in ("", "we", "it", "at") else 1.3


def _subject(turn: Turn, amount: Amount) -> str | None:
    """Who or what is said to be the number: a pronoun, `person` or `thing`. Empty for a number on its own."""
    at = amount.first - 1
    while turn.at(at).mark in (Mark.FILLER, Mark.ONLY, Mark.NOT, Mark.ARTICLE) or turn.at(at).word in (
        "about",
        "between",
    ):
        at -= 1
    before = turn.at(at)
    if before.mark in english.BREAKS:
        return "" if turn.at(amount.last + 1).mark or amount.quantity.unit else None
    if before.word in _BEFORE_AN_AGE - english.BE or before.person or before.word in ("i", "he", "she"):
        return "person"
    if before.word not in english.BE - {"been"}:
        return "at" if before.word == "at" else None
    while turn.at(at).mark in (Mark.AUX, Mark.FILLER, Mark.ONLY, Mark.NOT, Mark.AND) or turn.at(at).word == "'s":
        at -= 1
    subject = turn.at(at)
    if subject.word in english.SUBJECTS:
        return subject.word
    named = any(at in link.tokens and link.concept.type in turn.vocabulary.people for link in turn.mentions)
    if subject.person or named or subject.mark or (subject.capital and turn.unknown(at)):
        return "person"
    if turn.at(amount.first - 2).mark is Mark.AND:
        return "person"
    return None if subject.stem in ("age", "old") else "thing"


def _of_something_else(turn: Turn, amount: Amount) -> bool:
    """Whether the number belongs to a thing that the rules do not know, as in "my boat is 9 m"."""
    words = [index for index in turn.segment(amount.place) if index < amount.first]
    return any(turn.unknown(i) and turn.at(i - 1).word in english.OWNING | {"the"} for i in words)


def _argument_fit(turn: Turn, amount: Amount, symbol: Symbol) -> float:
    if not symbol.arguments:
        return 0.0
    present = {link.concept.type for link in turn.links if link.fit > 0.8 and turn.together(link.first, amount.place)}
    return 0.35 if present.issuperset(symbol.arguments) else 0.0 if symbol.role == "input" else -0.2


def _expected(turn: Turn, amount: Amount, symbol: Symbol, values: tuple[Value, ...]) -> float:
    """What the conversation adds: the assistant asked for this symbol, or the turn revises a value that it has."""
    conversation, kb = turn.conversation, turn.vocabulary.kb
    segment = turn.segment(amount.place)
    bare = not any(turn.tokens[index].content for index in segment)
    if conversation.asking and kb.symbol_of(conversation.asking) is symbol:
        opening = turn.together(amount.place, 0) or not any(token.number for token in turn.tokens[: amount.first])
        personal = _subject(turn, amount) == "i" and not amount.quantity.unit
        return (0.7 if personal else 1.9 + amount.quantity.weak) if bare and opening else 0.5
    known = conversation.situation.facts | {t: v for step in conversation.question for t, v in step.query.facts.items()}
    earlier = [value for term, value in known.items() if kb.symbol_of(term) is symbol]
    old, new = (earlier or [None])[-1], values[0]
    if not bare or not isinstance(old, int | float) or isinstance(new, str):
        return 0.0
    if not turn.revises(amount.place):
        return 0.0
    replaced = any(token.quantity and token.quantity.value == old for token in turn.tokens)
    closeness = min(abs(old), abs(new)) / max(abs(old), abs(new), 1e-9)
    return 0.75 + 0.7 * closeness + replaced
