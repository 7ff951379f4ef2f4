"""The types and symbols of a knowledge base, and the ground terms and values that they allow."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from difflib import get_close_matches
from fractions import Fraction
from functools import cached_property
from itertools import product
from math import prod

from verus_agent.engine.formula import Atom, Call, Literal, Node, Op, all_of, any_of, compare, equal, is_literal
from verus_agent.logic import Symbol, Type, Value
from verus_agent.logic.terms import spell_term

NUMERIC = ("Int", "Real", "Date")
BUILT_IN = ("Bool", *NUMERIC)
MAX_NAMED_TERMS = 2_000
"""Of one symbol over open types."""


@dataclass
class Sort:
    """A type, with what the solver needs to know of it."""

    name: str
    root: str
    """The built-in type or the outermost declared type that it is part of."""
    values: tuple[Literal, ...] | None = None
    """None when they cannot be listed."""
    spans: tuple[tuple[int, int], ...] = ()
    """The bounds of a range that is too long to list."""
    open: bool = False

    @cached_property
    def members(self) -> frozenset[Literal]:
        return frozenset(self.values or ())

    def contains(self, node: Node) -> Node:
        """The formula that says that a term of the root type is in this one."""
        if self.values is not None:
            return node in self.members if is_literal(node) else any_of(equal(node, value) for value in self.values)
        inside = [all_of([compare("=<", low, node), compare("=<", node, high)]) for low, high in self.spans]
        return any_of(inside) if inside else True

    def outline(self) -> Type:
        listed = (show(value, self.root) for value in self.values or ())
        base = self.root if self.root in NUMERIC else None
        return Type.model_validate({"name": self.name, "elements": map(str, listed), "base": base, "open": self.open})


def _built_in() -> dict[str, Sort]:
    return {name: Sort(name, name, (True, False) if name == "Bool" else None) for name in BUILT_IN}


@dataclass
class Vocabulary:
    sorts: dict[str, Sort] = field(default_factory=_built_in)
    symbols: dict[str, Symbol] = field(default_factory=dict)
    elements: dict[str, str] = field(default_factory=dict)
    """The root type of each element."""

    @cached_property
    def positions(self) -> dict[str, int]:
        """Of the symbols, once all are declared."""
        return {name: index for index, name in enumerate(self.symbols)}

    @cached_property
    def has_empty_type(self) -> bool:
        return any(sort.values == () for sort in self.sorts.values())

    def root(self, sort: str) -> str:
        return self.sorts[sort].root

    def is_name(self, name: str) -> bool:
        """Whether this is a constant of an open type, which may be written without `()`."""
        symbol = self.symbols.get(name)
        return symbol is not None and not symbol.arguments and self.sorts[symbol.result].open

    def domain(self, name: str) -> Symbol | None:
        """For a partial function, the predicate that says where it has a value."""
        found = self.symbols.get(f"dom_{name}")
        return found if found and (found.arguments, found.result) == (self.symbols[name].arguments, "Bool") else None

    def is_listed(self, symbol: Symbol) -> bool:
        return all(self.sorts[sort].values is not None for sort in symbol.arguments)

    def size(self, sorts: Iterable[str]) -> int:
        """How many tuples the listed types among these have."""
        return prod(len(values) for sort in sorts if (values := self.sorts[sort].values) is not None)

    def named(self, sort: str) -> Sequence[Node]:
        """The values of a listed type; the constants that name things of an open one."""
        if not self.sorts[sort].open:
            return self.sorts[sort].values or ()
        return [Atom(f"{s.name}()", sort) for s in self.symbols.values() if s.result == sort and not s.arguments]

    def term(self, symbol: Symbol, args: Sequence[Node]) -> Atom | Call:
        """A symbol applied to arguments; these are values in its domain if that is listed."""
        if not self.is_listed(symbol):
            return Call(symbol.name, symbol.result, tuple(args))
        return Atom(self._spell(symbol, args), symbol.result)

    def terms(self, symbol: Symbol) -> list[Atom | Call]:
        """Every application of a symbol to things that have a name."""
        domains = [self.named(sort) for sort in symbol.arguments]
        if not self.is_listed(symbol) and prod(map(len, domains)) > MAX_NAMED_TERMS:
            return []
        return [self.term(symbol, args) for args in product(*domains)]

    def spell(self, term: Node) -> str | None:
        """A term as the key of a fact; None unless it is a symbol applied to named things."""
        if isinstance(term, Atom):
            return term.key if term.key.partition("(")[0] in self.symbols else None
        if isinstance(term, Call) and all(is_literal(arg) or self._is_named(arg) for arg in term.args):
            return self._spell(self.symbols[term.key], term.args)
        return None

    def _is_named(self, node: Node) -> bool:
        return isinstance(node, Atom) and self.is_name(node.key.removesuffix("()"))

    def _spell(self, symbol: Symbol, args: Sequence[Node]) -> str:
        shown = (show(arg, self.root(sort)) for arg, sort in zip(args, symbol.arguments, strict=True))
        return spell_term(symbol.name, *shown)

    def root_of(self, node: Node) -> str:
        """The root type of a term. A literal date is an Int here."""
        if isinstance(node, Atom | Call):
            return self.root(node.sort)
        if isinstance(node, str):
            return self.elements[node]
        if not isinstance(node, Op):
            return "Bool" if isinstance(node, bool) else "Int" if isinstance(node, int) else "Real"
        parts = {"if": node.args[1:], "min": node.args[::2], "max": node.args[::2]}.get(node.name)
        if parts is None and node.name not in ("+", "-", "*"):
            return {"/": "Real", "div": "Int", "mod": "Int"}.get(node.name, "Bool")
        roots = [self.root_of(part) for part in parts or node.args]
        return "Real" if "Real" in roots else roots[0]


def show(value: Node, root: str) -> Value:
    """A literal, or a named thing, as it stands in an Answer."""
    if isinstance(value, Atom):
        return value.key.removesuffix("()")
    if isinstance(value, bool | str):
        return value
    if not isinstance(value, int | Fraction):
        raise TypeError(f"not a value: {value}")
    if root == "Date":
        return date.fromordinal(min(max(int(value), 1), date.max.toordinal())).isoformat()
    return int(value) if value.denominator == 1 else float(value)


def exact(number: int | float | str) -> Fraction:
    """A float means its decimal text."""
    return Fraction(Decimal(str(number)))


def suggest(name: str, known: Iterable[str]) -> str:
    close = get_close_matches(name, list(known), 1)
    return f" (did you mean `{close[0]}`?)" if close else ""
