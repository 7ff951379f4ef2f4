"""A Summary as Markdown tables."""

from collections.abc import Mapping, Sequence

from verus_agent.evaluation.scores import Result, Summary, Tally


def markdown(summary: Summary, misses: Sequence[Result]) -> str:
    lines = [line for miss in misses for line in _miss(miss)]
    lines += _table("task", summary.by_task) + _table("tag", summary.by_tag)
    lines += _table("run", {**summary.compared, "all": summary})
    if summary.task_accuracy is not None:
        lines.append(f"The task was right for {summary.task_accuracy:.1%} of the questions.")
    if summary.median_turn_ms is not None:
        lines.append(f"The median turn took {summary.median_turn_ms:g} ms.")
    return "\n".join([*lines, f"LLM: {summary.model or 'none'}. Brackets hold 95% Wilson intervals."])


def _miss(result: Result) -> list[str]:
    said = [f"  > {turn}" for turn in "\n".join(result.turns).splitlines()]
    reply = [f"  {line}" for line in result.answer.text.splitlines()] if result.answer else []
    return [f"- {result.id}: {result.outcome}. {result.problem}", *said, *reply, ""]


def _table(title: str, rows: Mapping[str, Tally]) -> list[str]:
    if not rows:
        return []
    head = (title, "cases", "right", "wrong", "abstained", "executed", "calls a question", "tokens a question")
    body = (
        (
            name,
            str(row.cases),
            *(_share(getattr(row, outcome), row.cases, ends) for outcome, ends in row.intervals.items()),
            f"{row.execution_rate:.0%}",
            f"{row.calls_per_question:g}",
            f"{row.tokens_per_question:,.0f}",
        )
        for name, row in rows.items()
    )
    return [*(f"| {' | '.join(cells)} |" for cells in (head, ("---",) * len(head), *body)), ""]


def _share(count: int, total: int, interval: tuple[float, float]) -> str:
    return f"{count}, {count / (total or 1):.1%} [{100 * interval[0]:.0f}–{100 * interval[1]:.0f}]"
