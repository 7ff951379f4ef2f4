"""The paper's eight reasoning tasks, one function each. By the time one runs, the case is known to have a scenario."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from verus_agent.engine.formula import Node, all_of, count, differ, equal, is_literal, negate, substitute
from verus_agent.engine.language.phrases import Phrase
from verus_agent.engine.language.vocabulary import NUMERIC, show
from verus_agent.engine.limits import EXTRA_SECONDS
from verus_agent.engine.solving.optimum import limit
from verus_agent.engine.solving.solver import Model
from verus_agent.engine.tasks.assumptions import relied_on
from verus_agent.engine.tasks.case import Case, Focus
from verus_agent.engine.tasks.explanation import cheap_reasons, reasons
from verus_agent.engine.tasks.needs import constrained_inputs, needs
from verus_agent.engine.tasks.ranges import MAX_OPTIONS, hull, number_range, values
from verus_agent.engine.tasks.scenarios import different_models, fixed_values, natural_model, scenario
from verus_agent.engine.tasks.spelling import spell_exactly
from verus_agent.logic import Answer, Facts, Reason, Task, Value
from verus_agent.logic.answer import UNNAMED

DEFAULT_SCENARIOS = 3
MAX_OUTCOMES = 8
"""For a term with more values than this, `depends` shows a scenario for each of the first."""
IMPOSSIBLE_PREMISE = "This holds only because its premise can never be true."
TIED = "Another selection does equally well."

Explain = Callable[[Focus, Node], tuple[Reason, ...]]


def satisfy(case: Case) -> Answer:
    """Is there a scenario, and one in which the formula holds?"""
    if case.members is not None:
        return _members(case, case.members, certain=False)
    claim = case.goal.node if case.goal else True
    focus = case.focus(claim) if case.goal else case.whole()
    if model := natural_model(focus, claim):
        return Answer(verdict="yes", scenarios=(scenario(focus, model),))
    return Answer(verdict="no", reasons=cheap_reasons(focus, negate(claim)))


def expand(case: Case) -> Answer:
    """Some scenarios, all different."""
    focus, goal = case.whole(), case.goal
    condition = goal.node if goal and case.query.formula else True
    first = [goal.node] if goal and not case.query.formula else list((case.members or {}).values())
    models = different_models(focus, case.query.count or DEFAULT_SCENARIOS, first, condition)
    if not models:
        return Answer(verdict="no", reasons=cheap_reasons(case.focus(condition), negate(condition)))
    return Answer(scenarios=tuple(scenario(focus, model) for model in models))


def optimize(case: Case) -> Answer:
    """A scenario in which the term is least or greatest; its bounds if there is none."""
    term, root, *_ = _goal(case)
    reported = [case.report.node] if case.report else list((case.reported_members or {}).values())
    focus = case.focus(term, *reported, *(choice.node for choice in case.choices.values()))
    solver = focus.solver_about(term)
    best = limit(solver, term, case.query.direction or "min")
    if best.value is None or not best.reached:
        return Answer(bounds=hull(solver, term).bounds(root))
    at_best = equal(term, best.value)
    model = natural_model(focus, at_best) or focus.solver.some_model(at_best)
    found = Answer(
        value=show(best.value, root),
        optimum=show(best.value, root),
        exact=spell_exactly(best.value, root),
        scenarios=(scenario(focus, model),),
        relies_on=scenario(focus, model, relied_on(focus, model, at_best, [term, *reported])),
    )
    if case.choices:
        labels = [label for label, choice in case.choices.items() if focus.solver.possible(choice.node, at_best)]
        return _with(found, **_options(labels))
    if case.reported_members is not None:
        return _with(found, **_options(_chosen(focus, case.reported_members, model, at_best)))
    if case.report is None:
        return found
    if (tied := values(focus.solver, case.report.node, at_best, at_most=MAX_OPTIONS)) is None:
        piece = hull(focus.solver.given(at_best), case.report.node)
        if not piece.is_point:
            return _with(found, value=None, bounds=piece.bounds(case.report.root))
        tied = [model[case.report.node]]
    return _with(found, **_options([show(value, case.report.root) for value in tied]))


def _chosen(focus: Focus, members: Mapping[Value, Node], model: Model, at_best: Node) -> list[Value]:
    """Where one member is to be chosen, all that tie; else those of one best scenario."""
    chosen = [name for name, member in members.items() if model[member]]
    if focus.solver.entails(all_of(equal(member, model[member]) for member in members.values()), at_best):
        return chosen
    if focus.solver.entails(equal(count(members.values()), 1), at_best):
        return [name for name, member in members.items() if focus.solver.possible(member, at_best)]
    focus.case.warnings.append(TIED)
    return chosen


def propagate(case: Case) -> Answer:
    """What is the same in every scenario: of one goal, or of all terms."""
    if case.members is not None:
        return _members(case, case.members, certain=True)
    if case.goal is None:
        return Answer(scenarios=(_consequences(case),))
    return _settle(case, case.goal, cheap_reasons)


def entail(case: Case) -> Answer:
    """Does the formula hold in every scenario?"""
    return _settle(case, _goal(case), cheap_reasons)


def explain(case: Case) -> Answer:
    """Why the formula holds or fails, or why the term has its value."""
    if case.members is not None:
        return _members(case, case.members, certain=True, why=reasons)
    return _settle(case, case.goal, reasons) if case.goal else Answer(verdict="yes")


def value_range(case: Case) -> Answer:
    """Every value that the term has in some scenario."""
    if case.members is not None:
        return _members(case, case.members, certain=False)
    term, root, *_ = _goal(case)
    focus = case.focus(term)
    if (value := _fixed(focus, term)) is not None:
        return _with(
            _valued(value, root), options=(show(value, root),), reasons=cheap_reasons(focus, equal(term, value))
        )
    return _spread(focus, term, root)


def relevance(case: Case) -> Answer:
    """The unknown inputs that can still make a difference."""
    goals = [case.goal.node] if case.goal else list((case.members or {}).values())
    if not goals and case.members is None:
        return Answer(needs=tuple(case.name(term) for part in _all_parts(case) for term in constrained_inputs(part)))
    focus = case.focus(*goals)
    unsettled = [goal for goal in goals if _fixed(focus, goal) is None]
    return Answer(needs=needs(focus, unsettled) if unsettled else ())


def choices(case: Case) -> Answer:
    """The labels whose formula is possible, for a task about some scenario; else those whose formula is entailed.

    With a goal as well, each formula is supposed in turn, and the labels are those under which the goal passes.
    """
    if case.query.task == "optimize":
        return optimize(case)
    certain = case.query.task not in ("satisfy", "expand", "range")
    formulas = {label: phrase.node for label, phrase in case.choices.items()}
    if case.goal is None:
        return _members(case, formulas, certain=certain)
    goal = case.goal.node
    solver = case.focus(goal, *formulas.values()).solver
    possible = [label for label, formula in formulas.items() if solver.possible(formula, goal)]
    passing = [label for label in possible if not certain or solver.entails(goal, formulas[label])]
    return Answer(**_options(passing), possible=tuple(label for label in possible if label not in passing))


TASKS: dict[Task, Callable[[Case], Answer]] = {
    "satisfy": satisfy,
    "expand": expand,
    "optimize": optimize,
    "propagate": propagate,
    "entail": entail,
    "explain": explain,
    "range": value_range,
    "relevance": relevance,
}


def _goal(case: Case) -> Phrase:
    return case.goal or Phrase(True, "Bool")


def _with(answer: Answer, **fields: Any) -> Answer:
    return answer.model_copy(update=fields)


def _options(options: Sequence[Value]) -> dict[str, Any]:
    return {"options": tuple(options), "value": options[0] if len(options) == 1 else None}


def _valued(value: Node, root: str) -> Answer:
    return Answer(value=show(value, root), exact=spell_exactly(value, root))


def _fixed(focus: Focus, term: Node) -> Node | None:
    """The one value that the term has in every scenario, if there is one."""
    if focus.is_settled and is_literal(found := substitute(term, focus.propagated[0])):
        return found
    solver, vocabulary = focus.judge, focus.case.vocabulary
    root = vocabulary.root_of(term)
    if root == "Bool":
        return False if not solver.possible(term) else True if solver.entails(term) else None
    if vocabulary.sorts[root].open:
        names = sorted(vocabulary.named(root), key=lambda name: name == term)
        return next((name for name in names if name != term and solver.entails(equal(term, name))), None)
    value = solver.some_model(equal(term, term))[term]
    return None if solver.possible(differ(term, value)) else value


def _settle(case: Case, goal: Phrase, why: Explain) -> Answer:
    """The goal's value with its reasons, or "depends" with what it depends on."""
    term, root, premise, _ = goal
    focus = case.focus(term)
    if (value := _fixed(focus, term)) is None:
        spread = Answer()
        with case.clock.at_most(case.clock.left() / 2):
            spread = spread if root == "Bool" else _spread(focus, term, root)
        return _with(spread, verdict="depends", needs=needs(focus, [term]), scenarios=_outcomes(focus, term, root))
    if value is True and premise is not None:
        with case.clock.at_most(EXTRA_SECONDS):
            case.warnings += [] if case.focus(premise).solver.possible(premise) else [IMPOSSIBLE_PREMISE]
    verdict = None if root != "Bool" else "yes" if value else "no"
    found = Answer() if case.query.formula else _valued(value, root)
    return _with(found, verdict=verdict, reasons=why(focus, equal(term, value)))


