"""How turns change a conversation. Plans are given directly, so that no reader is involved."""

import pytest

from tests.ferry import FERRY
from verus_agent.logic import Example, Expectation, Option, Plan, Query, Situation, Step


@pytest.fixture
def chat(verus, engine):
    return verus.chat(engine.load(FERRY))


def step(task, **keys):
    own = {key: keys.pop(key) for key in list(keys) if key in Step.model_fields}
    return Step(query=Query(task=task, **keys), **own)


def said(*conditions, **facts):
    return Situation(facts={f"{name}()": value for name, value in facts.items()}, conditions=conditions)


def ask(*steps, **keys):
    return Plan(steps=steps, **keys)


def tell(*conditions, **facts):
    return Plan(intent="tell", stated=said(*conditions, **facts))


ALONE = step("propagate", formula="alone()")
FARE = step("propagate", term="fare()")


def test_facts_carry_over_and_a_later_value_replaces_an_earlier_one(chat):
    assert chat.follow(tell(age=8, deck="Upper")).task is None
    chat.follow(tell(age=30))
    answer = chat.follow(ask(FARE))
    assert (answer.value, answer.facts) == (15, {"age()": 30, "deck()": "Upper"})
    assert answer.text == "The fare is €15.00."


def test_too_few_facts_give_the_next_question_and_its_reply_settles_it(chat):
    answer = chat.follow(ask(ALONE, stated=said(age=30)))
    assert (answer.verdict, answer.needs, answer.replies) == ("depends", ("rough()",), ("Yes", "No"))
    assert answer.text.startswith("It depends on one thing: is it true that the sea is rough?")
    assert chat.follow(tell(rough=False)).verdict == "yes"


def test_a_supposition_lasts_for_follow_ups_and_ends_with_the_next_question(chat):
    chat.follow(ask(FARE, stated=said(age=30, deck="Lower")))
    supposed = chat.follow(Plan(intent="again", supposed=said(age=8)))
    assert supposed.text.startswith("Supposing the age of the passenger is 8, the fare is €5.00.")
    assert chat.follow(Plan(intent="why")).facts["age()"] == 8
    assert chat.follow(ask(FARE)).value == 10


def test_a_supposition_made_before_any_question_holds_for_the_first(chat):
    chat.follow(Plan(intent="tell", supposed=said(age=8)))
    assert chat.follow(ask(ALONE)).verdict == "no"


def test_a_reply_with_a_new_question_gets_both_answers(chat):
    chat.follow(ask(ALONE, stated=said(age=30, deck="Lower")))
    answer = chat.follow(ask(FARE, stated=said(rough=False)))
    assert [(each.verdict, each.value) for each in answer.steps][1] == (None, 10)
    assert answer.steps[0].verdict == "yes"


def test_a_condition_narrows_what_is_known_or_else_replaces_it(chat):
    chat.follow(tell("age() > 20"))
    assert chat.follow(tell("age() < 40")).assumed == ("age() > 20", "age() < 40")
    assert chat.follow(tell("age() < 10")).assumed == ("age() < 10",)
    assert chat.follow(tell(age=50)).assumed == ()


def test_a_general_question_sets_the_facts_aside(chat):
    answer = chat.follow(ask(step("optimize", term="fare()", direction="min", general=True), stated=said(age=30)))
    assert (answer.value, answer.facts) == (5, {})


def test_a_question_that_varies_a_stated_fact_releases_it_and_says_so(chat):
    cheapest = step("optimize", term="fare()", direction="min", report="deck()")
    answer = chat.follow(ask(cheapest, stated=said(age=30, deck="Upper")))
    assert answer.value == "Lower"
    assert answer.text.startswith("Setting aside deck Upper, Lower gives the lowest fare: €10.00")
    assert chat.conversation.stated.facts["deck()"] == "Upper"
    assert ("Upper", "€15.00") in chat.follow(Plan(intent="why")).table.rows


def test_a_tie_in_a_nested_question_is_reported(chat):
    dearest = step("optimize", term="fare()", direction="max")
    answer = chat.follow(ask(dearest, step("propagate", term="deck()", within=(1,)), stated=said(age=30)))
    assert (answer.value, set(answer.options)) == (None, {"Upper", "Sun_Deck"})
    assert "Upper or Sun Deck" in answer.text


