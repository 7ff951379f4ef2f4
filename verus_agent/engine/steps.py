"""Runs the Steps of a Plan as Queries: the paper's multi-step mode, with comparisons and multiple choice."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from verus_agent.engine import Engine
from verus_agent.engine.sampling import sample
from verus_agent.logic import Answer, Job, KnowledgeBase, Option, Query, Situation, Step, Value
from verus_agent.logic.terms import spell_value, terms_in

MAX_COMPARED = 64

_REFERENCE = re.compile(r"\$(\d+)")


@dataclass(frozen=True)
class Outcome:
    """What one Step gave, before it is put into words."""

    step: Step
    answer: Answer
    released: tuple[tuple[str, Value], ...] = ()
    """Stated facts that the question varies, and that were set aside for it."""
    rows: tuple[tuple[Value, Answer], ...] = ()
    """The Answer for each value of `step.over`."""


class _UnsettledError(Exception):
    """A step builds on an earlier one that gave no single value."""


@dataclass(frozen=True)
class StepRunner:
    """Asks one KB, within one conversation's situation and further vocabulary."""

    engine: Engine
    kb: KnowledgeBase
    situation: Situation
    elements: dict[str, tuple[str, ...]]
    symbols: tuple[str, ...]
    job: Job

    def run(self, steps: Sequence[Step]) -> list[Outcome]:
        """Each step in turn, up to the first conflict or the first one that an earlier result leaves open."""
        outcomes: list[Outcome] = []
        for step in steps:
            try:
                outcomes.append(self._run(step, [outcome.answer for outcome in outcomes]))
            except _UnsettledError:
                break
            if outcomes[-1].answer.status == "conflict" and not step.own:
                break
        unsettled = Answer(status="clarify", text="That question builds on an earlier result that I do not have.")
        return outcomes or [Outcome(steps[0], unsettled)]

    def ask(self, query: Query) -> Answer:
        """One Query within the situation."""
        return self._run(Step(query=query), []).answer

    def solve(self, query: Query) -> Answer:
        """One visible tool call."""
        with self.job.step(f"Solver: {query.task}", "tool", query.model_dump_json(exclude_defaults=True)) as progress:
            answer = self.engine.solve(self.kb, query, self.job)
            progress.output = answer.model_dump_json(exclude_defaults=True, exclude={"query", "kb", "facts", "assumed"})
        return answer

    def _run(self, step: Step, earlier: list[Answer]) -> Outcome:
        situation = Situation() if step.general else self.situation
        varied = _varied(step, self.kb)
        kept = {term: value for term, value in situation.facts.items() if term not in varied}
        pins = tuple(_pin(_earlier(earlier, number)) for number in step.within)
        base = step.query.model_copy(
            update={
                "facts": kept,
                "assume": situation.conditions + pins,
                "elements": self.elements,
                "symbols": self.symbols,
            }
        )
        query = _inside(base, _substitute(step.query, earlier))
        if step.options:
            return Outcome(step, self._choose(step.options, query))
        if step.over:
            return self.sweep(step, step.over, query)
        released = tuple(item for item in situation.facts.items() if item[0] not in query.facts)
        return Outcome(step, self.solve(query), released)

    def _choose(self, options: Sequence[Option], base: Query) -> Answer:
        """The options whose tests all hold. One that the solver cannot settle makes the whole choice unsettled."""
        chosen: dict[str, Answer] = {}
        seen: list[Answer] = []
        for option in options:
            results = [(test, self.solve(_inside(base, test.query))) for test in option.tests]
            seen += [answer for _, answer in results]
            missed = [answer for test, answer in results if test.expect.misses(answer)]
            if missed and all(answer.status in ("timeout", "clarify") for answer in missed):
                return missed[0]
            if results and not missed:
                chosen[option.label] = results[0][1]
        if not chosen and seen and all(answer.status == "conflict" for answer in seen):
            return seen[0]
        blank = Answer(task=base.task, facts=base.facts, assumed=base.assume, query=base)
        only = next(iter(chosen)) if len(chosen) == 1 else None
        return (chosen[only] if only else blank).model_copy(
            update={"status": "answered", "options": tuple(chosen), "value": only, "unit": None}
        )

    def sweep(self, step: Step, over: str, query: Query) -> Outcome:
        """The same question for each value of one term."""
        rest = Situation(facts=query.facts, conditions=query.assume).without([over])
        free = query.model_copy(update={"facts": rest.facts, "assume": rest.conditions})
        span = self.solve(_inside(free, Query(task="range", term=over)))
        if span.status != "answered":
            return Outcome(step, span)
        values = step.values or sample(self.kb, over, span, query.facts.get(over))
        with self.job.step(f"Solver: {query.task} for {len(values)} values", "tool", over) as progress:
            cases = (free.model_copy(update={"facts": free.facts | {over: value}}) for value in values[:MAX_COMPARED])
            rows = tuple((case.facts[over], self.engine.solve(self.kb, case, self.job)) for case in cases)
            progress.output = "\n".join(f"{value}: {answer.verdict or answer.value}" for value, answer in rows)
        if failed := [answer for _, answer in rows if answer.status in ("clarify", "timeout")]:
            return Outcome(step, failed[0])
        needs = tuple(dict.fromkeys(term for _, answer in rows for term in answer.needs))
        summary = {"task": query.task, "query": free, "needs": needs, "facts": free.facts, "assumed": free.assume}
        return Outcome(step, Answer.model_validate(summary), rows=rows)


