"""Multiple choice: each option becomes tests for the solver, and is chosen only if all of them hold."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from verus_agent.logic import Example, Expectation, Option, Query, Task, Value, Verdict
from verus_agent.logic.expectation import TOLERANCE
from verus_agent.logic.query import MAX_SCENARIOS
from verus_agent.logic.terms import spell_fact, symbols_in
from verus_agent.understand.llm.reply import OptionReply, StepReply
from verus_agent.understand.llm.statements import Statements

MAX_ROUNDING = 0.5

_LISTED = re.compile(r"^[ \t]*\(?([A-Z])[).:][ \t]+(.+)$", re.MULTILINE)
_MODALITIES: dict[str, tuple[Task, str, Verdict]] = {
    "could": ("satisfy", "{}", "yes"),
    "cannot": ("satisfy", "{}", "no"),
    "must": ("entail", "{}", "yes"),
    "need_not": ("satisfy", "~({})", "yes"),
}


def listed_options(turn: str) -> dict[str, str]:
    """The lines `A) ...`, `B) ...` of a turn, by label."""
    listed = dict(_LISTED.findall(turn))
    return listed if {"A", "B"} <= listed.keys() else {}


@dataclass(frozen=True)
class OptionTests:
    """Builds the options of one step. The step's facts and conditions are added to each test when it runs."""

    step: StepReply
    query: Query
    statements: Statements
    definitions: tuple[str, ...]

    def options(self, turn: str) -> tuple[Option, ...]:
        texts = listed_options(turn)
        if missing := texts.keys() - self.step.options.keys():
            raise ValueError(f"Translate every option; {', '.join(sorted(missing))} is missing.")
        return tuple(
            Option(label=label, text=texts.get(label, "").strip(), tests=tuple(self._tests(option)))
            for label, option in self.step.options.items()
        )

    def _tests(self, option: OptionReply) -> Iterable[Example]:
        if isinstance(option, dict):
            listed = {modality: [given] if isinstance(given, str) else given for modality, given in option.items()}
            return [self._modal(modality, formula) for modality, formulas in listed.items() for formula in formulas]
        if self.step.test is None:
            return self._results(option)
        if self.step.test == "determined":
            return [_test(Query(task="entail", choices=self._assignments()), count=option)]
        if not isinstance(option, str):
            raise ValueError('With "test", each option is one formula.')
        if self.step.test == "determines":
            return self._determines(self.statements.formula(option))
        if self.step.test == "replaces":
            return self._replaces(self.statements.formula(option))
        return [self._modal(self.step.test, option)]

    def _modal(self, modality: str, formula: str) -> Example:
        task, shape, verdict = _MODALITIES[modality]
        return _test(Query(task=task, formula=shape.format(self.statements.formula(formula))), verdict=verdict)

    def _results(self, option: Value | tuple[Value, ...]) -> list[Example]:
        """The option is a possible answer to the step's own question."""
        query = self.query
        if self.step.task is None:
            raise ValueError('A step with "options" needs a "test" or a "task".')
        if isinstance(option, tuple):
            return [_test(query, options=option)]
        if query.formula and not query.choices and query.task != "expand":
            return self._verdict(query.formula, "yes" if option is True else "no" if option is False else option)
        if isinstance(option, int) and (query.choices or query.task in ("range", "expand")):
            enough = {"count": min(option + 1, MAX_SCENARIOS)} if query.task == "expand" else {}
            return [_test(query.model_copy(update=enough), count=option)]
        if query.choices or query.task == "range":
            return [_test(query, options=(option,))]
        return [_test(query, value=self.statements.value(query.report or query.term or "", option))]

    def _verdict(self, formula: str, verdict: object) -> list[Example]:
        """A statement that stays open is `uncovered` when nothing ties it to the rules, and `depends` otherwise."""
        if verdict not in ("yes", "no", "depends", "uncovered"):
            raise ValueError('An option about a formula is "yes", "no", "depends" or "uncovered".')
        tied = {symbol.name for symbol in self.statements.kb.symbols}.union(*map(symbols_in, self.definitions))
        uncovered = "uncovered" in self.step.options.values() and tied.isdisjoint(symbols_in(formula))
        if verdict == ("depends" if uncovered else "uncovered"):
            return []
        return [_test(self.query, verdict="depends" if verdict == "uncovered" else verdict)]

    def _determines(self, formula: str) -> Iterator[Example]:
        return (_test(Query(task="propagate", term=term, assume=(formula,)), fixed=True) for term in self._terms())

    def _assignments(self) -> dict[str, str]:
        """Each term with each of its values; as many are entailed as there are fixed terms."""
        formulas = [spell_fact(term, value) for term in self._terms() for value in self.statements.values(term)]
        return {formula: formula for formula in formulas}

    def _terms(self) -> list[str]:
        if not self.step.terms:
            raise ValueError(f'"{self.step.test}" needs "terms".')
        return [term for name in self.step.terms for term in ([name] if "(" in name else self.statements.terms(name))]

    def _replaces(self, formula: str) -> Iterator[Example]:
        """Given the other rules, each of the two entails the other."""
        if not (self.query.without and self.query.formula):
            raise ValueError('"replaces" needs the id of the rule in "without", and the rule as "formula".')
        for premise, conclusion in ((self.query.formula, formula), (formula, self.query.formula)):
            yield _test(Query(task="entail", assume=(premise,), formula=conclusion), verdict="yes")


def _test(query: Query, **expected: Any) -> Example:
    """An option may be rounded, but not to another whole number: 2021 is no match for 2024."""
    values = (expected.get("value"), *expected.get("options", ()))
    shares = (MAX_ROUNDING / abs(value) for value in values if isinstance(value, int | float) and value)
    return Example(query=query, expect=Expectation(tolerance=min([TOLERANCE, *shares]), **expected))
