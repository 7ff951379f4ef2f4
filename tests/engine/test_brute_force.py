"""All eight tasks, on generated knowledge bases, against a list of every scenario."""

import os
from collections import defaultdict

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.engine.small_worlds import BOXES, INPUTS, examples
from verus_agent.logic import Query

seeded = settings(
    max_examples=int(os.environ.get("VERUS_TEST_EXAMPLES", 50)),
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)


def asker(engine, example):
    kb = engine.load(example.code)
    return lambda task, **fields: engine.solve(kb, Query(task=task, **{"facts": example.facts, **fields}))


def verdict(truths):
    return "depends" if len(truths) > 1 else "yes" if True in truths else "no"


def extends(scenario, worlds):
    return any(scenario.items() <= world.items() for world in worlds)


def assert_explains(example, answer, claim):
    """The reasons force the claim, and none of them can be left out."""
    names = [reason.text if reason.kind == "rule" else reason.term for reason in answer.reasons]
    assert all(map(claim, example.worlds(names))), f"{names} is not sufficient"
    for name in names:
        assert not all(map(claim, example.worlds([n for n in names if n != name]))), f"{name} is not needed in {names}"


def assert_needs(example, needs, goal, worlds):
    """They are unknown inputs, they include each one that alone changes the goal, and together they fix it."""

    def fixed_by(terms):
        outcomes = defaultdict(set)
        for world in worlds:
            outcomes[tuple(world[term] for term in terms)].add(goal.at(world))
        return all(len(found) == 1 for found in outcomes.values())

    unknown = [term for term in INPUTS if term not in example.facts]
    assert set(needs) <= set(unknown)
    assert fixed_by(needs)
    for term in unknown:
        if not fixed_by([other for other in unknown if other != term]):
            assert term in needs
        elif term in needs:
            assert not fixed_by([other for other in needs if other != term])


def check_formula(ask, example, worlds):
    formula = example.formula
    truths = {bool(formula.at(world)) for world in worlds}
    for task in ("propagate", "entail", "explain"):
        answer = ask(task, formula=formula.text)
        assert answer.verdict == verdict(truths)
    if len(truths) == 1:
        assert_explains(example, answer, lambda world: bool(formula.at(world)) in truths)
    else:
        assert_needs(example, answer.needs, formula, worlds)
        for scenario, truth in zip(answer.scenarios, (True, False), strict=True):
            assert extends(scenario, [world for world in worlds if formula.at(world) == truth])
    assert_needs(example, ask("relevance", formula=formula.text).needs, formula, worlds)
    answer = ask("satisfy", formula=formula.text)
    assert answer.verdict == ("yes" if True in truths else "no")
    assert all(extends(scenario, list(filter(formula.at, worlds))) for scenario in answer.scenarios)


def check_term(ask, example, worlds):
    term = example.term
    values = sorted({term.at(world) for world in worlds})
    assert ask("range", term=term.text).options == pytest.approx(values)
    answer = ask("explain", term=term.text)
    if len(values) == 1:
        assert answer.value == pytest.approx(values[0])
        assert_explains(example, answer, lambda world: term.at(world) == values[0])
    else:
        assert (answer.value, answer.verdict) == (None, "depends")
        assert_needs(example, answer.needs, term, worlds)
    for direction, best in (("min", values[0]), ("max", values[-1])):
        answer = ask("optimize", term=term.text, direction=direction, report="colour()")
        optimal = [world for world in worlds if term.at(world) == best]
        assert answer.optimum == pytest.approx(best)
        assert set(answer.options) == {world["colour()"] for world in optimal}
        assert extends(answer.scenarios[0], optimal)
        assert answer.relies_on.items() <= answer.scenarios[0].items()


def check_whole(ask, example, worlds):
    scenarios = ask("expand", count=4).scenarios
    assert len({tuple(scenario.items()) for scenario in scenarios}) == len(scenarios) == min(4, len(worlds))
    assert all(scenario in worlds for scenario in scenarios)
    fixed = {term: value for term, value in worlds[0].items() if all(world[term] == value for world in worlds)}
    assert ask("propagate").scenarios[0] | example.facts == fixed
    assert set(ask("propagate", term="full").options) == {box for box in BOXES if fixed.get(f"full({box})")}
    assert set(ask("range", term="full").options) == {b for b in BOXES if fixed.get(f"full({b})", True)}


@seeded
@given(examples())
def test_every_task_agrees_with_enumeration(engine, example):
    ask, worlds = asker(engine, example), example.worlds()
    if worlds:
        for check in (check_formula, check_term, check_whole):
            check(ask, example, worlds)
        return
    for task in ("satisfy", "expand", "optimize", "propagate", "explain", "range", "relevance", "entail"):
        answer = ask(
            task, **({"formula": "p()"} if task in ("satisfy", "entail") else {"term": "size()"}), direction="min"
        )
        assert answer.status == "conflict"
    assert_explains(example, answer, lambda _: False)


@settings(seeded, max_examples=seeded.max_examples // 2)
@given(examples(), st.fixed_dictionaries({term: st.sampled_from(values) for term, values in INPUTS.items()}))
def test_changes_are_the_fewest_and_work(engine, example, facts):
    worlds = example.worlds(example.rules)
    wanted = list(filter(example.formula.at, worlds))
    answer = asker(engine, example)("explain", want=example.formula.text, facts=facts)
    fewest = min((sum(world[term] != value for term, value in facts.items()) for world in wanted), default=None)
    assert answer.status == ("answered" if worlds else "conflict")
    assert (answer.verdict == "yes") == (fewest == 0)
    assert bool(answer.scenarios) == bool(fewest)
    for change in answer.scenarios:
        assert len(change) == fewest
        assert extends(facts | change, wanted)


@settings(seeded, max_examples=seeded.max_examples // 3)
@given(examples(), st.data())
def test_leaving_a_sentence_out(engine, example, data):
    kb = engine.load(example.code)
    dropped = data.draw(st.sampled_from([rule for rule in kb.rules if rule.text.startswith("s")]))
    worlds = example.worlds([name for name in (*example.rules, *example.facts) if name != dropped.text])
    query = Query(task="entail", formula=example.formula.text, facts=example.facts, without=(dropped.id,))
    expected = verdict({bool(example.formula.at(world)) for world in worlds}) if worlds else None
    assert engine.solve(kb, query).verdict == expected