def _spread(focus: Focus, term: Node, root: str) -> Answer:
    if root in NUMERIC:
        return number_range(focus, term, root)
    if focus.case.vocabulary.sorts[root].open:
        others = (name for name in focus.case.vocabulary.named(root) if name != term)
        focus.case.warnings += [UNNAMED] if focus.judge.possible(*(differ(term, name) for name in others)) else []
    return Answer(options=tuple(show(value, root) for value in values(focus.judge, term) or ()))


def _outcomes(focus: Focus, term: Node, root: str) -> tuple[Facts, ...]:
    """A scenario for each outcome; for a number with many, two."""
    found: list[Facts] = []
    with focus.case.clock.at_most(EXTRA_SECONDS):
        if root in NUMERIC and values(focus.solver, term, at_most=MAX_OUTCOMES) is None:
            return tuple(scenario(focus, model) for model in different_models(focus, 2, [term]))
        for value in (values(focus.solver, term) or ())[:MAX_OUTCOMES]:
            if model := natural_model(focus, equal(term, value)):
                found.append(scenario(focus, model))
    return tuple(found)


def _members(case: Case, members: Mapping[Any, Node], *, certain: bool, why: Explain = cheap_reasons) -> Answer:
    """ "Who" and "which": the names whose formula holds in every scenario or, if not `certain`, in some."""
    focus = case.focus(*members.values())
    possible = [name for name, formula in members.items() if focus.solver.possible(formula)]
    if not certain:
        return Answer(**_options(possible))
    sure = [name for name in possible if focus.solver.entails(members[name])]
    unsure = [name for name in possible if name not in sure]
    claim = all_of(members[name] for name in sure) if possible else all_of(map(negate, members.values()))
    return Answer(
        options=tuple(sure),
        value=sure[0] if len(sure) == 1 and (not unsure or case.choices) else None,
        possible=tuple(unsure),
        needs=needs(focus, [members[name] for name in unsure]) if unsure and not (sure and case.choices) else (),
        reasons=why(focus, claim),
    )


def _all_parts(case: Case) -> list[Focus]:
    return case.parts(case.theory.reach(constraint.keys) for constraint in case.theory.constraints)


def _consequences(case: Case) -> Facts:
    fixed = {
        term: value for part in _all_parts(case) for term, value in fixed_values(part.solver, part.unknown).items()
    }
    only = {
        term: named[0]
        for term in case.whole().unknown
        if len(named := case.vocabulary.sorts[term.sort].values or ()) == 1
    }
    return {case.name(term): show(value, case.vocabulary.root_of(term)) for term, value in (fixed | only).items()}
