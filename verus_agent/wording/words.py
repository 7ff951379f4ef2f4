"""Terms, values and facts in the document's own words, from a KB's annotations and notes."""

import re
from collections.abc import Sequence

from verus_agent.logic import Bounds, Facts, KnowledgeBase, Passage, Symbol, Value
from verus_agent.logic.terms import NAME, spell_term, split_term, symbols_in
from verus_agent.wording.formulas import Verbalizer, be, plural
from verus_agent.wording.numbers import amount, day

MAX_BRIEF_WORDS = 3

_PLURALS = {"is": "are", "has": "have", "was": "were", "does": "do", "goes": "go"}
_TAKES_NO_ARTICLE = re.compile(r"\{|(how|what|when|where|whether|which|who) ")
_AUXILIARY = re.compile(r"\b(is|are|was|were|can|may|must|will|should|does|do)\b(?: not\b)?")


def listed(items: Sequence[str], conjunction: str = "and") -> str:
    return "".join(items) if len(items) < 2 else f"{', '.join(items[:-1])} {conjunction} {items[-1]}"


def through(first: str, last: str) -> str:
    """`2 to 5 kilograms`: words that both end in are said once."""
    if first == last:
        return first
    kept, other = first.split(), last.split()
    while len(kept) > 1 and len(other) > 1 and kept[-1] == other.pop():
        kept.pop()
    return f"{' '.join(kept)} to {last}"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def uncapital(text: str) -> str:
    """Lower the first letter of a question, unless it starts an abbreviation or is "I"."""
    return text if re.match(r".[A-Z]|I\b", text) else text[:1].lower() + text[1:]


def plain(name: str) -> str:
    """A name without the marks of code."""
    return name.strip("'").replace("_", " ").strip()