def test_a_later_step_uses_an_earlier_value(chat):
    youngest = step("optimize", term="age()", direction="min", assume=("alone()",))
    answer = chat.follow(
        ask(youngest, step("propagate", term="fare()", assume=("age() = $1",)), stated=said(deck="Lower"))
    )
    assert [each.value for each in answer.steps] == [16, 10]


def test_why_quotes_only_the_passages_and_facts_that_matter(chat):
    chat.follow(ask(ALONE, stated=said(age=9, deck="Lower")))
    assert {reason.text for reason in chat.follow(Plan(intent="why")).reasons} == {
        "Passengers of 16 or over can travel alone, unless the sea is rough.",
        "the age of the passenger is 9",
    }


def test_what_would_have_to_change_gives_the_nearest_value(chat):
    chat.follow(ask(ALONE, stated=said(age=9, rough=False)))
    assert chat.follow(Plan(intent="change")).scenarios == ({"age()": 16},)


def test_facts_that_break_a_rule_are_a_conflict_even_with_no_question(chat):
    answer = chat.follow(tell(rough=True, deck="Sun_Deck"))
    assert answer.status == "conflict"
    assert '"The sun deck is closed in a rough sea."' in answer.text
    assert chat.remove_fact("rough()").status == "answered"


def test_a_fact_that_the_engine_refuses_is_not_kept(chat):
    chat.follow(tell(age=30))
    assert chat.set_fact("deck()", "Roof").status == "clarify"
    assert chat.conversation.stated.facts == {"age()": 30}


def test_a_clash_is_explained_once_and_spoils_only_the_questions_that_turn_on_it(chat):
    assert chat.follow(tell(age=200, deck="Upper")).status == "conflict"
    assert chat.follow(tell(rough=True)).status == "answered"
    answer = chat.follow(ask(ALONE))
    assert (answer.verdict, answer.facts) == ("no", {"deck()": "Upper", "rough()": True})
    assert "so I left it out: the age of the passenger is 200. No, " in answer.text
    assert chat.follow(Plan(intent="why")).verdict == "no"
    assert chat.follow(ask(FARE)).status == "conflict"
    assert chat.follow(ask(step("satisfy"))).status == "conflict"
    assert chat.follow(ask(FARE, stated=said(age=20))).value == 15


def test_a_new_clash_is_not_hidden_behind_an_old_one(chat):
    chat.follow(tell(age=200, deck="Sun_Deck"))
    assert chat.follow(tell(rough=True)).status == "conflict"


def test_an_offered_reading_is_picked_by_its_number(chat):
    readings = (ask(FARE, stated=said(age=8, deck="Lower")), ask(ALONE, stated=said(age=8)))
    offer = chat.follow(Plan(intent="unclear", readings=readings))
    assert offer.status == "clarify"
    assert "2. The age of the passenger is 8; is it true that the passenger can travel alone?" in offer.text
    assert chat.ask("1").value == 5


def test_varying_an_element_gives_a_table_and_a_number_gives_a_chart(chat):
    table = chat.follow(ask(step("propagate", term="fare()", over="deck()"), stated=said(age=30, deck="Lower"))).table
    assert table.rows == (("Lower", "€10.00"), ("Upper", "€15.00"), ("Sun Deck", "€15.00"))
    chart = chat.follow(ask(step("propagate", term="fare()", over="age()"))).chart
    assert all(fare == (5 if age < 12 else 10) for age, fare in chart.points)
    assert {0, 11, 12, 60} <= {age for age, _ in chart.points}


def test_an_option_is_chosen_only_by_the_solver(chat):
    def possible(label, formula):
        test = Example(query=Query(task="satisfy", formula=formula), expect=Expectation(verdict="yes"))
        return Option(label=label, tests=(test,))

    options = (possible("A", "deck() = Sun_Deck"), possible("B", "fare() = 15"), possible("C", "alone()"))
    answer = chat.follow(ask(step("satisfy", facts={"rough()": True}, options=options)))
    assert (answer.options, answer.value) == (("B",), "B")


def test_the_case_shows_what_follows_and_what_still_matters(chat):
    chat.follow(ask(ALONE, stated=said(age=30, deck="Lower")))
    case = chat.case()
    assert (case.consequences["fare()"], case.needs) == (10, ("rough()",))


def test_reset_forgets_the_case(chat):
    chat.follow(tell(age=30))
    assert chat.follow(Plan(intent="reset")).facts == {}
    assert chat.follow(Plan(intent="why")).status == "clarify"


