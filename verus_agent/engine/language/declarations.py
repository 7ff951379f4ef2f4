"""Reads the declarations of a vocabulary, keeping the annotations and role comments that the library would drop."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

from verus_agent.engine.formula import Literal
from verus_agent.engine.language.source import Source
from verus_agent.engine.language.tokens import KEYWORDS, Cursor, SourceError, Token, tokenize
from verus_agent.engine.language.vocabulary import NUMERIC, Sort, Vocabulary, suggest
from verus_agent.engine.limits import MAX_ELEMENTS, MAX_INSTANCES
from verus_agent.logic import Symbol
from verus_agent.logic.terms import NAME

_ROLE = re.compile(r"//\s*(input|derived|table)\b", re.IGNORECASE)
_UNIT = re.compile(r"(.*?) ?\(([^()]*)\)")
_SIGNATURE = "a symbol is declared as `name : A * B -> C`, a constant as `name : () -> C`"


@dataclass
class Declarations:
    """Builds a Vocabulary; a declaration that fails is noted in `source.errors` and skipped."""

    source: Source
    further: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Elements to add, by type."""
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    with_role: set[str] = field(default_factory=set)
    failed: set[str] = field(default_factory=set)
    """Names whose declaration failed, so that their uses are not reported as well."""
    instances: int = 0

    def read(self, tokens: Sequence[Token], comments: Mapping[int, str]) -> None:
        cursor = Cursor(tokens)
        while not cursor.done:
            note = cursor.note()
            start, line = cursor.position, cursor.line
            try:
                if cursor.peek().text == "type" and cursor.peek(1).text not in (":", ","):
                    self._type(cursor)
                else:
                    self._symbols(cursor, note, comments)
            except SourceError as error:
                cursor.position = start + 1
                depth = 0
                while not cursor.done and (cursor.line == line or depth > 0):
                    text = cursor.next().text
                    depth += (text == "{") - (text == "}")
                names = {token.name for token in tokens[start : cursor.position] if token.name}
                if not names & self.failed:
                    self.source.errors.append(SourceError(str(error), line, error.kind))
                self.failed |= names - {"type", *self.vocabulary.sorts, *self.vocabulary.symbols}

    def read_further(self, text: str) -> None:
        """Declarations that a Query adds. One that repeats the knowledge base's own is harmless."""
        tokens = tokenize(text)
        before = dict(self.vocabulary.symbols)
        code = [token for token in tokens if token.kind != "comment"]
        repeated = next((before.get(token.text) for token in code if token.kind != "note"), None)
        if repeated:
            del self.vocabulary.symbols[repeated.name]
        self.read(code, {token.line: token.text for token in tokens if token.kind == "comment"})
        if repeated:
            again = self.vocabulary.symbols.get(repeated.name, repeated)
            self.vocabulary.symbols = {**before, **self.vocabulary.symbols, repeated.name: repeated}
            if (again.arguments, again.result) != (repeated.arguments, repeated.result):
                raise SourceError(f"`{repeated.name}` is already declared, with other types")

    def name_things(self) -> list[list[Symbol]]:
        """Declare the further elements of open types as constants; give them type by type."""
        groups = []
        for sort, names in self.further.items():
            if sort in self.failed or not self._sort(sort).open:
                continue
            for name in names:
                if not re.fullmatch(NAME, name) or name in KEYWORDS:
                    raise SourceError(f"`{name}` cannot name a thing of the open type {sort}: use one plain word")
                if not (self.vocabulary.is_name(name) and self.vocabulary.symbols[name].result == sort):
                    self._add(Symbol(name=name, result=sort, meaning=name, role="table"), True)
            groups.append([self.vocabulary.symbols[name] for name in dict.fromkeys(names)])
        return groups

    def _claim(self, name: str, beside: str | None = None) -> None:
        vocabulary = self.vocabulary
        if name == beside or name in vocabulary.sorts or name in vocabulary.symbols or name in vocabulary.elements:
            raise SourceError(f"`{name}` is declared twice: every type, symbol and element needs a name of its own")

    def _sort(self, name: str) -> Sort:
        if name not in self.vocabulary.sorts:
            hint = suggest(name, self.vocabulary.sorts)
            raise SourceError(f"unknown type `{name}`{hint}: use Bool, Int, Real, Date or a type declared earlier")
        return self.vocabulary.sorts[name]

    def _type(self, cursor: Cursor) -> None:
        cursor.next()
        name = cursor.name("the name of the type")
        self._claim(name)
        if cursor.peek().text in ("=", "{"):
            raise cursor.fail("`:=`")
        listing = cursor if cursor.take(":=") else self._listed_elsewhere(name)
        sort = _enumeration(name, listing) if listing else Sort(name, name, open=True)
        if listing and listing is not cursor and not listing.done:
            raise listing.fail("a full stop")
        if cursor.take("<:"):
            sort = self._subtype(sort, self._sort(cursor.name("a type")))
        if not sort.open and name in self.further:
            sort = self._extended(sort, self.further[name])
        if len(sort.values or ()) > MAX_ELEMENTS:
            raise SourceError(f"{name} has more elements than the limit of {MAX_ELEMENTS:,}", kind="limit")
        named = map(str, sort.values or ()) if sort.root not in NUMERIC else ()
        new = [element for element in named if self.vocabulary.elements.get(element) != sort.root]
        for element in new:
            self._claim(element, beside=name)
        self.vocabulary.sorts[name] = sort
        self.vocabulary.elements |= dict.fromkeys(new, sort.root)

    def _listed_elsewhere(self, name: str) -> Cursor | None:
        """The elements that a structure gives to a type."""
        for statement in self.source.statements:
            if statement.is_interpretation and statement.tokens[0].text == name:
                self.source.statements.remove(statement)
                return Cursor(statement.tokens[2:])
        return None

    def _subtype(self, sort: Sort, parent: Sort) -> Sort:
        if sort.open or parent.open:
            raise SourceError("a subtype and its parent must list their elements: use a predicate instead")
        numeric = parent.root in NUMERIC
        for value in sort.values or ():
            if isinstance(value, str) == numeric or parent.contains(value) is not True:
                raise SourceError(f"{value} is not in {parent.name}")
        return replace(sort, root=parent.root)

    def _extended(self, sort: Sort, names: Sequence[str]) -> Sort:
        if sort.root in NUMERIC:
            raise SourceError(f"{sort.name} is a type of numbers or dates, so it takes no further elements")
        if any(not name.strip() or re.search(r"['\n\0]", name) for name in names):
            raise SourceError("the name of an element cannot be empty or hold a quote")
        parent = self.vocabulary.sorts.get(sort.root)
        if parent:
            self.vocabulary.sorts[parent.name] = self._extended(replace(parent, root=""), names)
            self.vocabulary.sorts[parent.name].root = parent.root
        return replace(sort, values=tuple(dict.fromkeys([*(sort.values or ()), *names])))

    def _symbols(self, cursor: Cursor, note: str, comments: Mapping[int, str]) -> None:
        names = [cursor.name(f"a declaration ({_SIGNATURE})")]
        while cursor.take(","):
            names.append(cursor.name("a name"))
        cursor.expect(":", _SIGNATURE)
        partial = cursor.peek().text == "partial"
        cursor.take("partial", "total")
        arguments = self._arguments(cursor)
        cursor.expect("->", _SIGNATURE)
        line = cursor.line
        result = self._sort(cursor.name("a type")).name
        if cursor.peek().text == ".":
            raise SourceError("a declaration takes no full stop")
        if cursor.peek().text == "(":
            raise SourceError("`(domain: ...)` and `(codomain: ...)` are not supported: state them in a sentence")
        role = _ROLE.match(comments.get(line, "")) if cursor.peek().line != line else None
        meaning, unit = parts.groups() if (parts := _UNIT.fullmatch(note)) else (note, None)
        if self.vocabulary.root(result) not in NUMERIC:
            meaning, unit = note, None
        for name in names:
            fields = {"name": name, "arguments": arguments, "result": result, "meaning": meaning, "unit": unit or None}
            self._add(Symbol.model_validate({**fields, "role": role[1].lower() if role else "input"}), bool(role))
            if partial:
                known = f"{meaning or name} has a value"
                self._add(Symbol(name=f"dom_{name}", arguments=arguments, result="Bool", meaning=known), False)

    def _arguments(self, cursor: Cursor) -> tuple[str, ...]:
        bracketed = cursor.take("(")
        arguments = []
        while cursor.peek().kind == "name":
            arguments.append(self._sort(cursor.next().text).name)
            if not cursor.take("*"):
                break
        if bracketed:
            cursor.expect(")", _SIGNATURE)
        return tuple(arguments)

    def _add(self, symbol: Symbol, with_role: bool) -> None:
        self._claim(symbol.name)
        size = self.vocabulary.size(symbol.arguments)
        if self.instances + size > MAX_INSTANCES:
            message = f"with `{symbol.name}`, the symbols have more instances than the limit of {MAX_INSTANCES:,}"
            raise SourceError(f"{message}: use smaller types or fewer arguments", kind="limit")
        self.instances += size
        self.vocabulary.symbols[symbol.name] = symbol
        if with_role:
            self.with_role.add(symbol.name)