class Words:
    """Says the terms of one KB, and those of `declarations` that a conversation added."""

    def __init__(self, kb: KnowledgeBase, declarations: Sequence[str] = ()) -> None:
        self.kb = kb
        self._symbols = {symbol.name: symbol for symbol in (*_declared(declarations), *kb.symbols)}

    def symbol(self, term: str) -> Symbol | None:
        parts = split_term(term)
        return self._symbols.get(parts[0] if parts else term.strip())

    def news(self, facts: Facts) -> Facts:
        """Without the values of tables, which hold in every case and so say nothing about this one."""
        return {term: value for term, value in facts.items() if (of := self.symbol(term)) and of.role != "table"}

    def defines_added(self, condition: str) -> bool:
        """Whether a condition starts with a symbol that the conversation added, and gives its meaning."""
        first = symbols_in(condition)[:1]
        return bool(first) and self.kb.symbol(first[0]) is None and len(symbols_in(condition)) > 1

    def is_statement(self, term: str) -> bool:
        symbol = self.symbol(term)
        return symbol is not None and symbol.result == "Bool"

    def is_set(self, term: str) -> bool:
        """Whether it is the bare name of a predicate, which asks "who" or "which"."""
        symbol = self.symbol(term)
        return symbol is not None and symbol.result == "Bool" and bool(symbol.arguments) and "(" not in term

    def label(self, term: str) -> str:
        """A term as a noun phrase with no article; a predicate as a clause."""
        if self.symbol(term) is None:
            return self.formula(term).removeprefix("the ")
        name, arguments = split_term(term) or (term.strip(), ())
        return self.apply(name, [self.element(argument) for argument in arguments]).removeprefix(
            "" if self.is_statement(term) else "the "
        )

    def subject(self, term: str) -> str:
        """A term as the subject of a sentence."""
        return self.formula(term) if "(" in term else self.apply(term.strip(), [])

    def topic(self, goal: str) -> str:
        """A term or a statement as something to ask about."""
        symbol = self.symbol(goal)
        statement = symbol.result == "Bool" if symbol else re.search(r"[=<>&|~!?]", re.sub(r"\{.*\}", "", goal))
        return f"whether {self.subject(goal)}" if statement else self.subject(goal)

    def apply(self, name: str, arguments: Sequence[str], holds: bool = True) -> str:
        """A symbol with its arguments already in words: a noun phrase, or for a predicate a clause."""
        symbol = self._symbols.get(name) or Symbol(name=name, result="Int")
        note = self.kb.note(name)
        if symbol.result == "Bool":
            if not holds and note.says_not:
                return _fill(note.says_not, symbol, arguments)
            clause = _fill(note.says or symbol.meaning or plain(name), symbol, arguments)
            return clause if holds else _negate(clause)
        if not symbol.arguments and (result := self.kb.type(symbol.result)) and result.open and symbol.role != "input":
            return symbol.meaning or plain(name)
        phrase = note.label or symbol.meaning.partition(", also ")[0] or plain(name)
        filled = _fill(re.sub(r"^(the|an?) ", "", phrase, flags=re.IGNORECASE), symbol, arguments)
        is_name = phrase[:1].isupper() and phrase[1:2].islower()
        return filled if is_name or _TAKES_NO_ARTICLE.match(phrase) else f"the {filled}"

    def element(self, name: str) -> str:
        return day(name) or plain(name)

    def value(self, term: str | None, value: Value, *, cents: bool = False) -> str:
        """A value with the unit of its term."""
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, str):
            return self.element(value)
        nested = re.fullmatch(rf"({NAME})\((?:[^()]|\([^()]*\))*\)", term or "")
        symbol = self.symbol(nested[1] if nested else term) if term else None
        return amount(value, symbol.unit if symbol else None, cents=cents)

    def fact(self, term: str, value: Value) -> str:
        """In brief: `size 3 cm`."""
        label = self.label(term)
        if isinstance(value, bool) or len(label.split()) > MAX_BRIEF_WORDS or not term.endswith("()"):
            return self.statement(term, value)
        return f"{label} {self._beside_label(term, value)}"

    def facts(self, facts: Facts) -> list[str]:
        """Each fact in brief. A predicate that is given for a whole type is said once, by what it holds for."""
        said: dict[str, str] = {}
        for term, value in facts.items():
            symbol = self.symbol(term)
            if symbol and (members := self._members(symbol, facts)):
                said[symbol.name] = self.holds_for(symbol.name, members, only=True)
            else:
                said[term] = self.fact(term, value)
        return list(said.values())

    def _members(self, symbol: Symbol, facts: Facts) -> list[str]:
        declared = self.kb.type(symbol.arguments[0]) if len(symbol.arguments) == 1 and symbol.result == "Bool" else None
        given = {each: facts.get(spell_term(symbol.name, each)) for each in (declared.elements if declared else ())}
        closed = None not in given.values() and False in given.values()
        return [each for each, value in given.items() if value] if closed else []

    def holds_for(self, predicate: str, members: Sequence[Value], *, only: bool = False) -> str:
        """One clause for several elements: `Ann and Bob are present`."""
        names = ("only " if only else "") + listed([self.value(None, member) for member in members])
        clause = self.apply(predicate, [names])
        if len(members) > 1 and clause.startswith(f"{names} "):
            verb, space, rest = clause.removeprefix(f"{names} ").partition(" ")
            verb = _PLURALS.get(verb) or re.sub(r"(?<=sh|ch|ss)es$|(?<!s)s$", "", re.sub(r"ies$", "y", verb))
            if verb in ("are", "were") and (noun := re.fullmatch(r"an? (\w+(?: \w+)?)", rest)):
                rest = plural(noun[1])
            return f"{names} {verb}{space}{rest}"
        return clause

    def _beside_label(self, term: str, value: Value, *, cents: bool = False) -> str:
        """A value, without a unit that the term's name has already given."""
        symbol = self.symbol(term)
        label = self.label(term).lower().split()
        implied = symbol and (symbol.unit in label or (symbol.unit == "years" and "age" in label))
        return self.value(None if implied else term, value, cents=cents)

    def statement(self, term: str, value: Value, *, cents: bool = False) -> str:
        """As a clause: `the size is 3 cm`."""
        if isinstance(value, bool):
            return self.formula(term if value else f"~({term})")
        subject = self.subject(term)
        return f"{subject} {be(subject)} {self._beside_label(term, value, cents=cents)}"

    def span(self, term: str | None, bounds: Bounds) -> str:
        """An interval: `from 2 to 5`, `more than 2 and at most 5`."""
        cents = any(isinstance(end, float) and end % 1 for end in (bounds.min, bounds.max))
        low, high = (None if end is None else self.value(term, end, cents=cents) for end in (bounds.min, bounds.max))
        if low and high and not (bounds.min_open or bounds.max_open):
            return low if bounds.min == bounds.max else f"from {through(low, high)}"
        dated = isinstance(bounds.min if low else bounds.max, str)
        above = ("on or after", "after") if dated else ("at least", "more than")
        below = ("on or before", "before") if dated else ("at most", "less than")
        ends = [low and f"{above[bounds.min_open]} {low}", high and f"{below[bounds.max_open]} {high}"]
        return " and ".join(filter(None, ends)) or "any value"

    def formula(self, text: str) -> str:
        return Verbalizer(self).say(text)

    def question(self, term: str) -> str:
        """How to ask a person for an input."""
        symbol = self.symbol(term)
        name, arguments = split_term(term) or (term, ())
        if symbol and (written := self.kb.note(name).question):
            return _fill(written, symbol, [self.element(argument) for argument in arguments])
        if self.is_statement(term):
            return f"Is it true that {self.label(term)}?"
        subject = self.subject(term)
        unit = f", in {symbol.unit}" if symbol and symbol.unit and symbol.unit not in subject.split() else ""
        if _TAKES_NO_ARTICLE.match(subject):
            return f"Can you tell me {subject}{unit}?"
        return f"What {be(subject)} {subject}{unit}?"

    def place(self, passage: Passage | None) -> str | None:
        """Where a passage stands: `§4, table`."""
        if passage is None:
            return None
        parts = [
            f"§{passage.number}" if passage.number else "".join(passage.headings[-1:]),
            "table" if passage.kind == "row" else "",
            f"p. {passage.page}" if passage.page else "",
        ]
        return ", ".join(filter(None, parts)) or None


