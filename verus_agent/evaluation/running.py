"""Runs groups of cases concurrently: each group's KB is made once, and its cases start as soon as it is there."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from tqdm import tqdm

from verus_agent.api import Verus
from verus_agent.errors import EngineError, InputError, ModelError
from verus_agent.evaluation.scores import Result
from verus_agent.logic import Job, KnowledgeBase

_Case = TypeVar("_Case")


@dataclass(frozen=True)
class Group(Generic[_Case]):
    make_kb: Callable[[Job], KnowledgeBase]
    cases: dict[str, _Case]


def run(
    verus: Verus, groups: Sequence[Group[_Case]], judge: Callable[[KnowledgeBase, _Case, Job], Result]
) -> list[Result]:
    """With no language model there is nothing to wait for, so cases run one at a time and their timings are true."""
    width = verus.settings.llm_concurrency if verus.llm else 1
    jobs: list[Job] = []

    def new_job() -> Job:
        jobs.append(job := Job())
        return job

    def run_case(kb: KnowledgeBase, case: _Case) -> Result:
        job = new_job()
        result = judge(kb, case, job)
        bar.update()
        return result.model_copy(update={"usage": job.usage})

    def run_group(group: Group[_Case]) -> list[Result]:
        job = new_job()
        try:
            first, *rest = asking.map(partial(run_case, group.make_kb(job)), group.cases.values())
        except (EngineError, InputError, ModelError) as error:
            problem = f"No knowledge base: {error}"
            first, *rest = (
                Result(id=name, outcome="abstained", executed=False, problem=problem) for name in group.cases
            )
            bar.update(len(group.cases))
        return [first.model_copy(update={"build": job.usage}), *rest]

    with (
        tqdm(total=sum(len(group.cases) for group in groups), unit="case", leave=False, mininterval=1) as bar,
        ThreadPoolExecutor(width) as asking,
        ThreadPoolExecutor(width) as building,
    ):
        try:
            return [result for results in building.map(run_group, groups) for result in results]
        finally:
            # After Ctrl-C the pools would otherwise wait for every call under way.
            asking.shutdown(wait=False, cancel_futures=True)
            for job in jobs:
                job.stop()
