"""Scores domains: folders of `source.md`, `kb.idp` and `cases.jsonl`."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from verus_agent.api import Verus
from verus_agent.errors import InputError
from verus_agent.evaluation.files import Dialogue, read_lines
from verus_agent.evaluation.running import Group, run
from verus_agent.evaluation.scores import Result
from verus_agent.logic import Expectation, Job, KnowledgeBase, Task


class DomainCase(Dialogue):
    task: Task | None = None
    tags: tuple[str, ...] = ()
    expect: Expectation


def score(verus: Verus, folder: Path, *, from_source: bool = False, limit: int | None = None) -> list[Result]:
    """`folder` is a domain, or holds several. One with no `kb.idp` is about the stored or bundled KB of its name."""
    files = sorted(folder.glob("cases.jsonl")) or sorted(folder.glob("*/cases.jsonl"))
    if not files:
        raise InputError(f"{folder} holds no domain: there is no cases.jsonl in it or in its folders.")
    groups: list[Group[DomainCase]] = []
    for file in files:
        cases = read_lines(file, DomainCase)
        room = None if limit is None else limit - sum(len(group.cases) for group in groups)
        if chosen := (list(_without_names(cases)) if from_source else cases)[:room]:
            by_id = {str(case.id): case for case in chosen}
            if len(by_id) < len(chosen):
                raise InputError(f"{file} has two cases with one id.")
            groups.append(Group(partial(_kb, verus, file.parent, from_source), by_id))
    return run(verus, groups, partial(_judge, verus))


def _kb(verus: Verus, domain: Path, from_source: bool, job: Job) -> KnowledgeBase:
    if from_source:
        return verus.draft(domain / "source.md", job=job)
    reference = domain / "kb.idp"
    return verus.kb(reference if reference.exists() else domain.resolve().name, job)


def _without_names(cases: list[DomainCase]) -> Iterator[DomainCase]:
    """Only what can be judged when the KB's names are the product's own."""
    for case in cases:
        keys = {"status", "verdict", "bounds", "cites"} | (set() if isinstance(case.expect.value, str) else {"value"})
        if kept := {key: value for key, value in case.expect.model_dump().items() if key in keys}:
            yield case.model_copy(update={"expect": Expectation.model_validate(kept)})


def _judge(verus: Verus, kb: KnowledgeBase, case: DomainCase, job: Job) -> Result:
    chat = verus.chat(kb, keep=False)
    seconds = []
    for turn in case.turns or ("",):
        start = time.perf_counter()
        answer = chat.ask(turn, job)
        seconds.append(time.perf_counter() - start)
    missed = case.expect.misses(answer)
    executed = answer.status in ("answered", "conflict")
    return Result(
        id=str(case.id),
        outcome="right" if not missed else "wrong" if executed else "abstained",
        task=case.task,
        task_right=answer.task == case.task if case.task else None,
        tags=case.tags,
        executed=executed,
        turns=case.turns,
        problem=f"Missed {', '.join(missed)} of {case.expect.model_dump_json()}" if missed else "",
        answer=answer,
        seconds=tuple(seconds),
    )