@pytest.mark.parametrize("turn", ["", "  ", "x" * 5000])
def test_an_empty_or_overlong_turn_is_asked_again(chat, turn):
    assert chat.ask(turn).status == "clarify"


def test_undecodable_bytes_in_a_turn_are_stored_and_printed(chat):
    assert chat.ask("\udcff hello").model_dump_json()
    assert chat.check("\udcff holds").model_dump_json()


def test_a_mended_conflict_is_no_longer_explained(chat):
    chat.follow(tell(rough=True, deck="Sun_Deck"))
    chat.follow(tell(deck="Lower"))
    assert chat.follow(Plan(intent="why")).status == "clarify"


def test_a_follow_up_counts_the_facts_given_since_the_answer(chat):
    chat.follow(ask(ALONE, stated=said(age=9)))
    chat.follow(tell(rough=True))
    assert chat.follow(Plan(intent="change")).scenarios == ({"age()": 16, "rough()": False},)
    assert chat.follow(Plan(intent="why", stated=said(age=30, rough=False))).verdict == "yes"


def test_facts_that_come_with_an_early_why_are_kept(chat):
    assert chat.follow(Plan(intent="why", stated=said(age=30))).status == "clarify"
    assert chat.conversation.stated.facts == {"age()": 30}


def test_a_refused_fact_is_not_shown_as_understood(chat):
    assert chat.set_fact("deck()", "Roof").understood == ()


def test_why_says_what_it_supposes(chat):
    chat.follow(ask(FARE, stated=said(age=30, deck="Lower"), supposed=said(age=8)))
    assert chat.follow(Plan(intent="why")).text.startswith("Supposing the age of the passenger is 8, here is why")


def test_why_something_is_possible_shows_a_case_in_which_it_holds(chat):
    chat.follow(ask(step("satisfy", term="rough()")))
    assert chat.follow(Plan(intent="why")).scenarios[0]["rough()"] is True


def test_a_stated_condition_can_be_what_has_to_change(chat):
    chat.follow(ask(ALONE, stated=said("age() < 14", rough=False)))
    for plan in (Plan(intent="change"), ask(step("explain", want="alone()"))):
        answer = chat.follow(plan)
        assert (answer.scenarios, answer.facts) == (({"age()": 16},), {"rough()": False})


def test_a_reply_settles_an_open_step_that_is_not_the_last(chat):
    offer = chat.follow(ask(ALONE, FARE, stated=said(age=30, deck="Lower")))
    assert offer.replies == ("Yes", "No")
    assert [each.verdict for each in chat.follow(tell(rough=False)).steps][:1] == ["yes"]


def test_a_reopened_question_stays_until_it_is_settled(chat):
    chat.follow(ask(ALONE, stated=said(deck="Lower")))
    term = chat.conversation.asking
    facts = {"age()": 30, "rough()": False}
    chat.follow(ask(step("propagate", term="price(Upper)"), stated=Situation(facts={term: facts.pop(term)})))
    assert chat.follow(Plan(intent="tell", stated=Situation(facts=facts))).steps[0].verdict == "yes"


def test_a_nested_step_keeps_to_the_case_of_the_step_before(chat):
    cheapest = step("optimize", term="fare()", direction="min", report="deck()")
    price = step("propagate", term="price(deck())", within=(1,))
    assert chat.follow(ask(cheapest, price, stated=said(age=30, deck="Upper"))).value == 10

    youngest = step("optimize", term="age()", direction="min", assume=("alone()",))
    assert chat.follow(ask(youngest, step("propagate", formula="rough()", within=(1,)))).verdict == "no"
    assert chat.follow(ask(youngest, step("propagate", term="fare()", assume=("age() = $1",)))).value == 15


