"""The GBNF grammar for one turn, and its parser. It admits only well-typed facts, with numbers from the turn.

size(Box) = 3 cm        any number of facts, a line each
? max size(Lid)         the goal, in the shape that the task needs
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from verus_agent.logic import KnowledgeBase, Symbol, Task, Value
from verus_agent.logic.terms import NAME, QUOTED, spell_value
from verus_agent.understand.quantities import DATE, Quantity, convert, find_quantities, unit_of
from verus_agent.understand.vocabulary import base_type, is_numeric, relevant_elements

MAX_FACTS = 12

_TERM = rf"{NAME}\((?:{QUOTED}|[^()'])*\)"
_LINE = re.compile(rf"(\? )?(?:(min|max) )?({_TERM})(?: = (.+)| for ({_TERM}))?")
_GOALS: dict[Task | None, tuple[str, ...]] = {
    "propagate": ("term", "fact"),
    "explain": ("term", "fact"),
    "relevance": ("term",),
    "range": ("term",),
    "satisfy": ("fact",),
    "entail": ("fact",),
    "optimize": ("optimum",),
}


class Choice(NamedTuple):
    """A value that the grammar offers, with the quantity of the turn that it comes from."""

    value: Value
    quantity: Quantity | None = None


@dataclass(frozen=True)
class Line:
    term: str
    choice: Choice | None = None
    direction: Literal["min", "max"] | None = None
    report: str | None = None


class Grammar:
    def __init__(self, kb: KnowledgeBase, symbols: Sequence[Symbol], turn: str, task: Task | None) -> None:
        self._kb, self._turn, self._task = kb, turn, task
        self._quantities = find_quantities(turn)
        self._symbols = [symbol for symbol in symbols if all(map(self._arguments, symbol.arguments))]
        self._choices = {symbol.name: self._values(symbol) for symbol in self._symbols}

    def gbnf(self, max_facts: int = MAX_FACTS) -> str:
        """Rules are named by number, since GBNF allows few of the characters that a symbol's name may have."""
        numbered = list(enumerate(self._symbols))
        rules = {f"t{index}": self._term(symbol) for index, symbol in numbered}
        facts = (
            f't{index} " = " ({_any(self._choices[symbol.name])})'
            for index, symbol in numbered
            if self._choices[symbol.name] and symbol.role != "table"
        )
        amounts = " | ".join(f"t{index}" for index, symbol in numbered if self._is_amount(symbol.result))
        optimum = amounts and f'("min " | "max ") ({amounts}) (" for " term)?'
        groups = {"term": " | ".join(rules), "fact": " | ".join(facts), "optimum": optimum}
        rules |= {name: body for name, body in groups.items() if body}
        usable = [shape for shape in _GOALS.get(self._task, ()) if shape in rules]
        stated = f'(fact "\\n"){{0,{max_facts}}} ' if max_facts and "fact" in rules else ""
        root = f'{stated}"? " ({" | ".join([*usable, _any(["none"])])})'
        return "\n".join(f"{name} ::= {body}" for name, body in ({"root": root} | rules).items()) + "\n"

    def parse(self, reply: str) -> tuple[list[Line], Line | None]:
        """The facts and the goal of a reply that the grammar admitted."""
        facts: list[Line] = []
        goal = None
        for match in filter(None, map(_LINE.fullmatch, reply.split("\n"))):
            asked, direction, term, value, report = match.groups()
            choice = self._choices[term.partition("(")[0]][value] if value else None
            line = Line(term, choice, "min" if direction == "min" else "max" if direction else None, report)
            if asked:
                goal = line
            elif line not in facts:
                facts.append(line)
        return facts, goal

    def takers(self, quantity: Quantity) -> list[Symbol]:
        """The symbols that a quantity of the turn could be the value of."""
        fitting = (symbol for symbol in self._symbols if self._spelling(quantity) in self._choices[symbol.name])
        return [symbol for symbol in fitting if symbol.role != "table"]

    def _term(self, symbol: Symbol) -> str:
        arguments = ' ", " '.join(f"({_any(self._arguments(name))})" for name in symbol.arguments)
        return f'{_any([f"{symbol.name}("])} {arguments} ")"'

    def _arguments(self, type_name: str) -> list[str]:
        declared = self._kb.type(type_name)
        return [spell_value(element) for element in relevant_elements(declared, self._turn)] if declared else []

    def _is_amount(self, type_name: str) -> bool:
        return base_type(self._kb, type_name) in ("Int", "Real", "Date")

    def _values(self, symbol: Symbol) -> dict[str, Choice]:
        """By their spelling in the reply. A number is spelled as in the turn."""
        if symbol.result == "Bool":
            return {"true": Choice(True), "false": Choice(False)}
        if self._is_amount(symbol.result):
            fitting = ((quantity, self._fit(quantity, symbol)) for quantity in self._quantities)
            return {self._spelling(found): Choice(value, found) for found, value in fitting if value is not None}
        declared = self._kb.type(symbol.result)
        elements = relevant_elements(declared, self._turn) if declared else ()
        return {spell_value(element): Choice(element) for element in elements}

    def _spelling(self, quantity: Quantity) -> str:
        return " ".join(self._turn[quantity.start : quantity.end].split())

    def _fit(self, quantity: Quantity, symbol: Symbol) -> Value | None:
        """The quantity in the symbol's unit, if it is a value of the symbol's type."""
        if isinstance(quantity.value, str) or not is_numeric(self._kb, symbol.result):
            dated = quantity.unit == DATE and base_type(self._kb, symbol.result) == "Date"
            value = quantity.value if dated and not quantity.other else None
        else:
            value = convert(quantity.value, quantity.unit, unit_of(symbol))
        if isinstance(value, float) and base_type(self._kb, symbol.result) == "Int":
            return None
        declared = self._kb.type(symbol.result)
        return None if declared and declared.elements and str(value) not in declared.elements else value


def _any(texts: Iterable[str]) -> str:
    """One of these literals. All but plain ASCII is escaped."""
    escaped = (re.sub(r"[^ !#-\[\]-~]", lambda match: f"\\U{ord(match[0]):08X}", text) for text in texts)
    return " | ".join(f'"{text}"' for text in escaped)
