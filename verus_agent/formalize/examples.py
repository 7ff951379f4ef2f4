"""Test cases that the LLM writes from the passages, without seeing the formulas, and that the solver runs."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import Field, ValidationError

from verus_agent.engine import Engine
from verus_agent.formalize.asking import Asker, UnusableReplyError, concurrently
from verus_agent.formalize.excerpts import Excerpt, excerpts_of, passage_ids, sections_of, show_excerpts
from verus_agent.formalize.replies import cited, read_objects
from verus_agent.formalize.vocabulary import Vocabulary
from verus_agent.logic import Answer, Example, Expectation, Facts, Finding, Job, KnowledgeBase, Query, Record, Value
from verus_agent.logic.terms import spell_fact, split_term, symbols_in
from verus_agent.models import LanguageModel
from verus_agent.wording import Words

MAX_CASES = 80
"""For one section."""

_DECIDED: tuple[Literal["answered", "conflict"], ...] = ("answered", "conflict")


class _Case(Record):
    labels: tuple[str, ...] = Field(alias="from")
    case: str = ""
    given: Facts = {}
    then: dict[str, Value | None] | Literal["possible", "impossible"]


@dataclass(frozen=True)
class Failure:
    example: Example
    finding: Finding
    consulted: tuple[str, ...]
    """The ids of the rules by which the solver reached its answer."""
    in_symbols: str
    """The finding's message for the LLM that repairs it."""


def check_examples(kb: KnowledgeBase, llm: LanguageModel, engine: Engine, job: Job | None = None) -> KnowledgeBase:
    """The KB with examples in its report, a finding for each that fails, and the rules at fault flagged `suspect`."""
    job = job or Job()
    examples, failures = run_examples(kb, write_examples(kb, Asker(llm, job)), engine, job)
    return with_checks(kb, examples, [failure.finding for failure in failures])


def with_checks(kb: KnowledgeBase, examples: Sequence[Example], findings: Sequence[Finding]) -> KnowledgeBase:
    every = tuple(finding for finding in kb.report.findings if finding not in findings) + tuple(findings)
    suspect = {rule for finding in every if finding.kind in ("example", "contradiction") for rule in finding.rules}
    rules = tuple(
        rule.model_copy(update={"flags": tuple(dict.fromkeys((*rule.flags, "suspect")))})
        if rule.id in suspect
        else rule
        for rule in kb.rules
    )
    report = kb.report.model_copy(update={"examples": tuple(examples), "findings": every})
    return kb.model_copy(update={"rules": rules, "report": report})


def write_examples(kb: KnowledgeBase, asker: Asker, only: Collection[str] | None = None) -> list[Example]:
    """For all passages, or those with the ids in `only`. The prompts depend on passages and declarations alone."""
    excerpts = excerpts_of(kb.passages)
    vocabulary = Vocabulary.of(kb.code)

    def write(section: Sequence[Excerpt]) -> list[Example]:
        passages = show_excerpts(section)
        try:
            cases = asker.ask(
                ["examples"], {"VOCABULARY": vocabulary.show(passages), "PASSAGES": passages}, read_objects
            )
        except UnusableReplyError:
            return []
        return [example for case in cases[:MAX_CASES] for example in _examples(case, excerpts)]

    sections = sections_of(excerpt for excerpt in excerpts if only is None or excerpt.passage.id in only)
    return [example for examples in concurrently(write, sections) for example in examples]


def _examples(written: object, excerpts: tuple[Excerpt, ...]) -> Iterator[Example]:
    try:
        case = _Case.model_validate(written)
    except ValidationError:
        return
    passages = passage_ids(cited(" ".join(case.labels), excerpts))
    for query, expect in _questions(case):
        yield Example(query=query, expect=expect, text=case.case, passages=passages)


def _questions(case: _Case) -> Iterator[tuple[Query, Expectation]]:
    facts = {term: value for term, value in case.given.items() if split_term(term)}
    assume = tuple(spell_fact(term, value) for term, value in case.given.items() if term not in facts)
    if isinstance(case.then, str):
        verdict: Literal["yes", "no"] = "yes" if case.then == "possible" else "no"
        yield Query(task="satisfy", facts=facts, assume=assume), Expectation(status=_DECIDED, verdict=verdict)
        return
    for term, value in case.then.items():
        if isinstance(value, bool):
            query = Query(task="propagate", facts=facts, assume=assume, formula=term)
            yield query, Expectation(verdict="yes" if value else "no")
        else:
            expect = Expectation(verdict="depends") if value is None else Expectation(value=value)
            yield Query(task="propagate", facts=facts, assume=assume, term=term), expect


def run_examples(
    kb: KnowledgeBase, examples: Iterable[Example], engine: Engine, job: Job
) -> tuple[list[Example], list[Failure]]:
    """Those that the solver can run, and those of them that fail. One that is ill-typed proves nothing."""
    ran, failures = [], []
    for example in examples:
        answer = engine.solve(kb, example.query, job)
        if answer.status == "conflict" and example.query.task == "satisfy":
            answer = answer.model_copy(update={"verdict": "no"})
        if answer.status in _DECIDED:
            ran.append(example)
            if example.expect.misses(answer):
                failures.append(_failure(kb, example, answer))
    return ran, failures


def _failure(kb: KnowledgeBase, example: Example, answer: Answer) -> Failure:
    query = example.query
    goal = query.formula or query.term or ""
    tested = set(symbols_in(goal or " ".join([*query.facts, *query.assume])))
    consulted = tuple(reason.rule for reason in answer.reasons if reason.rule)
    own = [rule for rule in kb.rules if rule.passage in example.passages]
    at_fault = (
        [rule.id for rule in own if rule.id in consulted]
        or list(consulted)
        or [rule.id for rule in own if tested.intersection(rule.symbols)]
    )
    case = ", ".join([*(spell_fact(*fact) for fact in query.facts.items()), *query.assume]) or "no facts"
    title = example.text.rstrip(".")
    finding = Finding(
        kind="example",
        message=f"A test case fails: “{title}”. {_mismatch(example.expect, answer, goal, Words(kb))}",
        rules=tuple(at_fault),
        passages=example.passages,
        symbols=tuple(sorted(tested)),
        case=query.facts,
    )
    in_symbols = f"A test case fails: “{example.text}” ({case}). {_mismatch(example.expect, answer, goal)}"
    return Failure(example, finding, consulted, in_symbols)


def _mismatch(expect: Expectation, answer: Answer, goal: str, words: Words | None = None) -> str:
    found = "the case is impossible" if answer.status == "conflict" else _outcome(answer, goal, words)
    return f"By the passages {_outcome(expect, goal, words)}; by the rules {found}."


def _outcome(result: Expectation | Answer, goal: str, words: Words | None) -> str:
    if not goal:
        return f"the case is {'possible' if result.verdict == 'yes' else 'impossible'}"
    fixed = {"yes": True, "no": False}.get(result.verdict or "", result.value)
    if fixed is None:
        return f"{words.topic(goal) if words else goal} is left open"
    return words.statement(goal, fixed) if words else f"{goal} is {json.dumps(fixed, ensure_ascii=False)}"