@pytest.mark.parametrize(
    ("declared", "rule", "sides"),
    [
        ("x : () -> Int", "x() < -5", ["-6 yes", "-5 no"]),
        ("x : () -> Int", "300 =< x()", ["299 no", "300 yes"]),
        ("type Size := {10, 20, 50}\n x : () -> Size", "x() > 15", ["10 no", "20 yes"]),
        ("x : () -> Real", "x() * 0.7 > 70", ["100 no", "100.01 yes"]),
        ("x : () -> Real", "x() / 3 > 7.1 & x() / 3 < 7.2", ["21.3 no", "21.31 yes"]),
        ("x : () -> Date", "x() >= #2030-01-01 + 10", ["10 January 2030 no", "11 January"]),
    ],
)
def test_varying_a_number_finds_exactly_where_the_answer_changes(verus, engine, declared, rule, sides):
    kb = engine.load(f"vocabulary V {{ {declared}\n p : () -> Bool }}\ntheory T:V {{ p() <=> {rule}. }}")
    before, after, *_ = verus.chat(kb).follow(ask(step("propagate", formula="p()", over="x()"))).table.rows
    assert f"{before[0].split(' to ')[-1]} {before[1]}" == sides[0]
    assert f"{after[0].split(' to ')[0]} {after[1]}".startswith(sides[1])


def test_a_result_that_is_not_fixed_is_tabulated_and_not_drawn(chat):
    answer = chat.follow(ask(step("propagate", term="fare()", over="age()")))
    assert answer.chart is None
    assert answer.table.rows == (("0 to 11 years", "€5 or €7.50"), ("12 to 24 years", "€10 or €15"))


def test_a_claim_about_everyone_gets_a_counterexample_and_no_question(chat):
    chat.follow(tell(rough=False))
    answer = chat.follow(ask(step("entail", formula="age() >= 16 => alone()", general=True)))
    assert answer.verdict == "depends"
    assert answer.text.startswith("Not necessarily. Here is a case where it is not so: ")
    assert "the sea is rough" in answer.text and "?" not in answer.text


def test_weighing_two_cases_starts_with_yes_or_no(chat):
    dearer = step("propagate", term="fare()", over="deck()", values=("Lower", "Upper"), weighs="max")
    answer = chat.follow(ask(dearer, stated=said(age=30)))
    assert answer.text.startswith("No, the fare is not higher for Lower than for Upper.")


def test_what_follows_leaves_out_the_tables(chat):
    answer = chat.follow(ask(step("propagate"), stated=said(age=8, deck="Lower")))
    assert answer.text.startswith("It follows that the fare is €5 and the passenger cannot travel alone.")


def test_a_comparison_that_is_cut_short_says_so(chat):
    answer = chat.follow(ask(step("propagate", formula="age() > 3", over="age()", values=tuple(range(70)))))
    assert answer.warnings == ("Only the first 64 of 70 values are compared.",)


@pytest.mark.parametrize(
    ("asked", "text"),
    [
        (step("satisfy", term="brings"), "It is possible that the passenger brings Suitcase and Bicycle"),
        (
            step("propagate", choices={"Sea": "rough()", "Infant": "age() < 0"}),
            "That is possible for Sea, but it depends",
        ),
        (
            step("optimize", term="#{b in Bag: brings(b)}", direction="max", report="brings"),
            "is 2, for instance when the passenger brings Suitcase and Bicycle",
        ),
        (step("explain", want="age() >= 0"), "Nothing has to change: it is already so"),
    ],
)
def test_the_words_agree_with_the_result(chat, asked, text):
    assert text in chat.follow(ask(asked)).text


def test_a_goal_may_come_without_its_brackets(chat):
    answer = chat.follow(ask(step("optimize", term="fare", direction="min", report="deck"), stated=said(deck="Upper")))
    assert answer.value == "Lower"
    assert "can travel alone" in chat.follow(ask(step("satisfy", term="alone"))).text


def test_why_an_input_matters_claims_nothing_about_the_members(chat):
    chat.follow(ask(step("relevance", term="brings")))
    assert chat.follow(Plan(intent="why")).query.formula is None


def test_nobody_named_is_not_nobody_at_all(verus, engine):
    kb = engine.load("vocabulary V { type Thing\n red : Thing -> Bool }\ntheory T:V { ?x in Thing: red(x). }")
    assert "there may be others" in verus.solve(kb, Query(task="propagate", term="red")).text


def test_a_comparison_ends_at_the_first_value_that_fails(chat, engine, monkeypatch):
    solve, tried = engine.solve, []
    monkeypatch.setattr(engine, "solve", lambda kb, query, job: tried.append(query.facts) or solve(kb, query, job))
    answer = chat.follow(ask(step("propagate", term="fare()", over="deck()", values=("Roof", "Lower"))))
    assert (answer.status, tried[-1]) == ("clarify", {"deck()": "Roof"})
