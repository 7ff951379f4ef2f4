"""Knowledge bases that are too large to hand to the solver whole."""

import pytest

from tests.engine.writing import Asker, cited


def listing(prefix, count):
    return ", ".join(f"{prefix}{number}" for number in range(count))


@pytest.fixture(scope="module")
def rota(engine):
    return Asker(
        engine,
        f"type P := {{{listing('p', 200)}}} type D := {{{listing('d', 30)}}} works : P * D -> Bool "
        "closed : D -> Bool  age : P -> Int  adult : P -> Bool  side, area : () -> Real",
        "[work] !p in P, d in D: works(p, d) => adult(p) & ~closed(d). [adult] !p in P: adult(p) <=> age(p) >= 18. "
        "[cover] works(p0, d0) | works(p1, d0). [area] area() = side() * side().",
    )


def test_a_question_takes_only_what_it_disturbs(rota):
    answer = rota("explain", {"age(p5)": 12}, formula="works(p5, d1)")
    assert (answer.verdict, set(cited(answer))) == ("no", {"age(p5)", "adult", "work"})
    assert rota("relevance", term="adult(p5)").needs == ("age(p5)",)
    best = rota("optimize", {"works(p5, d3)": True}, term="age(p5)", direction="min")
    assert best.value == 18
    assert len(best.scenarios[0]) < 500


@pytest.mark.parametrize(("young", "other"), [("p0", "p1"), ("p1", "p0")])
def test_consequences_reach_past_the_first_scenario(rota, young, other):
    assert rota.holds(f"age({other}) >= 18", {f"age({young})": 3}) == "yes"
    assert rota.holds(f"age({other}) >= 18", {f"age({young})": 30}) == "depends"


@pytest.mark.parametrize("facts", [{"closed(d0)": True}, {"age(p0)": 1, "age(p1)": 1}, {"area()": -1}])
def test_a_distant_conflict_is_found(rota, facts):
    assert rota("propagate", facts, term="adult(p9)").status == "conflict"


def test_a_long_table_is_searched(engine):
    rows = ", ".join(f"p{number} -> {number * 7 % 600 + 5}" for number in range(600))
    ask = Asker(
        engine,
        f"type P := {{{listing('p', 600)}}} price : P -> Int  pick : () -> P  fee : () -> Int",
        "fee() = price(pick()).",
        f"price := {{{rows}}}.",
    )
    assert ask("range", term="pick()", assume=["fee() < 7"]).options == ("p0", "p343")
    assert ask("range", term="pick()", assume=["fee() = 598"]).value == "p599"
    best = ask("optimize", term="fee()", direction="max", report="pick()")
    assert (best.optimum, best.value) == (604, "p257")