def _enumeration(name: str, cursor: Cursor) -> Sort:
    if cursor.take("constructed"):
        cursor.expect("from")
    cursor.expect("{", "a type lists its elements; for numbers use Int or Real itself")
    values: list[Literal] = []
    spans: list[tuple[int, int]] = []
    kinds = set()
    while not cursor.take("}"):
        value, kind = cursor.value()
        kinds.add(kind)
        if cursor.peek().text == "(":
            raise SourceError("an element cannot have arguments: use a type and a function instead")
        if cursor.take(".."):
            last, last_kind = cursor.value()
            if not isinstance(value, int) or not isinstance(last, int) or last_kind != kind or last < value:
                raise SourceError(
                    "a range runs upward between whole numbers or dates: for others use Real, with bounds"
                )
            spans.append((value, last))
        else:
            values.append(value)
        if cursor.peek().text != "}":
            cursor.expect(",", "write a name of several words in single quotes")
    root = "Real" if kinds == {"Int", "Real"} else next(iter(kinds), "Element")
    if len(kinds) > 1 and kinds != {"Int", "Real"}:
        raise SourceError("a type cannot mix names, numbers and dates: write a number as a name, in single quotes")
    if root == "Element":
        return Sort(name, name, tuple(dict.fromkeys(values)))
    if root != "Real" and sum(last - first + 1 for first, last in spans) > MAX_ELEMENTS:
        return Sort(name, root, spans=(*spans, *((int(value), int(value)) for value in values)))
    for first, last in spans:
        values.extend(range(first, min(last, first + MAX_ELEMENTS) + 1))
    return Sort(name, root, tuple(sorted({Fraction(value) if root == "Real" else int(value) for value in values})))
