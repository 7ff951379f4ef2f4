"""Fills a symbol's arguments: from the elements named near it, from a pronoun, or from the conversation."""

import re
from dataclasses import dataclass, field
from itertools import product

from verus_agent.logic import Symbol
from verus_agent.logic.terms import spell_value, split_term
from verus_agent.understand.builtin.linking import english
from verus_agent.understand.builtin.linking.english import Mark
from verus_agent.understand.builtin.linking.links import SURE, Link
from verus_agent.understand.builtin.linking.tokens import tokenize
from verus_agent.understand.builtin.linking.turn import Turn
from verus_agent.understand.builtin.linking.vocabulary import SPEAKER, spaced

MAX_BINDINGS = 50


@dataclass(frozen=True)
class Binding:
    arguments: tuple[str, ...] = ()
    """Spelled in FO(·)."""
    tokens: frozenset[int] = frozenset()
    free: dict[str, str] = field(default_factory=dict)
    """The variables that stand for arguments that nobody named, with their types."""
    either: bool = False
    place: int | None = None
    """The token of the element that sets this binding apart from its siblings."""

    @property
    def label(self) -> str:
        return ", ".join(spaced(argument.strip("'")) for argument in self.arguments)

    def term(self, symbol: Symbol) -> str:
        return f"{symbol.name}({', '.join(self.arguments)})"


@dataclass(frozen=True)
class ElementList:
    """One or more elements of a type, named in a row."""

    type: str
    mentions: tuple[Link, ...]
    either: bool

    @property
    def tokens(self) -> frozenset[int]:
        return frozenset(range(self.mentions[0].first, self.mentions[-1].last + 1))


def variable(type_name: str) -> str:
    return f"{type_name.lower()}_"


def element_lists(turn: Turn, span: range) -> list[ElementList]:
    rows: list[list[Link]] = []
    for mention in turn.mentions:
        elements = [link for link in turn.rivals(mention) if link.concept.element]
        if mention.first not in span or not elements:
            continue
        element = max(elements, key=lambda link: link.fit)
        if rows and turn.listed(rows[-1][-1], element):
            rows[-1].append(element)
        else:
            rows.append([element])
    return [
        ElementList(row[0].concept.type or "", tuple(row), any(t.mark is Mark.OR for t in between))
        for row in rows
        for between in [turn.tokens[row[0].last : row[-1].first]]
    ]


def bind(
    turn: Turn, symbol: Symbol, place: int, free: str | None = None, without: frozenset[int] = frozenset()
) -> list[Binding]:
    """Each way to fill the arguments of a symbol named at `place`: several for "A and B", and never none."""
    slots = []
    for position, type_name in enumerate(symbol.arguments):
        slot = _fillers(turn, symbol, position, place, free, without)
        if symbol.arguments.count(type_name) > 1:
            slot = slot[:1]
            without |= slot[0].tokens
            free = None if slot[0].free else free
        slots.append(slot)
    bindings = []
    for parts in product(*slots):
        varying = next((part for part, slot in zip(parts, slots, strict=True) if len(slot) > 1), Binding())
        arguments = tuple(argument for part in parts for argument in part.arguments)
        tokens = frozenset[int]().union(*(part.tokens for part in parts))
        variables = {name: kind for part in parts for name, kind in part.free.items()}
        bindings.append(Binding(arguments, tokens, variables, varying.either, varying.place))
    return bindings[:MAX_BINDINGS]


def _fillers(
    turn: Turn, symbol: Symbol, position: int, place: int, free: str | None, without: frozenset[int]
) -> list[Binding]:
    type_name, vocabulary = symbol.arguments[position], turn.vocabulary
    open_slot = [Binding((variable(type_name),), free={variable(type_name): type_name})]
    repeated = symbol.arguments.count(type_name) > 1
    if type_name not in vocabulary.elements:
        return _numbered(turn, type_name, place) or open_slot
    lists = [
        each
        for each in element_lists(turn, range(len(turn.tokens)))
        if each.type == type_name and each.mentions[0].fit >= SURE
        if not all(mention.tokens & without for mention in each.mentions)
    ]
    here = [each for each in lists if turn.together(each.mentions[0].first, place)]
    if type_name == free and not (repeated and here and here[0].mentions[0].first < place):
        return open_slot
    if here:
        nearest = min(here, key=lambda each: min(turn.distance(index, place) for index in each.tokens))
        return _named(here[0] if repeated else nearest, without)
    if selector := vocabulary.selector(type_name):
        return [Binding((selector,))]
    segment = turn.segment(place)
    if turn.has(segment, english.EVERY | english.ANY | english.NOBODY):
        return open_slot
    earlier = [each for each in lists if each.mentions[0].first < place]
    speaker = SPEAKER in vocabulary.elements[type_name] and turn.has(segment, english.SELF)
    if type_name in vocabulary.people and earlier and not speaker:
        return _named(earlier[-1], without)
    if in_clause := [each for each in lists if each.mentions[0].first in turn.clause_of(place).span and not speaker]:
        return _named(in_clause[0], without)
    if implied := SPEAKER if speaker else _implied(turn, symbol, position, segment):
        return [Binding((spell_value(implied),))]
    referring = turn.has(segment, english.words("it its that they them"))
    return _named(earlier[-1], without) if earlier and referring else open_slot


def _named(listed: ElementList, without: frozenset[int]) -> list[Binding]:
    mentions = [mention for mention in listed.mentions if not mention.tokens & without]
    return [
        Binding((spell_value(each.concept.name),), each.tokens, {}, listed.either and number > 0, each.first)
        for number, each in enumerate(mentions)
    ]


def _numbered(turn: Turn, type_name: str, place: int) -> list[Binding]:
    """An argument that is a number, said right after its type's name: "room 3"."""
    names = {token.stem for token in tokenize(spaced(type_name))}
    return [
        Binding((spell_value(quantity.value),), frozenset({index - 1, index}))
        for index in turn.segment(place)
        if (quantity := turn.tokens[index].quantity) and turn.at(index - 1).stem in names
    ][:1]


def _own_name(turn: Turn, elements: tuple[str, ...]) -> str | None:
    """The element that the person has last said they are."""
    names = {spaced(element).lower(): element for element in elements}
    said = " ".join(token.word for text in (*turn.conversation.turns, turn.text) for token in tokenize(text))
    found = re.findall(rf"\b(?:i am|my name is|this is) ({'|'.join(map(re.escape, names))})\b(?! 's)", said)
    return names.get(found[-1]) if found else None


def _implied(turn: Turn, symbol: Symbol, position: int, segment: list[int]) -> str | None:
    """The element that goes without saying: the one asked about, the last one spoken of, or the only one."""
    type_name, conversation = symbol.arguments[position], turn.conversation
    elements = turn.vocabulary.elements[type_name]
    if turn.awaited is symbol and (asked := split_term(conversation.asking or "")):
        return asked[1][position]
    person = type_name in turn.vocabulary.people
    if turn.has(segment, english.THIRD_PERSON if person else english.words("it its that")):
        for text in reversed(conversation.turns):
            said = f" {' '.join(token.word for token in tokenize(text))} "
            places = {name: said.rfind(f" {spaced(name).lower()} ") for name in elements}
            if places and max(places.values()) >= 0:
                return max(places, key=lambda name: places[name])
    if person and turn.has(segment, english.SELF) and (own := _own_name(turn, elements)):
        return own
    if person and SPEAKER in elements and not turn.has(segment, english.THIRD_PERSON):
        return SPEAKER
    return elements[0] if len(elements) == 1 else None
