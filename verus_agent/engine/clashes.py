"""Keeps facts that clashed with the rules in an earlier turn from spoiling questions that do not turn on them."""

from collections.abc import Sequence
from dataclasses import replace

from verus_agent.engine.steps import Outcome, StepRunner
from verus_agent.logic import Situation, Step


def run_past_clashes(runner: StepRunner, steps: Sequence[Step], earlier: Situation) -> tuple[list[Outcome], Situation]:
    """The outcomes, and what had to be left out for them. Only what is in `earlier` may be.

    All sides of a clash go, as any may be the wrong one. The conflict stands if the answer would ask for one of them.
    """
    first = outcomes = runner.run(steps)
    droppable = {*earlier.facts, *earlier.conditions}
    dropped: set[str] = set()
    while conflict := next((each.answer for each in outcomes if each.answer.status == "conflict"), None):
        clash = {reason.term or "" for reason in conflict.reasons if reason.kind == "fact"}
        if not clash - dropped or not clash <= droppable:
            return first, Situation()
        dropped |= clash
        outcomes = replace(runner, situation=runner.situation.without(dropped)).run(steps)
    left_out = earlier.without(droppable - dropped)
    if any(left_out.subjects.intersection(each.answer.needs) for each in outcomes):
        return first, Situation()
    return outcomes, left_out
