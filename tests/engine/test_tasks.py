"""What enumeration cannot check: infinite ranges, open types, and the answers that a person would prefer."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.engine.writing import Asker, cited
from verus_agent.logic import Bounds
from verus_agent.logic.answer import UNNAMED

POLICY = (
    """type Car := {Sedan, Truck}
    [age (years)] age : () -> Int  [value (euros)] worth : () -> Real  car : () -> Car  smoker, paper : () -> Bool
    [risk factor] risk : Car -> Real  [base (euros)] base : () -> Real  [premium (euros)] premium : () -> Real
    eligible : () -> Bool  postage : () -> Int""",
    """[premium] premium() = base() * risk(car()).
    [base] base() = worth() / 100.
    [ages] age() >= 0. [worth] worth() > 0.
    [eligible] eligible() <=> age() >= 18 & (smoker() => age() < 60).
    [postage] postage() = if paper() then 2 else 0.""",
    "risk := {Sedan -> 1.03, Truck -> 1.15}.",
)
BODY = (
    "weight, height, index : () -> Real  heavy : () -> Bool",
    "1 =< height() =< 2.5. 20 =< weight() =< 400. "
    "index() = weight() / (height() * height()). heavy() <=> index() >= 25.",
)


@pytest.fixture(scope="module")
def policy(engine):
    return Asker(engine, *POLICY)


def test_an_explanation_is_in_order_and_shows_its_arithmetic(policy):
    answer = policy("explain", {"worth()": 20000, "car()": "Sedan", "age()": 40}, term="premium()")
    assert (answer.value, answer.unit) == (206, "euros")
    assert [(r.term, r.value) for r in answer.reasons if r.kind == "fact"] == [("worth()", 20000), ("car()", "Sedan")]
    rules = [(r.text, r.term, r.value, r.working) for r in answer.reasons if r.kind == "rule"]
    assert set(rules[:2]) == {
        ("base", "base()", 200, "20,000 / 100 = 200"),
        ("risk factor, Sedan: 1.03", "risk(Sedan)", 1.03, None),
    }
    assert rules[2:] == [("premium", "premium()", 206, "200 × 1.03 = 206")]


def test_the_shorter_explanation_and_the_stated_fact_are_preferred(engine):
    ask = Asker(
        engine,
        "age : () -> Int  a, b, ok, adult : () -> Bool",
        "[bound] age() >= 18. [adult] adult() <=> age() >= 18. "
        "[1] a() => b(). [2] b() => ok(). [direct] age() > 20 => ok().",
    )
    assert cited(ask("explain", {"age()": 30}, formula="adult()")) == ["age()", "adult"]
    assert cited(ask("explain", {"a()": True, "age()": 30}, formula="ok()")) == ["age()", "direct"]


def test_needs_are_the_inputs_toward_the_goal_most_deciding_first(policy):
    assert policy("relevance", term="eligible()").needs == ("age()", "smoker()")
    assert policy("relevance", {"age()": 70}, term="eligible()").needs == ("smoker()",)
    assert policy("relevance", {"age()": 30}, term="eligible()").needs == ()
    assert policy("propagate", {"base()": 5}, term="premium()").needs == ("car()",)
    assert policy("propagate", term="paper()").needs == ("paper()",)
    assert set(policy("relevance", {"age()": 30}).needs) == {"worth()", "car()", "paper()"}


def test_depends_always_has_something_to_ask(engine):
    together = Asker(engine, "a, b, g : () -> Bool", "a() | b(). ~a() | ~b(). g() <=> a() & ~b().")
    assert len(together("propagate", term="g()").needs) == 1
    loose = Asker(engine, "age : () -> Int  g : () -> Bool // derived\n", "age() < 18 => ~g().")
    assert loose("propagate", term="g()").needs == ("age()",)
    assert loose("propagate", {"age()": 30}, term="g()").needs == ("g()",)


@pytest.mark.parametrize("task", ["satisfy", "expand", "optimize", "propagate", "explain", "range", "relevance"])
def test_a_conflict_far_from_the_question_is_still_found(policy, task):
    answer = policy(task, {"age()": -1}, term="paper()" if task == "satisfy" else "postage()", direction="min")
    assert (answer.status, cited(answer)) == ("conflict", ["age()", "ages"])


def test_contradictory_rules_spoil_every_answer(engine):
    ask = Asker(engine, "p, q : () -> Bool", "[yes] p(). [no] ~p().")
    assert ask("propagate", term="q()").status == "conflict"
    assert ask.holds("q()", without=(ask.kb.rules[0].id,)) == "depends"
    assert [finding.kind for finding in engine.audit(ask.kb)] == ["contradiction"]


@pytest.mark.parametrize(
    "fields",
    [
        {"facts": {"age()": 1.5}},
        {"facts": {"age()": True}},
        {"facts": {"age()": float("nan")}},
        {"facts": {"car()": "Bus"}},
        {"facts": {"smoker()": "yes"}},
        {"facts": {"height()": 1}},
        {"facts": {"risk(Bus)": 1}},
        {"assume": ("age() + 1",)},
        {"formula": "smoker(). } theory U:V { paper()"},
        {"term": "risk"},
        {"without": ("r0",)},
        {"elements": {"Boat": ("Yacht",)}},
        {"elements": {"Car": ("age",)}},
        {"symbols": ("age : () -> Bool",)},
        {"task": "optimize", "term": "car()", "direction": "min"},
        {"task": "range"},
    ],
    ids=str,
)
def test_a_bad_query_is_sent_back_with_its_cause(policy, fields):
    answer = policy(**{"task": "propagate", **fields})
    assert (answer.status, bool(answer.text)) == ("clarify", True)
    assert policy.engine.check(policy.kb, answer.query) == answer.text


def test_further_elements_and_symbols_last_one_query(policy):
    further = {"elements": {"Car": ("Mini van",)}, "symbols": ("[budget (euros)] budget : () -> Real",)}
    facts = {"car()": "Mini van", "risk('Mini van')": 2, "worth()": 100, "budget()": 3}
    assert policy.holds("premium() < budget()", facts, **further) == "yes"
    assert policy("range", term="car()").options == ("Sedan", "Truck")


def test_choices(policy):
    choices = {"A": "age() > 10", "B": "age() > 50", "C": "age() < 5"}
    assert policy("entail", {"eligible()": True}, choices=choices).options == ("A",)
    assert policy("satisfy", {"eligible()": True}, choices=choices).options == ("A", "B")


def test_an_impossible_premise_is_warned_of(policy):
    assert "premise" in policy("entail", formula="age() < 0 => smoker()").warnings[0]
    assert "premise" in policy("entail", formula="!c in Car: risk(c) > 9 => smoker()").warnings[0]
    assert not policy("entail", formula="age() < 5 => ~eligible()").warnings


def test_scenarios_are_round_and_differ_in_their_choices(policy):
    scenarios = policy("expand", {"eligible()": True}, count=4).scenarios
    assert len({(each["car()"], each["smoker()"], each["paper()"]) for each in scenarios}) == 4
    assert all(isinstance(each["worth()"], int) and "risk(Sedan)" not in each for each in scenarios)


def test_an_optimum_says_what_it_assumed(policy):
    answer = policy("optimize", {"worth()": 20000}, term="premium()", direction="min")
    assert (answer.value, answer.relies_on, answer.exact) == (206, {"car()": "Sedan"}, "206")
    assert policy("optimize", {"worth()": 20000}, term="premium()", direction="max", report="car()").value == "Truck"
    never = policy("optimize", term="premium()", direction="min")
    assert (never.value, never.bounds) == (None, Bounds(min=0, min_open=True))


def test_an_exact_optimum_can_be_built_on(engine):
    ask = Asker(engine, "x : () -> Real", "3 * x() =< 1.")
    assert ask.holds(f"x() =< {ask('optimize', term='x()', direction='max').exact}") == "yes"


@pytest.mark.parametrize(
    ("assume", "direction", "value", "bounds"),
    [
        ("~heavy()", "min", 80**0.5 / 5, None),
        ("heavy()", "max", 80**0.5 / 5, None),
        ("index() >= 20", "max", 2, None),
        ("index() > 20", "max", None, Bounds(min=1, max=2, max_open=True)),
    ],
)
def test_non_linear_optima(engine, assume, direction, value, bounds):
    answer = Asker(engine, *BODY)("optimize", {"weight()": 80}, assume=(assume,), term="height()", direction=direction)
    if assume == "~heavy()":
        assert (answer.value, answer.bounds.min, answer.bounds.min_open) == (None, pytest.approx(value), True)
    else:
        assert (answer.value, answer.bounds) == (value and pytest.approx(value), bounds)


def test_non_linear_ranges(engine, monkeypatch):
    # Finding the gaps takes seconds, and this is no test of speed.
    monkeypatch.setattr(engine, "timeout", 40)
    answer = Asker(engine, *BODY)("range", term="index()")
    assert (answer.bounds, answer.intervals, answer.warnings) == (Bounds(min=3.2, max=400), (), ())
    ask = Asker(engine, "x, y : () -> Real", "x() * x() >= 4. x() * y() = 1.")
    assert ask("range", term="x()").intervals == (Bounds(max=-2), Bounds(min=2))
    assert ask("range", term="y()").intervals == (
        Bounds(min=-0.5, max=0, max_open=True),
        Bounds(min=0, max=0.5, min_open=True),
    )


def test_an_irrational_value_is_fixed(engine):
    assert Asker(engine, *BODY).value("height()", {"weight()": 80, "index()": 25}) == pytest.approx(3.2**0.5)


def test_endless_gaps_are_not_passed_off_as_an_interval(engine):
    answer = Asker(engine, "n, even : () -> Int", "n() >= 0. even() = 2 * n().")("range", term="even()")
    assert (answer.bounds, answer.warnings) == (Bounds(min=0), ("Not every value between these bounds is possible.",))


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.integers(-500, 500), min_size=2, max_size=6, unique=True),
    st.lists(st.booleans(), min_size=6, max_size=6),
)
def test_a_range_is_its_intervals(engine, ends, is_open):
    ends = sorted(end / 4 for end in ends)
    pieces = [
        Bounds(min=ends[i], max=ends[i + 1], min_open=is_open[i], max_open=is_open[i + 1])
        for i in range(0, len(ends) - 1, 2)
    ]
    sign = {True: "<", False: "=<"}
    formula = " | ".join(f"{p.min} {sign[p.min_open]} x() + y() {sign[p.max_open]} {p.max}" for p in pieces)
    answer = Asker(engine, "x, y : () -> Real")("range", assume=(formula,), term="x() + y()")
    assert list(answer.intervals or [answer.bounds]) == pieces


def test_dates_as_facts_goals_and_bounds(engine):
    ask = Asker(engine, "bought, due, back : () -> Date", "due() = bought() + 30. bought() =< back() =< due().")
    facts = {"bought()": "2026-01-31"}
    answer = ask("explain", facts, term="due()")
    assert (answer.value, answer.reasons[-1].working) == ("2026-03-02", "2026-01-31 + 30 = 2026-03-02")
    assert ask("range", facts, term="back()").bounds == Bounds(min="2026-01-31", max="2026-03-02")
    assert ask("optimize", facts, term="back()", direction="max").exact == "#2026-03-02"
    assert ask("optimize", term="back()", direction="max").bounds == Bounds()
    assert ask("expand", count=1).scenarios[0]["bought()"] > "2000"
    assert ask("satisfy", {"back()": "2026-02-30"}).status == "clarify"


def test_what_would_have_to_change(policy):
    def changes(facts, want):
        return policy("explain", facts, want=want)

    assert changes({"age()": 15, "smoker()": False}, "eligible()").scenarios == ({"age()": 18},)
    assert sorted(changes({"age()": 70, "smoker()": True}, "eligible()").scenarios, key=str) == [
        {"age()": 59},
        {"smoker()": False},
    ]
    assert changes({"worth()": 20000}, "base() < 100").scenarios == ({"worth()": 9999.99},)
    # The car is not known, so the change must do for the dearer one.
    assert changes({"worth()": 20000}, "premium() =< 115").scenarios == ({"worth()": 10000},)
    assert changes({"age()": -4}, "true").scenarios == ({"age()": 0},)
    assert changes({"age()": 30}, "eligible()").verdict == "yes"
    never = changes({"age()": 30}, "age() < 0")
    assert (never.verdict, never.scenarios, cited(never)) == ("no", (), ["ages"])


THINGS = (
    "type Thing  a, b : () -> Thing  red, blue : Thing -> Bool  likes : Thing * Thing -> Bool  mother : Thing -> Thing"
)


@pytest.mark.parametrize(
    ("theory", "formula", "verdict"),
    [
        ("?x in Thing: red(x). ?x in Thing: blue(x).", "?x in Thing: red(x) & blue(x)", "depends"),
        ("red(a). red(b()). #{x in Thing: red(x)} =< 1.", "a = b", "yes"),
        ("!x in Thing: x = a | x = b. red(a). red(b).", "!x in Thing: red(x)", "yes"),
        ("red(a). red(b).", "!x in Thing: red(x)", "depends"),
        ("?=1 x in Thing: red(x). red(a). a ~= b.", "red(b)", "no"),
        ("!x in Thing: likes(x, mother(x)).", "?y in Thing: likes(a, y)", "yes"),
        ("{ !x in Thing: blue(x) <- red(x). blue(a). } ~red(b). a ~= b.", "blue(a) & ~blue(b)", "yes"),
        ("!x in red: blue(x). red(a).", "blue(a)", "yes"),
    ],
)
def test_open_types_are_first_order(engine, theory, formula, verdict):
    answer = Asker(engine, THINGS, theory)("entail", formula=formula)
    assert answer.verdict == verdict
    assert bool(answer.needs) == (verdict == "depends")


def test_things_of_an_open_type_can_be_named_in_a_query(engine):
    ask = Asker(engine, THINGS, "[rule] !x in Thing: red(x) => blue(x). mother(a) = b.")
    named = {"elements": {"Thing": ("Ann", "Bob")}}
    answer = ask("propagate", {"red(Ann)": True, "red(a())": True}, term="blue", **named)
    assert (answer.options, answer.possible) == (("a", "Ann"), ("b", "Bob"))
    assert cited(ask("explain", formula="Ann ~= Bob", **named)) == ["Ann and Bob are different."]
    assert ask.value("mother(a)") == "b"
    assert cited(ask("explain", {"red(a)": True}, formula="blue(a)")) == ["red(a)", "rule"]
    assert all(ask(task).status == "answered" for task in ("expand", "satisfy", "propagate", "relevance"))


def test_needs_about_a_thing_of_an_open_type_are_inputs(engine):
    ask = Asker(engine, "type P  age : P -> Int  ok : P -> Bool", "!p in P: ok(p) <=> age(p) >= 18.")
    assert ask("entail", formula="ok(Ann)", elements={"P": ("Ann", "Bob")}).needs == ("age(Ann)",)


def test_an_ordering_puzzle(engine):
    ask = Asker(
        engine,
        "type Runner := {A, B, C, D, E, F, G} type Place := {1..7} place : Runner -> Place",
        "distinct{{place(r) | r in Runner}}. place(A) < place(B). place(C) = place(B) + 1. place(D) = 4.",
    )
    assert ask("range", term="place(B)").options == (2, 5, 6)
    assert ask.holds("!p in Place: ?=1 r in Runner: place(r) = p") == "yes"


def test_a_bounded_product_is_not_unbounded_however_large(engine):
    ask = Asker(
        engine,
        "x, square, cube : () -> Real  n : () -> Int",
        "0 =< x() =< 1e29. square() = x() * x(). cube() = square() * x(). n() >= 0.",
    )
    assert ask("optimize", term="cube()", direction="max").value == 10**87
    assert ask("optimize", term="n() * n()", direction="max").bounds == Bounds(min=0)


def test_ties_among_the_members_of_a_predicate_are_not_hidden(engine):
    ask = Asker(
        engine,
        "type P := {A, B, C} cost : P -> Int  hired : P -> Bool  bill : () -> Int",
        "bill() = sum{{cost(p) | p in P: hired(p)}}.",
        "cost := {A -> 2, B -> 2, C -> 5}.",
    )

    def best(direction, count):
        assume = [f"#{{p in P: hired(p)}} = {count}"]
        return ask("optimize", term="bill()", direction=direction, report="hired", assume=assume)

    assert (best("min", 1).options, best("min", 1).value) == (("A", "B"), None)
    assert (best("min", 2).options, best("min", 2).warnings) == (("A", "B"), ())
    assert "equally well" in best("max", 2).warnings[0]


def test_a_range_is_exact_beside_non_linear_rules(engine):
    ask = Asker(
        engine,
        "loan, worth : () -> Real  income, age : () -> Int  ok : () -> Bool",
        "worth() > 0 & income() > 0. ok() <=> loan() / worth() =< 0.8 & loan() / income() < 4.5 & age() >= 18.",
    )
    answer = ask("range", {"ok()": True}, term="age()")
    assert (answer.bounds, answer.warnings) == (Bounds(min=18), ())


def test_a_derived_value_outside_its_type_is_a_conflict(engine):
    ask = Asker(engine, "type Floor := {1..3} floor : () -> Floor  n : () -> Int", "floor() = n() + 1.")
    assert ask.value("floor()", {"n()": 2}) == 3
    assert ask("propagate", {"n()": 3}, term="floor()").status == "conflict"


PLANS = {"basic": "plan() = Basic", "plus": "plan() = Plus"}


@pytest.mark.parametrize(
    ("task", "goal", "labels"),
    [
        ("satisfy", {"formula": "fee() > 15"}, ("plus",)),
        ("entail", {"formula": "fee() < 25"}, ("basic",)),
        ("optimize", {"term": "fee()", "direction": "min"}, ("basic",)),
    ],
)
def test_choices_are_held_against_the_goal(engine, task, goal, labels):
    symbols = "type Plan := {Basic, Plus} plan : () -> Plan  fee : () -> Int  late : () -> Bool"
    ask = Asker(engine, symbols, "fee() = if plan() = Basic then 10 else if late() then 30 else 20.")
    assert ask(task, choices=PLANS, **goal).options == labels
    assert ask("range", choices=PLANS, term="fee()").status == "clarify"


def test_the_range_over_an_open_type_is_not_passed_off_as_complete(engine):
    ask = Asker(engine, "type Thing  owner : Thing -> Thing  ann : () -> Thing  bob : () -> Thing")
    assert ask("range", term="owner(ann)").warnings == (UNNAMED,)
    assert ask("range", term="owner(ann)", assume=["owner(ann) = ann | owner(ann) = bob"]).warnings == ()


@pytest.mark.parametrize(
    ("facts", "term"), [({}, "pay(Ann)"), ({"pay(Ann)": 3}, "pay(Bob)"), ({"boss()": "Ann"}, "pay(boss())")]
)
def test_an_argument_outside_its_type_is_refused(engine, facts, term):
    ask = Asker(engine, "type P := {Ann, Bob} type Staff := {Bob} <: P  pay : Staff -> Int  boss : () -> P")
    answer = ask("propagate", facts, term=term)
    assert (answer.status, "outside its type" in answer.text) == ("clarify", True)


@pytest.mark.parametrize(("name", "cause"), [("Attic", "twice"), ("Guest", "twice"), ("O'Neil", "quote")])
def test_a_further_element_with_an_unfit_name_is_refused_with_the_cause(engine, name, cause):
    symbols = "type Guest := {Ann}\n type Room := {Attic}\n room : Guest -> Room"
    answer = Asker(engine, symbols, "!g in Guest: room(g) = Attic.")("expand", elements={"Guest": [name]})
    assert (answer.status, cause in answer.text) == ("clarify", True)


def test_the_condition_of_a_one_way_rule_is_asked_before_the_goal_itself(engine):
    ask = Asker(engine, "member, gift, other : () -> Bool", "member() => gift().")
    assert ask("propagate", formula="gift()").needs == ("member()", "gift()")


def test_what_is_reported_at_an_irrational_optimum_has_a_value(engine):
    ask = Asker(engine, "x, y : () -> Real", "x() * x() + y() * y() =< 1.")
    assert ask("optimize", term="x() + y()", direction="max", report="x()").value == pytest.approx(0.5**0.5)
