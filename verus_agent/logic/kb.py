"""A knowledge base: one plain FO(·) file, what the engine finds in it, and what is known beside it."""

from typing import Literal

from verus_agent.logic.query import Query
from verus_agent.logic.record import Record
from verus_agent.logic.report import Report
from verus_agent.logic.terms import split_term, symbols_in

Role = Literal["input", "derived", "table"]


class Passage(Record):
    """A quotable piece of a document: a paragraph, a list item or a table row."""

    id: str
    """Made from the text, so that an unchanged passage keeps it in a revised document."""
    text: str
    kind: Literal["paragraph", "item", "row"] = "paragraph"
    headings: tuple[str, ...] = ()
    """The headings above it, outermost first."""
    number: str | None = None
    """The document's own number for it or for its section: `4`, `2.1(a)`."""
    lead_in: str | None = None
    """The sentence that introduces a list item."""
    columns: tuple[str, ...] = ()
    """The column names of a table row."""
    page: int | None = None
    source: str = ""
    """The name of its file."""


class Type(Record):
    """A declared type."""

    name: str
    elements: tuple[str, ...] = ()
    """Unquoted names, or numbers as text. Empty for an open type, and for a range too long to list."""
    base: Literal["Int", "Real", "Date"] | None = None
    """Set when the elements are numbers or dates."""
    open: bool = False


class Symbol(Record):
    """A declared predicate or function."""

    name: str
    arguments: tuple[str, ...] = ()
    result: str
    """`Bool`, `Int`, `Real`, `Date` or a declared type."""
    meaning: str = ""
    """The annotation without its unit."""
    unit: str | None = None
    role: Role = "input"


class Rule(Record):
    """A sentence, one rule of a definition, or one interpretation in a structure."""

    id: str
    """Made from the formula, so that an unchanged rule keeps it in a new version."""
    formula: str
    text: str = ""
    """What an explanation quotes: the passage, else the annotation."""
    line: int = 0
    symbols: tuple[str, ...] = ()
    passage: str | None = None
    flags: tuple[str, ...] = ()
    """Why it deserves less trust: `assumed`, `repaired`, `suspect`."""


class SymbolNote(Record):
    """How people speak of a symbol. `{0}`, `{1}` stand for its arguments."""

    label: str = ""
    """A short noun phrase with no article."""
    synonyms: tuple[str, ...] = ()
    question: str = ""
    """How to ask a person for an input."""
    says: str = ""
    """A predicate as a clause addressed to the person."""
    says_not: str = ""


class Notes(Record):
    """What helps the cheap readers and the wording, written once when the KB is built. All of it is optional."""

    title: str = ""
    summary: str = ""
    notice: str = ""
    """A caution to show with the KB."""
    symbols: dict[str, SymbolNote] = {}
    elements: dict[str, tuple[str, ...]] = {}
    """Other words for each element."""
    starters: tuple[str, ...] = ()


class KBRef(Record):
    """Names one immutable version. Bundled KBs and plain files have no owner."""

    name: str
    version: int = 1
    owner: str | None = None


class KnowledgeBase(Record):
    """`code` is the whole logic; `types`, `symbols` and `rules` are the engine's outline of it."""

    name: str = ""
    version: int = 1
    owner: str | None = None
    code: str
    types: tuple[Type, ...] = ()
    symbols: tuple[Symbol, ...] = ()
    rules: tuple[Rule, ...] = ()
    passages: tuple[Passage, ...] = ()
    notes: Notes = Notes()
    report: Report = Report()

    @property
    def ref(self) -> KBRef:
        return KBRef(name=self.name, version=self.version, owner=self.owner)

    def symbol(self, name: str) -> Symbol | None:
        return next((symbol for symbol in self.symbols if symbol.name == name), None)

    def symbol_of(self, term: str) -> Symbol | None:
        """The symbol that a term or bare name applies; None for a compound term."""
        if parts := split_term(term):
            return self.symbol(parts[0])
        return None if symbols_in(term) else self.symbol(term.strip())

    def bracketed(self, query: Query) -> Query:
        """With `size()` for a goal that was given as `size`."""
        bare = {symbol.name for symbol in self.symbols if not symbol.arguments}
        goals = {"term": query.term, "report": query.report}
        return query.model_copy(update={key: f"{name}()" for key, name in goals.items() if name in bare})

    def type(self, name: str) -> Type | None:
        return next((declared for declared in self.types if declared.name == name), None)

    def rule(self, rule_id: str | None) -> Rule | None:
        return next((rule for rule in self.rules if rule.id == rule_id), None)

    def passage(self, passage_id: str | None) -> Passage | None:
        return next((passage for passage in self.passages if passage.id == passage_id), None)

    def note(self, symbol: str) -> SymbolNote:
        return self.notes.symbols.get(symbol, SymbolNote())


class KBEntry(Record):
    """One line in a list of knowledge bases."""

    ref: KBRef
    """Its newest version."""
    title: str = ""
    shared: bool = False
