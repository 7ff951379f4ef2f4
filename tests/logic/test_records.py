import pytest

from verus_agent.logic import Answer, Bounds, Expectation, Situation
from verus_agent.logic.terms import spell_term, spell_value, split_term, terms_in


@pytest.mark.parametrize(
    ("value", "text"),
    [(1e-05, "0.00001"), (True, "true"), ("2026-01-31", "#2026-01-31"), ("Été", "Été"), ("x') | p('", "'x ) | p( '")],
)
def test_a_value_is_always_one_literal(value, text):
    assert spell_value(value) == text


def test_terms_are_split_as_they_are_spelled():
    assert split_term(spell_term("uses", "Pick up, large", 3)) == ("uses", ("Pick up, large", "3"))
    assert split_term("f() + 1") is None
    assert terms_in("f(A,B) > g() & f(A, B) < 3") == ("f(A, B)", "g()")


def test_a_later_situation_replaces_only_what_it_is_about():
    earlier = Situation(facts={"a()": 1, "b()": 2}, conditions=("c() > 1", "a() < c()"))
    later = earlier.updated(Situation(facts={"c()": 0}, conditions=("b() > 5",)))
    assert later == Situation(facts={"a()": 1, "c()": 0}, conditions=("a() < c()", "b() > 5"))


def test_an_expectation_keeps_null_and_absent_apart_when_stored():
    stored = Expectation.model_validate_json(Expectation(value=None, bounds=Bounds(max=None)).model_dump_json())
    assert stored.misses(Answer(bounds=Bounds(min=18))) == []
    assert stored.misses(Answer(value=28, bounds=Bounds(max=28))) == ["value", "bounds"]


def test_values_match_loosely_but_true_is_not_one():
    assert Expectation(value="index fund").misses(Answer(value="Index_Fund")) == []
    assert Expectation(value=100).misses(Answer(value=100.4)) == []
    assert Expectation(value=1).misses(Answer(value=True)) == ["value"]
