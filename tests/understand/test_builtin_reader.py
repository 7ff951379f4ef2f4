"""The built-in reader on two plain KBs with no notes."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verus_agent.logic import Conversation, Query, Situation, Step
from verus_agent.understand.builtin import read

BOATS = """
vocabulary V {
    type Boat := {Canoe, Sailing_Dinghy, Motorboat}
    type Day := {Weekday, Weekend}
    type Extra := {Picnic_Box, Wetsuit, Map}
    type Danger := {Low, Medium, High}
    [the hourly rate of a boat (euros per hour)]
    rate : Boat -> Int  // table
    [the age of the customer (years)]
    age : () -> Int  // input
    [the height of the customer (metres)]
    height : () -> Real  // input
    [the boat that is hired]
    boat : () -> Boat  // input
    [the day of the trip]
    day : () -> Day  // input
    [how long the trip lasts (hours)]
    duration : () -> Real  // input
    [the number of dogs on board]
    dogs : () -> Int  // input
    [the yearly income of the customer (euros)]
    income : () -> Real  // input
    [the savings of the customer (euros)]
    savings : () -> Real  // input
    [the date of the booking]
    booking_date : () -> Date  // input
    [the customer can swim]
    swimmer : () -> Bool  // input
    [the customer is insured]
    insured : () -> Bool  // input
    [the customer orders the extra]
    orders : Extra -> Bool  // input
    [the danger level of the trip]
    danger : () -> Danger  // derived
    [the hire is allowed]
    allowed : () -> Bool  // derived
    [a life jacket is required]
    life_jacket : () -> Bool  // derived
    [the deposit (euros)]
    deposit : () -> Real  // derived
    [the total price (euros)]
    total_price : () -> Real  // derived
}
theory T:V {
    rate(Canoe) = 10 & rate(Sailing_Dinghy) = 20 & rate(Motorboat) = 50.
    duration() >= 1 & duration() =< 8 & dogs() >= 0.
    danger() = (if duration() > 6 then High else (if duration() > 3 then Medium else Low)).
    allowed() <=> age() >= 16 & dogs() =< 2 & (boat() = Motorboat => insured()).
    life_jacket() <=> ~swimmer() | height() < 1.5.
    deposit() = (if income() + savings() > 30000 then 0 else 100).
    total_price() = rate(boat()) * duration() + deposit() + 5 * #{e in Extra: orders(e)}.
}
"""
CHOIR = """
vocabulary V {
    type Member := {Ida, Jon, Kai}
    type Voice := {Alto, Tenor}
    type Song := {Anthem, Lullaby}
    [the age of a member (years)]
    age : Member -> Int  // input
    [the voice that a member sings]
    voice : Member -> Voice  // input
    [the member knows the song]
    rehearsed : Member * Song -> Bool  // input
    [the length of a song (minutes)]
    length : Song -> Int  // table
    [the member may go on tour]
    tours : Member -> Bool  // derived
}
theory T:V {
    length(Anthem) = 6 & length(Lullaby) = 3.
    !m in Member: tours(m) <=> age(m) >= 18.
}
"""


@pytest.fixture(scope="module")
def boats(engine):
    return engine.load(BOATS)


@pytest.fixture(scope="module")
def choir(engine):
    return engine.load(CHOIR)


def reading(kb, turn, **state):
    return read(turn, kb, Conversation(id="1", owner="local", kb=kb.ref, **state))


def plan(kb, turn, **state):
    return reading(kb, turn, **state).plan


def queries(found):
    assert found.intent == "ask", found.message
    return [step.query.model_dump(exclude_defaults=True) for step in found.steps]


PRICE = (Step(query=Query(task="propagate", term="total_price()")),)


@pytest.mark.parametrize(
    ("turn", "facts"),
    [
        ("I'm forty-five and 5 ft 10", {"age()": 45, "height()": 1.778}),
        ("im 30, 180 tall", {"age()": 30, "height()": 1.8}),
        ("A canoo for 90 minutes on Tuesday", {"boat()": "Canoe", "duration()": 1.5, "day()": "Weekday"}),
        ("I earn 2,000 a month and have 20k in savings", {"income()": 24000, "savings()": 20000}),
        ("The booking is for 3 March 2027", {"booking_date()": "2027-03-03"}),
        ("I can't swim and I'm uninsured", {"swimmer()": False, "insured()": False}),
        ("I'm a non-swimmer with no dogs", {"swimmer()": False, "dogs()": 0}),
        ("I'm neither insured nor a swimmer", {"swimmer()": False, "insured()": False}),
        ("It's not a weekday", {"day()": "Weekend"}),
        ("I'm 59, not 95", {"age()": 59}),
        ("Two dogs, sorry, three", {"dogs()": 3}),
        ("I only want a map", {"orders(Map)": True, "orders(Wetsuit)": False, "orders(Picnic_Box)": False}),
        (
            "A wetsuit and a map, nothing else",
            {"orders(Map)": True, "orders(Wetsuit)": True, "orders(Picnic_Box)": False},
        ),
        ("No extras", {"orders(Map)": False, "orders(Wetsuit)": False, "orders(Picnic_Box)": False}),
    ],
)
def test_reads_facts_with_their_evidence(boats, turn, facts):
    found = plan(boats, turn)
    assert (found.intent, found.stated) == ("tell", Situation(facts=facts))
    assert found.evidence.keys() == facts.keys()
    assert all(words in turn for words in found.evidence.values())


@pytest.mark.parametrize(
    ("turn", "conditions"),
    [
        ("I'm over 60", ("age() > 60",)),
        ("I'm younger than 20", ("age() < 20",)),
        ("I'm not over 60", ("age() =< 60",)),
        ("It lasts between 2 and 4 hours", ("duration() >= 2", "duration() =< 4")),
        ("I'm not 18 yet", ("age() < 18",)),
        ("3 dogs or more", ("dogs() >= 3",)),
        ("I'll take a canoe or a motorboat", ("boat() = Canoe | boat() = Motorboat",)),
        ("My budget is €80", ("total_price() =< 80",)),
    ],
)
def test_reads_conditions(boats, turn, conditions):
    assert plan(boats, turn).stated == Situation(conditions=conditions)


@pytest.mark.parametrize(
    ("turn", "query"),
    [
        ("How much will it cost?", {"task": "propagate", "term": "total_price()"}),
        ("Do I need a life jacket?", {"task": "propagate", "term": "life_jacket()"}),
        ("Do I pay a deposit?", {"task": "propagate", "formula": "deposit() > 0"}),
        ("What's the rate for a canoe?", {"task": "propagate", "term": "rate(Canoe)"}),
        ("Is there any way the total is under €20?", {"task": "satisfy", "formula": "total_price() < 20"}),
        ("What range could the deposit be in?", {"task": "range", "term": "deposit()"}),
        ("Show me three examples", {"task": "expand", "count": 3}),
        ("What do you need to know to work out the deposit?", {"task": "relevance", "term": "deposit()"}),
        ("Why do I need a life jacket?", {"task": "explain", "formula": "life_jacket()"}),
        ("What would have to change for the hire to be allowed?", {"task": "explain", "want": "allowed()"}),
        (
            "Which boat is the cheapest?",
            {"task": "optimize", "term": "total_price()", "direction": "min", "report": "boat()"},
        ),
        (
            "How many dogs can I bring?",
            {"task": "optimize", "term": "dogs()", "direction": "max", "facts": {"allowed()": True}},
        ),
        (
            "What's the longest duration without the danger being medium?",
            {"task": "optimize", "term": "duration()", "direction": "max", "facts": {"danger()": "Low"}},
        ),
        (
            "Do I need to be insured for the hire to be allowed?",
            {"task": "entail", "formula": "insured()", "facts": {"allowed()": True}},
        ),
    ],
)
def test_reads_questions(boats, turn, query):
    assert queries(plan(boats, turn)) == [query]


def test_a_general_question_sets_the_case_aside(boats):
    [step] = plan(boats, "Does everyone who can't swim need a life jacket?").steps
    assert step.general
    assert step.query == Query(task="entail", formula="life_jacket()", facts={"swimmer()": False})
    assert not plan(boats, "Is there any deposit?").steps[0].general


def test_a_nested_question_becomes_steps(boats):
    first, second = plan(boats, "For the cheapest boat, what is the deposit?").steps
    assert (first.query.task, second.query.term, second.within) == ("optimize", "deposit()", (1,))


def test_several_questions_are_all_read(boats):
    found = plan(boats, "What are the deposit and the total price? Do I need a life jacket?")
    assert [step.query.term for step in found.steps] == ["deposit()", "total_price()", "life_jacket()"]


def test_comparisons_vary_a_term(boats):
    [step] = plan(boats, "Compare a canoe and a motorboat").steps
    assert (step.query.term, step.over, step.values) == ("total_price()", "boat()", ("Canoe", "Motorboat"))
    [step] = plan(boats, "How does the total price change with the duration?").steps
    assert (step.query.term, step.over) == ("total_price()", "duration()")


def test_named_people_get_a_row_each_where_the_rules_speak_of_one(boats):
    found = plan(boats, "Ann is 15 and Barbara is 32. Who is allowed?")
    assert [(step.label, step.query.facts) for step in found.steps] == [
        ("Ann", {"age()": 15}),
        ("Barbara", {"age()": 32}),
    ]


@pytest.mark.parametrize(
    ("turn", "intent", "supposed"),
    [
        ("what if it were a motorboat?", "again", {"boat()": "Motorboat"}),
        ("and on Sunday?", "again", {"day()": "Weekend"}),
        ("what about 5?", "again", {"duration()": 5}),
        ("why not?", "why", {}),
        ("what would have to change?", "change", {}),
        ("start over", "reset", {}),
        ("thanks!", "social", {}),
    ],
)
def test_follow_ups(boats, turn, intent, supposed):
    found = plan(boats, turn, question=PRICE, stated=Situation(facts={"duration()": 4, "age()": 50}))
    assert (found.intent, found.supposed.facts, found.stated.facts) == (intent, supposed, {})


@pytest.mark.parametrize(
    ("asking", "turn", "value"),
    [("dogs()", "three", 3), ("dogs()", "none", 0), ("swimmer()", "yes", True), ("insured()", "no, I'm not", False)],
)
def test_a_bare_reply_answers_the_assistants_question(boats, asking, turn, value):
    found = plan(boats, turn, asking=asking, question=PRICE)
    assert (found.intent, found.stated.facts) == ("tell", {asking: value})


def test_facts_can_be_taken_back(boats):
    stated = Situation(facts={"age()": 50, "dogs()": 1})
    assert plan(boats, "forget my age", stated=stated).retracted == ("age()",)
    fresh = plan(boats, "Start over. I'm 20.", stated=stated)
    assert (fresh.retracted, fresh.stated.facts) == (("age()", "dogs()"), {"age()": 20})


def test_a_number_that_fits_two_symbols_is_asked_about_with_both_readings(boats):
    found = plan(boats, "I'm 30. It's €5,000. What is the deposit?")
    assert found.intent == "unclear"
    assert found.stated.facts == {"age()": 30}
    offered = {term for each in found.readings for term, value in each.stated.facts.items() if value == 5000}
    assert offered >= {"income()", "savings()"}


@pytest.mark.parametrize(
    "turn",
    [
        "What if I had two more dogs?",
        "Is the hire allowed unless I'm insured?",
        "What is the deposit for a helicopter?",
        "Is my income low?",
        "How do I cancel the booking?",
        "What is the capital of Peru?",
        "The booking is on 3/4/2027",
        "It's 2 by 3 hours",
        "x" * 5000,
        "1 " * 30,
    ],
)
def test_does_not_answer_what_it_did_not_understand(boats, turn):
    found = reading(boats, turn)
    assert found.plan.intent in ("unclear", "off_topic")
    assert not found.plan.steps
    assert not found.confident


def test_words_that_match_nothing_are_named_as_unused(boats):
    found = reading(boats, "My favourite colour is green. What is the deposit?")
    assert (found.plan.intent, found.plan.unused, found.confident) == ("ask", ("My favourite colour is green",), False)


def test_words_near_an_input_are_asked_about_if_the_answer_stays_open(boats):
    found = plan(boats, "I sink like a stone in deep water. Do I need a life jacket?")
    assert found.intent == "ask"
    assert {each.stated.facts.get("swimmer()") for each in found.if_open.readings} == {True, False, None}


def test_a_plain_turn_is_read_with_confidence(boats):
    assert reading(boats, "I'm 30 and I can swim. Do I need a life jacket?").confident


@pytest.mark.parametrize("turn", ["Nothing wrong with me. What is the deposit?", "What is the fee in a bad case?"])
def test_a_turn_with_a_word_left_over_is_not_read_with_confidence(boats, turn):
    assert not reading(boats, turn).confident


@pytest.mark.parametrize(
    ("turn", "facts"),
    [
        ("Ida is 20 and Jon is 15", {"age(Ida)": 20, "age(Jon)": 15}),
        ("Ida and Kai sing alto", {"voice(Ida)": "Alto", "voice(Kai)": "Alto"}),
        ("Jon hasn't rehearsed the lullaby", {"rehearsed(Jon, Lullaby)": False}),
        ("He is a tenor", {"voice(Kai)": "Tenor"}),
    ],
)
def test_fills_arguments(choir, turn, facts):
    assert plan(choir, turn, turns=("Kai is 30",)).stated.facts == facts


@pytest.mark.parametrize(
    ("turn", "query"),
    [
        ("Who may go on tour?", {"task": "propagate", "term": "tours"}),
        ("Can Ida and Jon have the same voice?", {"task": "satisfy", "formula": "voice(Ida) = voice(Jon)"}),
        ("Is Ida older than Jon?", {"task": "propagate", "formula": "age(Ida) > age(Jon)"}),
        ("How many members sing alto?", {"task": "propagate", "term": "#{member_ in Member: voice(member_) = Alto}"}),
    ],
)
def test_asks_about_the_elements_of_a_type(choir, turn, query):
    assert queries(plan(choir, turn)) == [query]


def test_the_best_element_is_found_without_a_symbol_for_it(engine, choir):
    [step] = plan(choir, "Which song is the longest?").steps
    assert engine.solve(choir, step.query).value == "Anthem"


def test_new_names_become_elements(choir):
    found = plan(choir, "Ann is 16 and Barbara is 32. Who may go on tour?")
    assert found.elements == {"Member": ("Ann", "Barbara")}
    assert found.stated.facts == {"age(Ann)": 16, "age(Barbara)": 32}


WORDS = """I my is are not no and or but if what which who how many much why can every all only than same the a ? . ,
    over between at least most cheapest longest forget compare by for 3 2.5 20k €40 5ft today one canoe motorboat map
    extras dogs swim allowed deposit price danger low Ida Jon Zoe he alto anthem rehearsed tour member song
    age é ' 漢"""


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=12).map(" ".join))
def test_any_words_give_a_well_typed_plan_with_evidence(engine, boats, choir, turn):
    for kb in (boats, choir):
        found = plan(kb, turn)
        situation = found.stated + found.supposed
        assert found.evidence.keys() >= {*situation.facts, *situation.conditions}
        case = Query(task="satisfy", facts=situation.facts, assume=situation.conditions)
        for query in (case, *(step.query for step in found.steps)):
            assert engine.check(kb, query.model_copy(update={"elements": found.elements})) is None
