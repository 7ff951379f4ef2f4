"""Runs the Steps of a Plan as Queries: the paper's multi-step mode, with comparisons and multiple choice."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from verus_agent.engine import Engine
from verus_agent.engine.inquiries import deciding_rules, leaders, matters, weighed
from verus_agent.engine.sampling import edges, sample
from verus_agent.logic import Answer, Job, KnowledgeBase, Option, Query, Situation, Step, Value
from verus_agent.logic.terms import spell_value, terms_in

MAX_COMPARED = 64


@dataclass(frozen=True)
class Outcome:
    """What one Step gave, before it is put into words."""

    step: Step
    answer: Answer
    released: tuple[tuple[str, Value], ...] = ()
    """Stated facts that the question varies, and that were set aside for it."""
    rows: tuple[tuple[Value, Answer], ...] = ()
    """The Answer for each value of `step.over`."""
    in_general: bool = False
    """`step.factor` cannot change the goal in this case, but can in others."""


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

    def changes(self, query: Query) -> Answer:
        """The engine changes only facts. Where that finds no way, a value stands in for each stated condition."""
        answer = self.solve(query)
        stated = Situation(conditions=tuple(each for each in query.assume if each in self.situation.conditions))
        if not stated.subjects or answer.verdict != "no" or answer.scenarios:
            return answer
        example = self.solve(query.model_copy(update={"task": "expand", "count": 1, "want": None}))
        values = {term: value for case in example.scenarios for term, value in case.items() if term in stated.subjects}
        definite = Situation.of(query).updated(Situation(facts=values))
        found = self.solve(definite.put_in(query))
        if not found.scenarios:
            return answer
        return found.model_copy(update={"facts": answer.facts, "assumed": answer.assumed, "query": query})

    def _run(self, step: Step, earlier: list[Answer]) -> Outcome:
        step = step.model_copy(update={"query": self.kb.bracketed(step.query)})
        situation = Situation() if step.general else self.situation
        if step.within:
            situation = sum((_at_optimum(_earlier(earlier, number)) for number in step.within), Situation())
            lent = (each for number in step.within if (own := earlier[number - 1].query) for each in own.symbols)
            if not {*self.symbols, *step.query.symbols}.issuperset(lent):
                return Outcome(step, Answer(status="clarify", text="Please ask the rest again, and name that one."))
        varied = _varied(step, self.kb)
        kept = {term: value for term, value in situation.facts.items() if term not in varied}
        base = step.query.model_copy(
            update={
                "facts": kept,
                "assume": situation.conditions,
                "elements": self.elements,
                "symbols": self.symbols,
            }
        )
        query = _inside(base, _with_results(step.query, earlier))
        if step.options:
            return Outcome(step, self._choose(step.options, query))
        if step.over:
            swept = self.sweep(step, step.over, query)
            verdict = weighed(swept.rows, step.weighs) if step.weighs else None
            return replace(swept, answer=swept.answer.model_copy(update={"verdict": verdict})) if verdict else swept
        if step.factor:
            answer = matters(self.solve, self.kb, query, step.factor)
            narrowed = answer.verdict == "no" and bool(answer.facts or answer.assumed)
            anywhere = (
                narrowed and matters(self.solve, self.kb, Situation().put_in(query), step.factor).verdict == "yes"
            )
            return Outcome(step, answer, in_general=anywhere)
        released = tuple(item for item in situation.facts.items() if item[0] not in query.facts)
        return Outcome(step, self._answer(step, query), released)

    def _answer(self, step: Step, query: Query) -> Answer:
        if query.want:
            return self.changes(query)
        if step.quotes_rules:
            return deciding_rules(self.solve, self.kb, query)
        if step.rivals:
            return leaders(self.solve, query, step.rivals)
        answer = self.solve(query)
        # "Which must" asks only for those that are certain.
        certain = query.task == "entail" and query.choices
        return answer.model_copy(update={"possible": (), "needs": ()}) if certain else answer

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
        free = Situation.of(query).without([over]).put_in(query)
        span = self.solve(_inside(free, Query(task="range", term=over)))
        if span.status != "answered":
            return Outcome(step, span)
        exact = edges(free, over, partial(self.engine.solve, self.kb, job=self.job))
        values = step.values or sample(self.kb, over, span, query.facts.get(over), exact)
        if not values:
            return Outcome(step, Answer(status="clarify", text="Which values should I compare?"))
        rows: list[tuple[Value, Answer]] = []
        with self.job.step(f"Solver: {query.task} for {len(values)} values", "tool", over) as progress:
            for value in values[:MAX_COMPARED]:
                case = free.model_copy(update={"facts": free.facts | {over: value}})
                answer = self.engine.solve(self.kb, case, self.job)
                if answer.status in ("clarify", "timeout"):
                    return Outcome(step, answer)
                rows.append((value, answer))
            progress.output = "\n".join(f"{value}: {answer.verdict or answer.value}" for value, answer in rows)
        needs = tuple(dict.fromkeys(term for _, answer in rows for term in answer.needs))
        cut = (f"Only the first {len(rows)} of {len(values)} values are compared.",) if len(rows) < len(values) else ()
        summary = Answer(task=query.task, query=free, needs=needs, facts=free.facts, assumed=free.assume, warnings=cut)
        return Outcome(step, summary, rows=tuple(rows))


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
    given_earlier = Situation(conditions=tuple(each for each in query.assume if "$" in each)).subjects
    if query.task in ("optimize", "range"):
        return given_earlier | {term for term in (query.term, query.report) if term}
    if query.task != "satisfy" or not query.formula or re.search(r"[|?!]|=>|<=", query.formula):
        return given_earlier
    alone = (terms[0] for part in query.formula.split("&") if len(terms := terms_in(part)) == 1)
    return given_earlier | {term for term in alone if (symbol := kb.symbol_of(term)) and symbol.role == "input"}


def _earlier(answers: list[Answer], number: int) -> Answer:
    if not 1 <= number <= len(answers) or answers[number - 1].status != "answered":
        raise _UnsettledError
    return answers[number - 1]


def _at_optimum(answer: Answer) -> Situation:
    """What holds in exactly the scenarios that reach an optimum, so that ties stay ties."""
    if answer.query is None or answer.query.term is None or answer.exact is None:
        raise _UnsettledError
    return Situation.of(answer.query) + Situation(conditions=(f"({answer.query.term}) = {answer.exact}",))


def _with_results(query: Query, earlier: list[Answer]) -> Query:
    """With the values of earlier steps in its formulas, those of its choices too."""
    spell = partial(_value_of, earlier)
    formulas = Query(task=query.task, assume=tuple(query.choices.values())).with_references(spell).assume
    return query.with_references(spell).model_copy(update={"choices": dict(zip(query.choices, formulas, strict=True))})


def _value_of(earlier: list[Answer], number: int) -> str:
    """What `$number` stands for."""
    answer = _earlier(earlier, number)
    if answer.value is None or len(answer.options) > 1:
        raise _UnsettledError
    reported = answer.query is not None and answer.query.report is not None
    return answer.exact if answer.exact and not reported else spell_value(answer.value)
