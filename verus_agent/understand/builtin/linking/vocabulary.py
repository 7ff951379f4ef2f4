"""What the reader works out about a KB's symbols and types, apart from the words for them."""

import math
import re
from collections.abc import Mapping
from functools import cached_property

from verus_agent.logic import KnowledgeBase, Symbol
from verus_agent.logic.terms import spell_term
from verus_agent.understand.builtin.linking import thesaurus
from verus_agent.understand.builtin.linking.tokens import stems, tokenize
from verus_agent.understand.units import DATE, kind, read_unit, unit_of

SPEAKER = "You"
"""The element that stands for the person, where the rules speak of several people."""

_NUMBER = r"-?\d+(?:\.\d+)?"
_PERMISSION = stems(thesaurus.ALLOWED | thesaurus.ELIGIBLE | {"valid"})


def spaced(name: str) -> str:
    """An identifier as words: `Zone2_topRate` gives "Zone 2 top Rate"."""
    return re.sub(r"_+|(?<=[a-z])(?=[A-Z])|(?<=[^\W\d_])(?=\d)", " ", name).strip()


class Vocabulary:
    """A KB's symbols and types, with the elements that a conversation has added."""

    def __init__(self, kb: KnowledgeBase, added: Mapping[str, tuple[str, ...]]) -> None:
        self.kb = kb
        self.symbols = kb.symbols
        self.elements = {
            declared.name: tuple(dict.fromkeys(declared.elements + added.get(declared.name, ())))
            for declared in kb.types
            if declared.base is None
        }
        """The elements of each type that is not made of numbers."""
        self.units = {symbol.name: self._unit(symbol) for symbol in kb.symbols if self.numeric(symbol)}
        self.bounds = {name: self._bounds(name) for name in self.units}
        self.stems = {
            symbol.name: frozenset(
                token.stem for token in tokenize(f"{spaced(symbol.name)} {symbol.meaning} {symbol.unit or ''}")
            )
            for symbol in kb.symbols
        }

    def base(self, type_name: str) -> str:
        declared = self.kb.type(type_name)
        return declared.base if declared and declared.base else type_name

    def numeric(self, symbol: Symbol) -> bool:
        return self.base(symbol.result) in ("Int", "Real", "Date")

    def enumerated(self, symbol: Symbol) -> bool:
        return symbol.result in self.elements

    def label(self, symbol: Symbol) -> str:
        """A symbol in plain words, for a message."""
        return self.kb.note(symbol.name).label or symbol.meaning or spaced(symbol.name)

    def subject(self, symbol: Symbol) -> str:
        """The same, where a predicate has to read as a noun."""
        note = self.kb.note(symbol.name)
        return (
            f"whether {note.says or symbol.meaning or spaced(symbol.name)}"
            if symbol.result == "Bool" and not symbol.arguments
            else self.label(symbol)
        )

    def says(self, symbol: Symbol, words: frozenset[str]) -> bool:
        """Whether a symbol's name or meaning has one of these words."""
        return not self.stems[symbol.name].isdisjoint(stems(words))

    def giving(self, type_name: str) -> list[Symbol]:
        return [symbol for symbol in self.symbols if symbol.result == type_name]

    def giving_for(self, type_name: str) -> list[Symbol]:
        """The functions whose one argument is of a type."""
        return [symbol for symbol in self.symbols if symbol.arguments == (type_name,) and symbol.result != "Bool"]

    def selector(self, type_name: str) -> str | None:
        """The term for the case's own element of a type, where there is just one such term."""
        found = [symbol for symbol in self.giving(type_name) if not symbol.arguments]
        return spell_term(found[0].name) if len(found) == 1 else None

    def sets_of(self, type_name: str) -> list[Symbol]:
        """The input predicates that pick some elements of a type."""
        return [each for each in self.giving("Bool") if type_name in each.arguments and each.role == "input"]

    def orders(self, symbol: Symbol) -> bool:
        """Whether a symbol gives each element of a type its place in a row."""
        numbered = self.base(symbol.result) == "Int" and len(symbol.arguments) == 1 and not self.units[symbol.name]
        return numbered and symbol.role == "input" and self.says(symbol, thesaurus.ORDER)

    def is_age(self, symbol: Symbol) -> bool:
        return self.numeric(symbol) and self.says(symbol, frozenset({"age", "old"}))

    def of_person(self, symbol: Symbol) -> bool:
        """Whether a symbol seems to describe a person rather than a thing."""
        return symbol.name.lower() == "age" or any(token.person for token in tokenize(symbol.meaning))

    def counts_people(self, symbol: Symbol) -> bool:
        counted = re.search(r"\b(?:number of|how many) (\w+)", symbol.meaning)
        return any(token.person for token in tokenize(symbol.unit or (counted[1] if counted else ""))[:1])

    def outcome_of(self, term: str) -> Symbol | None:
        """The number that a comparison of a term's values is about: the total, else the first that it decides."""
        numbers = [s for s in self.symbols if s.role == "derived" and self.numeric(s) and not s.arguments]
        rules = [rule for rule in self.kb.rules if term.partition("(")[0] in rule.symbols]
        direct = [symbol for symbol in numbers if any(symbol.name in rule.symbols for rule in rules)]
        totals = [s for s in numbers if s.name in self.totals and kind(self.units[s.name]) == "money"]
        return next(iter(totals or direct), None)

    @cached_property
    def in_sterling(self) -> bool:
        """Whether "pounds" is money here."""
        units = {unit.partition("/")[0] for unit in self.units.values() if unit}
        return "GBP" in units and "pound" not in units

    @cached_property
    def described(self) -> dict[str, str]:
        """For each input about a person, the stem of the first word for one in its meaning."""
        inputs = (symbol for symbol in self.symbols if symbol.role == "input")
        return {each.name: token.stem for each in inputs for token in tokenize(each.meaning)[::-1] if token.person}

    @cached_property
    def totals(self) -> set[str]:
        """The derived numbers called a total, and the sums of money that others go into but that go into none."""
        numbers = [s.name for s in self.symbols if s.role != "input" and self.units.get(s.name)]
        parts: set[str] = set()
        wholes: set[str] = set()
        for rule in self.kb.rules:
            named = [name for name in numbers if name in rule.symbols]
            # A KB declares what it derives after what that is derived from.
            alike = [name for name in named[:-1] if kind(self.units[name]) == kind(self.units[named[-1]]) == "money"]
            parts.update(alike)
            wholes.update(named[-1:] if alike else ())
        said = {s.name for s in self.symbols if s.name in numbers and self.says(s, thesaurus.TOTAL)}
        return said | (wholes - parts)

    @cached_property
    def cast(self) -> list[str]:
        """The types whose elements are people."""
        return [name for name in self.elements if any(token.person for token in tokenize(spaced(name))[-1:])]

    @cached_property
    def people(self) -> list[str]:
        """The argument types whose elements are people, or are not all named."""
        taken = {argument for symbol in self.symbols for argument in symbol.arguments}
        unnamed = {declared.name for declared in self.kb.types if declared.open}
        return [
            name
            for name in self.elements
            if name in taken and name in {*self.cast, *unnamed} and not self.selector(name)
        ]

    def permission(self, about: set[str]) -> Symbol | None:
        """The one outcome that says whether a case is allowed, if one of these symbols bears on it."""
        found = [
            symbol
            for symbol in self.giving("Bool")
            if symbol.role == "derived" and not symbol.arguments and self._permits(symbol)
            if not about or about & self._deciding(symbol)
        ]
        return found[0] if len(found) == 1 else None

    def bearing_on(self, names: set[str]) -> list[Symbol]:
        """The inputs that the rules for some outcomes use; every input, for anything but outcomes."""
        asked = [symbol for symbol in self.symbols if symbol.name in names]
        inputs = [symbol for symbol in self.symbols if symbol.role == "input"]
        if not asked or any(symbol.role != "derived" for symbol in asked):
            return inputs
        deciding = set[str]().union(*map(self._deciding, asked))
        return [symbol for symbol in inputs if symbol.name in deciding]

    def _deciding(self, symbol: Symbol) -> set[str]:
        """The symbols in the rules that define an outcome, and so on down."""
        found = {symbol.name}
        derived = [each.name for each in self.symbols if each.role == "derived"]
        for name in reversed(derived[: derived.index(symbol.name) + 1]):
            later = set(derived[derived.index(name) + 1 :])
            rules = [rule for rule in self.kb.rules if name in rule.symbols and name in found]
            defining = [rule for rule in rules if later.isdisjoint(rule.symbols)]
            found.update(each for rule in defining or rules for each in rule.symbols)
        return found

    def _permits(self, symbol: Symbol) -> bool:
        """Whether a name says "allowed" of the whole case, and not of one extra that the case may get."""
        name = {token.stem for token in tokenize(spaced(symbol.name)) if token.content or token.stem in _PERMISSION}
        inputs = [self.stems[each.name] for each in self.symbols if each.role == "input"]
        narrowing = [each for each in name - _PERMISSION if sum(each in own for own in inputs) < 2]
        return (
            bool(name & _PERMISSION) and not narrowing and self.stems[symbol.name].isdisjoint({"not", "requir", "need"})
        )

    def _unit(self, symbol: Symbol) -> str | None:
        """The declared unit, else the one that the name or meaning gives away."""
        if self.base(symbol.result) == "Date":
            return DATE
        if symbol.unit:
            return "day" if symbol.unit == "nights" else unit_of(symbol)
        text = f"{symbol.meaning} {spaced(symbol.name)}".lower()
        named = re.findall(r"\b(?:in|number of|how many) (\w{2,})", text) + re.findall(r"\w{2,}", spaced(symbol.name))
        unit = next(filter(None, (read_unit(word) for word in named if word.endswith("s") or len(word) < 4)), None)
        return unit or ("year" if re.search(r"\bage\b", text) else None)

    def _bounds(self, name: str) -> tuple[float, float]:
        """The limits that rules with no condition put on a number."""
        low, high = -math.inf, math.inf
        term = rf"(?<!\w){re.escape(name)}\((?:[a-z]\w*)?\)"
        for rule in self.kb.rules:
            if name not in rule.symbols or re.search(r"=>|<=|<-|[|~⇒⇔∨]|\bif\b", rule.formula):
                continue
            for sign, number in re.findall(rf"{term} *(=<|<|>=|>) *({_NUMBER})(?= *(?:[&.]|$))", rule.formula):
                low, high = (low, float(number)) if "<" in sign else (float(number), high)
            for number in re.findall(rf"({_NUMBER}) *=?< *{term}", rule.formula):
                low = float(number)
        return low, high