def _declared(declarations: Sequence[str]) -> list[Symbol]:
    pattern = rf"(?:\[(.*?)(?: \(([^()]*)\))?\])?\s*({NAME})\s*:(.*)->\s*({NAME})"
    return [
        Symbol(
            name=found[3],
            meaning=found[1] or "",
            unit=found[2],
            arguments=tuple(re.findall(NAME, found[4])),
            result=found[5],
        )
        for found in (re.search(pattern, declaration) for declaration in declarations)
        if found
    ]


def _fill(template: str, symbol: Symbol, arguments: Sequence[str]) -> str:
    """Put each argument at its `{0}`, else where the text names its type, else at the end."""
    left = []
    for index, type_name in enumerate(symbol.arguments):
        argument = arguments[index] if index < len(arguments) else None
        noun = plain(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", type_name)).lower()
        if f"{{{index}}}" in template:
            template = template.replace(f"{{{index}}}", argument or f"the {noun}")
        elif argument and (found := re.search(rf"\b(the|an?|this|each) {re.escape(noun)}\b", template, re.I)):
            template = template[: found.start()] + argument + template[found.end() :]
        elif argument:
            left.append(argument)
    if len(left) == 1 and symbol.result == "Bool" and re.match(r"(is|has|can|\w+s)\b(?! is\b)", template):
        return f"{left[0]} {template}"
    if not left:
        return template
    return f"{template} ({', '.join(left)})" if symbol.result == "Bool" else f"{template} for {listed(left)}"


def _negate(clause: str) -> str:
    """Only the first verb of a simple clause can safely take the "not"."""
    verb = _AUXILIARY.search(clause)
    if verb is None or re.search(r"\b(and|or|that|who|which|when|if|some|every|all|no)\b", clause):
        return f"it is not the case that {clause}"
    turned = verb[1] if verb[0].endswith(" not") else "cannot" if verb[1] == "can" else f"{verb[1]} not"
    if verb[1] in ("must", "should", "does", "do") and not verb[0].endswith(" not"):
        return f"it is not the case that {clause}"
    return clause[: verb.start()] + turned + clause[verb.end() :]
