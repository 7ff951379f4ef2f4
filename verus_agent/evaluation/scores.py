"""The result of each case, and the figures made from many."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal

from verus_agent.logic import Answer, Record, Usage

Grade = Literal["right", "wrong", "abstained"]

_Z_95 = 1.96


class Result(Record):
    id: str
    outcome: Grade
    task: str | None = None
    """The labelled task, else the one that was run."""
    task_right: bool | None = None
    tags: tuple[str, ...] = ()
    executed: bool = True
    """The solver came to an answer."""
    turns: tuple[str, ...] = ()
    problem: str = ""
    answer: Answer | None = None
    usage: Usage = Usage()
    build: Usage = Usage()
    """What its KB cost; counted with the first case of each KB."""
    seconds: tuple[float, ...] = ()


class Tally(Record):
    cases: int
    right: int
    wrong: int
    abstained: int
    intervals: dict[str, tuple[float, float]]
    """The 95% Wilson interval of each outcome's share."""
    execution_rate: float
    calls_per_question: float
    """Building included. A reply from the cache counts too, so a resumed run gives the same figures."""
    tokens_per_question: float


class Summary(Tally):
    model: str | None
    task_accuracy: float | None
    median_turn_ms: float | None
    by_task: dict[str, Tally]
    by_tag: dict[str, Tally]
    compared: dict[str, Tally]
    """The same questions at lesser levels of refinement, and answered by the LLM alone."""


def wilson(count: int, total: int) -> tuple[float, float]:
    if total == 0:
        return 0.0, 1.0
    centre = (count + _Z_95**2 / 2) / (total + _Z_95**2)
    reach = _Z_95 * math.sqrt(count * (total - count) / total + _Z_95**2 / 4) / (total + _Z_95**2)
    return round(max(0.0, centre - reach), 3), round(min(1.0, centre + reach), 3)


def tally(results: Sequence[Result]) -> Tally:
    counts = Counter(result.outcome for result in results)
    usage = sum((result.usage + result.build for result in results), Usage())
    total = len(results) or 1
    return Tally(
        cases=len(results),
        right=counts["right"],
        wrong=counts["wrong"],
        abstained=counts["abstained"],
        intervals={name: wilson(counts[name], len(results)) for name in ("right", "wrong", "abstained")},
        execution_rate=round(sum(result.executed for result in results) / total, 3),
        calls_per_question=round((usage.calls + usage.cached) / total, 2),
        tokens_per_question=round((usage.tokens_in + usage.tokens_out + usage.tokens_saved) / total),
    )


def summarize(results: Sequence[Result], others: Mapping[str, Sequence[Result]], model: str | None) -> Summary:
    tasks = [result.task_right for result in results if result.task_right is not None]
    seconds = [each for result in results for each in result.seconds]
    return Summary(
        **dict(tally(results)),
        model=model,
        task_accuracy=round(statistics.mean(tasks), 3) if tasks else None,
        median_turn_ms=round(1000 * statistics.median(seconds)) if seconds else None,
        by_task=_grouped(results, lambda result: [result.task or "none"]),
        by_tag=_grouped(results, lambda result: result.tags),
        compared={name: tally(other) for name, other in others.items()},
    )


def _grouped(results: Sequence[Result], keys: Callable[[Result], Iterable[str]]) -> dict[str, Tally]:
    groups = defaultdict(list)
    for result in results:
        for key in keys(result):
            groups[key].append(result)
    return {key: tally(group) for key, group in sorted(groups.items())}