def _inside(base: Query, query: Query) -> Query:
    """`query`, with the facts, conditions and vocabulary of `base` where it does not override them."""
    conditions = Situation(conditions=base.assume).without(query.facts).conditions
    types = base.elements.keys() | query.elements.keys()
    return query.model_copy(
        update={
            "facts": base.facts | query.facts,
            "assume": _union(conditions, query.assume),
            "without": _union(base.without, query.without),
            "symbols": _union(base.symbols, query.symbols),
            "elements": {name: _union(base.elements.get(name, ()), query.elements.get(name, ())) for name in types},
        }
    )


def _union(first: Sequence[str], second: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*first, *second]))


def _varied(step: Step, kb: KnowledgeBase) -> set[str]:
    """The terms whose stated value would make the question pointless."""
    query = step.query
    if step.options or step.within:
        return set()
    if query.task in ("optimize", "range"):
        return {term for term in (query.term, query.report) if term}
    if query.task != "satisfy" or not query.formula or re.search(r"[|?!]|=>|<=", query.formula):
        return set()
    alone = (terms[0] for part in query.formula.split("&") if len(terms := terms_in(part)) == 1)
    return {term for term in alone if (symbol := kb.symbol_of(term)) and symbol.role == "input"}


def _earlier(answers: list[Answer], number: int) -> Answer:
    if not 1 <= number <= len(answers) or answers[number - 1].status != "answered":
        raise _UnsettledError
    return answers[number - 1]


def _pin(answer: Answer) -> str:
    """The condition that holds in exactly the scenarios that reach an optimum, so that ties stay ties."""
    if answer.query is None or answer.query.term is None or answer.exact is None:
        raise _UnsettledError
    return f"({answer.query.term}) = {answer.exact}"


def _substitute(query: Query, earlier: list[Answer]) -> Query:
    """Put the values of earlier steps in place of `$1`, `$2`…"""

    def value_of(reference: re.Match[str]) -> str:
        answer = _earlier(earlier, int(reference[1]))
        if answer.value is None or len(answer.options) > 1:
            raise _UnsettledError
        reported = answer.query is not None and answer.query.report is not None
        return answer.exact if answer.exact and not reported else spell_value(answer.value)

    def fill(text: str) -> str:
        # Only outside quotes: an element may be named '$1 plan'.
        parts = re.split(r"('[^']*')", text)
        return "".join(part if part.startswith("'") else _REFERENCE.sub(value_of, part) for part in parts)

    update: dict[str, Any] = {
        key: fill(text) for key in ("term", "formula", "report", "want") if (text := getattr(query, key))
    }
    return query.model_copy(update=update | {"assume": tuple(map(fill, query.assume))})
