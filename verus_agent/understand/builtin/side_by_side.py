"""Several named people under rules that speak of one case: "A is 16 and B is 32, who is X?" gives a row for each."""

from itertools import pairwise

from verus_agent.logic import Plan, Query, Step
from verus_agent.understand.builtin.coverage import check_coverage
from verus_agent.understand.builtin.facts.formulas import Gathered, tokens_of
from verus_agent.understand.builtin.linking.turn import Turn
from verus_agent.understand.builtin.newcomers import new_names
from verus_agent.understand.builtin.questions.question import Stretch
from verus_agent.understand.builtin.questions.superlatives import direction_for, find_extreme


def side_by_side(turn: Turn) -> Plan | None:
    """The table, if the turn is no more than facts about each person and one question about an outcome."""
    *statements, last = turn.clauses
    names = {place: name for place, name in new_names(turn).items() if place < last.span.start}
    if last.mood != "ask" or len(set(names.values())) < 2 or any(each.mood != "state" for each in statements):
        return None
    goal = Stretch(turn, last.span).goal(lambda symbol: symbol.role == "derived" and not symbol.arguments)
    if goal is None or goal.doubts:
        return None
    cases = {name: Gathered(turn) for name in names.values()}
    used = {*names, *goal.tokens}
    for start, stop in pairwise([*names, last.span.start]):
        claims = Stretch(turn, range(start, stop)).claims()
        cases[names[start]].add(claims)
        used |= tokens_of(claims)
    extreme = find_extreme(turn, last.span)
    ranks = extreme and turn.vocabulary.numeric(goal.symbol) and turn.has(last.span, {"who", "which"})
    direction = direction_for(turn, *extreme, goal.symbol) if extreme and ranks else None
    used |= {extreme[0]} if extreme else set()
    coverage = check_coverage(turn, used, set(), {goal.symbol.name})
    asks_more = (extreme and not direction) or Stretch(turn, last.span).claims(goal)
    if asks_more or coverage.doubts or any(case.doubts or not case.situation for case in cases.values()):
        return None
    steps = [
        Step(
            query=Query(task="propagate", term=goal.term, facts=case.facts, assume=case.situation.conditions),
            general=True,
            label=name,
        )
        for name, case in cases.items()
    ]
    if direction:
        steps.append(_ranking(list(cases), direction))
    return Plan(steps=tuple(steps), compare=True, unused=tuple(coverage.unused))


def _ranking(names: list[str], direction: str) -> Step:
    """A last row that names whoever has the highest or the lowest result in the rows before it."""
    sign, rows = ">=" if direction == "max" else "=<", range(1, len(names) + 1)
    choices = {name: " & ".join(f"${own} {sign} ${other}" for other in rows) for own, name in enumerate(names, 1)}
    label = "highest" if direction == "max" else "lowest"
    return Step(query=Query(task="propagate", choices=choices), general=True, label=label)
