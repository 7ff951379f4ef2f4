"""Turns an interpretation into equalities, so that each value can be cited; the library would fold it away."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from verus_agent.engine.formula import BOUND, Atom, Literal, Node, all_of, any_of, equal, make, negate
from verus_agent.engine.language.source import Statement
from verus_agent.engine.language.tokens import Cursor, SourceError, spell
from verus_agent.engine.language.vocabulary import Vocabulary, show, suggest
from verus_agent.engine.limits import MAX_ELEMENTS
from verus_agent.logic import Symbol
from verus_agent.logic.terms import spell_fact

Row = tuple[Literal, ...]


class Entry(NamedTuple):
    formula: str
    text: str
    node: Node


def entries(statement: Statement, vocabulary: Vocabulary) -> Iterator[Entry]:
    """One for each value of a function, and one for its default; one for a whole predicate."""
    cursor = Cursor(statement.tokens)
    name = cursor.next().text
    if name not in vocabulary.symbols:
        raise SourceError(f"`{name}` is not a declared symbol{suggest(name, vocabulary.symbols)}")
    reader = _Reader(cursor, vocabulary.symbols[name], vocabulary, cursor.next().text == ":=")
    is_set = reader.symbol.result == "Bool" and reader.symbol.arguments and cursor.peek().text == "{"
    is_set = is_set and all(token.text != "->" for token in statement.tokens)
    yield from reader.predicate(spell(statement.tokens)) if is_set else reader.function()
    if not cursor.done:
        raise cursor.fail("a full stop")


class _Reader(NamedTuple):
    cursor: Cursor
    symbol: Symbol
    vocabulary: Vocabulary
    is_complete: bool

    def predicate(self, formula: str) -> Iterator[Entry]:
        rows = dict.fromkeys(self._listing())
        if not self.is_complete:
            yield from (self._entry(row, True) for row in rows)
            return
        text = f"{self._label()}: " + (f"only {'; '.join(map(self._words, rows))}" if rows else "none")
        if self.vocabulary.is_listed(self.symbol):
            yield Entry(formula, text, all_of(self._is(row, row in rows) for row in self._domain()))
            return
        variables = [Atom(f"{BOUND}{index}", sort) for index, sort in enumerate(self.symbol.arguments)]
        listed = any_of(all_of(map(equal, variables, row)) for row in rows)
        yield Entry(
            formula, text, make("forall", *variables, equal(self.vocabulary.term(self.symbol, variables), listed))
        )

    def function(self) -> Iterator[Entry]:
        if not self.symbol.arguments and self.cursor.peek().text != "{":
            yield self._entry((), self._value(self.symbol.result))
            return
        rows: set[Row] = set()
        for row in self._listing() if self.cursor.peek().text == "{" else ():
            if row in rows:
                raise SourceError(f"`{self.symbol.name}` is given twice for {self._words(row)}")
            rows.add(row)
            self.cursor.expect("->")
            yield self._entry(row, self._value(self.symbol.result))
        if self.cursor.take("else") or not (rows or self.cursor.done):
            if not self.vocabulary.is_listed(self.symbol):
                raise SourceError("`else` needs arguments whose types list their elements")
            default = self._value(self.symbol.result)
            node = all_of(self._is(row, default) for row in self._domain() if row not in rows)
            shown = show(default, self.vocabulary.root(self.symbol.result))
            yield Entry(f"{self.symbol.name} := else {shown}", f"{self._label()}, otherwise: {shown}", node)
        elif self.is_complete and (domain := self.vocabulary.domain(self.symbol.name)):
            others = (self.vocabulary.term(domain, row) for row in self._domain() if row not in rows)
            yield Entry(
                f"{domain.name} := else false", f"{self._label()}, otherwise: none", all_of(map(negate, others))
            )

    def _listing(self) -> Iterator[Row]:
        self.cursor.expect("{")
        while not self.cursor.take("}"):
            yield (row := self._row())
            if len(row) == 1 and self.cursor.take(".."):
                first, last = row[0], self._value(self.symbol.arguments[0])
                if not (isinstance(first, int) and isinstance(last, int) and last - first < MAX_ELEMENTS):
                    raise SourceError(f"a range here has at most {MAX_ELEMENTS:,} whole numbers")
                yield from ((number,) for number in range(first + 1, last + 1))
            self.cursor.take(",")

    def _row(self) -> Row:
        bracketed = self.cursor.take("(")
        row = []
        for index, sort in enumerate(self.symbol.arguments):
            if index:
                self.cursor.take(",")
            row.append(self._value(sort))
        if bracketed:
            self.cursor.expect(")")
        return tuple(row)

    def _value(self, name: str) -> Literal:
        sort, text = self.vocabulary.sorts[name], self.cursor.peek().text
        if name == "Bool" and self.cursor.take("true", "false"):
            return text == "true"
        value, kind = self.cursor.value()
        if kind == "Int" and sort.root == "Real":
            value, kind = Fraction(value), "Real"
        if (self.vocabulary.elements.get(str(value)) or kind) != sort.root or sort.contains(value) is not True:
            raise SourceError(f"`{text}` is not in {name}")
        return value

    def _domain(self) -> Iterator[Row]:
        return product(*(self.vocabulary.sorts[sort].values or () for sort in self.symbol.arguments))

    def _is(self, row: Row, value: Literal) -> Node:
        domain = self.vocabulary.domain(self.symbol.name)
        has_value = self.vocabulary.term(domain, row) if domain else True
        return all_of([equal(self.vocabulary.term(self.symbol, row), value), has_value])

    def _entry(self, row: Row, value: Literal) -> Entry:
        shown = show(value, self.vocabulary.root(self.symbol.result))
        term = self.vocabulary.spell(self.vocabulary.term(self.symbol, row)) or ""
        words = ("yes" if shown else "no") if isinstance(shown, bool) else f"{shown} {self.symbol.unit or ''}".strip()
        place = f", {self._words(row)}" if row else ""
        return Entry(spell_fact(term, shown), f"{self._label()}{place}: {words}", self._is(row, value))

    def _label(self) -> str:
        return self.symbol.meaning or self.symbol.name.replace("_", " ")

    def _words(self, row: Row) -> str:
        roots = map(self.vocabulary.root, self.symbol.arguments)
        return ", ".join(str(show(value, root)) for value, root in zip(row, roots, strict=True))
