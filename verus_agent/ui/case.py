"""The data of the "Your case" pane: every fact with its control, sorted by where the conversation stands."""

from collections.abc import Iterable, Mapping
from itertools import product
from math import prod
from typing import Any

from verus_agent.api import Chat
from verus_agent.logic import Facts, Job, Symbol, Value
from verus_agent.logic.terms import spell_term
from verus_agent.ui.session import heading
from verus_agent.wording import Words, lead
from verus_agent.wording.words import capital, plain

MAX_LISTED_TERMS = 24
"""A symbol with more terms than this gets one row, in which the person picks its arguments."""
MAX_NUMBER_OPTIONS = 12
MAX_CONSEQUENCES = 100

Row = dict[str, Any]


def view(chat: Chat, job: Job) -> dict[str, Any]:
    case = chat.case(job)
    words = Words(chat.kb, chat.conversation.symbols)
    form = _Form(words, chat.conversation.elements)
    known = case.facts | case.supposed
    follows = {term: value for term, value in words.news(case.consequences).items() if term not in known}
    matters = [term for term in case.needs if term not in known]
    placed = {*known, *matters}
    stated = {term: value for term, value in case.facts.items() if term not in case.supposed}
    return {
        "kb": heading(chat.kb),
        "conflict": case.conflict,
        "timed_out": case.timed_out,
        "asked": bool(matters),
        "latest": lead(history[-1].answer) if (history := chat.conversation.history) else None,
        "matters": [form.fact(term) for term in matters],
        "said": form.given(stated, case.assumed),
        "supposed": form.given(case.supposed, case.supposed_conditions),
        "follows": [form.consequence(*fact) for fact in follows.items()][:MAX_CONSEQUENCES],
        "outcomes": [
            {"term": term, "label": form.label(term)} for term in form.terms("derived") if term not in follows
        ],
        "others": [form.fact(term) for term in form.terms("input") if term not in placed],
        "blank_inputs": form.blanks("input"),
        "blank_outcomes": form.blanks("derived"),
    }


class _Form:
    def __init__(self, words: Words, added: Mapping[str, tuple[str, ...]]) -> None:
        self._words = words
        self._kb = words.kb
        self._added = added

    def label(self, term: str) -> str:
        return capital(self._words.label(term))

    def terms(self, role: str) -> list[str]:
        return [
            spell_term(symbol.name, *arguments)
            for symbol in self._kb.symbols
            if symbol.role == role and self._count(symbol) <= MAX_LISTED_TERMS
            for arguments in product(*map(self._elements, symbol.arguments))
        ]

    def fact(self, term: str, value: Value | None = None) -> Row:
        symbol = self._words.symbol(term)
        field = self._field(symbol.result, symbol.unit) if symbol else None
        meaning = symbol.meaning if symbol else ""
        return {"term": term, "label": self.label(term), "meaning": meaning, "value": value, "field": field}

    def given(self, facts: Facts, conditions: Iterable[str]) -> list[Row]:
        """A condition has no control: it can only be removed."""
        return [
            *(self.fact(*fact) for fact in facts.items()),
            *({"term": each, "label": capital(self._words.formula(each)), "field": None} for each in conditions),
        ]

    def consequence(self, term: str, value: Value) -> Row:
        return {"term": term, "label": self.label(term), "words": capital(self._words.value(term, value, cents=True))}

    def blanks(self, role: str) -> list[Row]:
        return [
            {
                "symbol": symbol.name,
                "label": self.label(symbol.name),
                "arguments": [(capital(plain(name)), self._field(name)) for name in symbol.arguments],
                "field": self._field(symbol.result, symbol.unit) if role == "input" else None,
            }
            for symbol in self._kb.symbols
            if symbol.role == role and (self._count(symbol) > MAX_LISTED_TERMS or self._is_open(symbol))
        ]

    def _count(self, symbol: Symbol) -> int:
        return prod(len(self._elements(name)) for name in symbol.arguments)

    def _is_open(self, symbol: Symbol) -> bool:
        return any(
            (found := self._kb.type(name)) is None or found.open or not found.elements for name in symbol.arguments
        )

    def _elements(self, type_name: str) -> list[Value]:
        declared = self._kb.type(type_name)
        names = dict.fromkeys([*(declared.elements if declared else ()), *self._added.get(type_name, ())])
        if declared and declared.base in ("Int", "Real"):
            return [int(name) if name.lstrip("-").isdecimal() else float(name) for name in names]
        return list(names)

    def _field(self, type_name: str, unit: str | None = None) -> Row:
        """The control that suits a type."""
        if type_name == "Bool":
            return {"control": "switch", "options": [(True, "Yes"), (False, "No")]}
        declared = self._kb.type(type_name)
        base = declared.base if declared else type_name
        elements = self._elements(type_name)
        if declared and not declared.open and elements and (base is None or len(elements) <= MAX_NUMBER_OPTIONS):
            worded = [
                (each, " ".join(filter(None, [self._words.value(None, each), base and unit]))) for each in elements
            ]
            return {"control": "select", "options": worded}
        control = {"Int": "number", "Real": "number", "Date": "date"}.get(base or "", "text")
        return {"control": control, "whole": base == "Int", "unit": unit if control == "number" else None}
