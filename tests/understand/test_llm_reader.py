"""The LLM reader with scripted replies and the real solver. This proves the plumbing, not a model's accuracy."""

import pytest

from verus_agent.engine.steps import StepRunner
from verus_agent.logic import Conversation, Job, KBRef, Query, Situation, Step, Symbol
from verus_agent.models import open_llm
from verus_agent.settings import Settings
from verus_agent.understand import Reader
from verus_agent.understand.llm.context import MAX_SYMBOLS, turn_message

PARCELS = """
vocabulary V {
    type Extra := {Wrap, Card, Ribbon}
    type Person := {Kim, Lou}
    [the weight of the parcel (kg)]
    weight : () -> Real
    [the value of the contents (euros)]
    worth : () -> Real
    [the extra is ordered]
    ordered : Extra -> Bool
    [the person signs for the parcel]
    signs : Person -> Bool
    [the time in storage (months)]
    stored : () -> Int
    [the postage (euros)]
    postage : () -> Real
}
theory T:V {
    [A parcel weighs 1 to 30 kg, by the clerk's scales.]
    1 =< weight() =< 30.
    [Postage is 2 euros a kilogram and 1 for each extra.]
    postage() = 2 * weight() + #{e in Extra: ordered(e)}.
}
"""
QUEUE = """
vocabulary V {
    type Person := {Kim, Lou, Max}
    type Place := {1..3}
    [a person's place in the queue]
    place : Person -> Place
}
theory T:V {
    [No two share a place.]
    !a, b in Person: a ~= b => place(a) ~= place(b).
    [Kim is ahead of Lou.]
    place(Kim) < place(Lou).
}
"""
POSTAGE = [{"task": "propagate", "term": "postage()"}]


@pytest.fixture
def read(llm, engine):
    def read(turn, *replies, code=PARCELS, **state):
        llm.script(*replies)
        settings = Settings(reader="llm")
        conversation = Conversation(id="c", owner="o", kb=KBRef(name="kb"), **state)
        return Reader(settings, engine, open_llm(settings)).read(turn, engine.load(code), conversation)

    return read


def answer(engine, plan, code=PARCELS):
    assert plan.steps, plan.message
    runner = StepRunner(engine, engine.load(code), plan.stated, plan.elements, plan.symbols, Job())
    return runner.run(plan.steps)[-1].answer


def test_an_ordinary_turn_is_one_call_that_shows_the_vocabulary_and_not_the_document(read, llm):
    plan = read(
        "It weighs 2500 g. If I add a card, what's the postage? It's blue.",
        {
            "facts": [["weight()", "2500 g", "weighs 2500 g"]],
            "suppose": [["ordered(Card)", True, "add a card"]],
            "unused": ["It's blue", "never said"],
            "ask": POSTAGE,
        },
        stated=Situation(facts={"worth()": 9}),
        asking="weight()",
    )
    assert (plan.stated.facts, plan.supposed.facts) == ({"weight()": 2.5}, {"ordered(Card)": True})
    assert (plan.evidence["weight()"], plan.unused, plan.reader) == ("weighs 2500 g", ("It's blue",), "llm")
    (prompt,) = llm.prompts
    assert "the weight of the parcel (kg)" in prompt
    assert "worth() = 9" in prompt
    assert "clerk" not in prompt


@pytest.mark.parametrize(
    ("turn", "statement", "facts", "conditions"),
    [
        ("It's 500 g", ["weight", 500, "500 g"], {"weight()": 0.5}, ()),
        ("It's 500 g", ["weight()", 0.5, "500 g"], {"weight()": 0.5}, ()),
        ("Half a kilo", ["weight()", "0.5 kilos", "half a kilo"], {"weight()": 0.5}, ()),
        ("Worth €2k", ["worth()", "€2k", "€2k"], {"worth()": 2000}, ()),
        ("3 books of 200 g", ["weight()", "3 * 200 g", "3 books of 200 g"], {"weight()": 0.6}, ()),
        ("Over 1500 g", ["weight() > [1500 g as weight]", "Over 1500 g"], {}, ("weight() > 1.5",)),
        ("31 Jan to 30 March 2031", ["stored()", "2031-01-31 to 2031-03-30", "31 Jan"], {"stored()": 1}, ()),
        ("No card", ["~ordered(Card)", "No card"], {"ordered(Card)": False}, ()),
        ("It's 3 kg", ["weight() = 3", "3 kg"], {"weight()": 3}, ()),
    ],
)
def test_code_does_the_units_and_the_sums(read, turn, statement, facts, conditions):
    plan = read(turn, {"facts": [statement]})
    assert (plan.intent, plan.stated.facts, plan.stated.conditions) == ("tell", facts, conditions)


def test_an_amount_that_cannot_be_converted_is_asked_about(read):
    plan = read("It's worth $40", {"facts": [["worth()", "40 dollars", "worth $40"]]})
    assert plan.intent == "unclear"
    assert "in euros" in plan.message


def test_an_unconverted_amount_in_a_formula_is_sent_back(read, llm):
    replies = ({"facts": [[f"weight() > {amount}", "over 900 g"]]} for amount in ("900", "[900 g as weight]"))
    assert read("It's over 900 g", *replies).stated.conditions == ("weight() > 0.9",)
    assert "another unit" in llm.prompts[1]


def test_only_closes_a_set(read):
    plan = read("Just a card", {"facts": [["ordered(*)", False, "Just"], ["ordered(Card)", True, "a card"]]})
    assert plan.stated.facts == {"ordered(Card)": True, "ordered(Wrap)": False, "ordered(Ribbon)": False}


@pytest.mark.parametrize(
    ("reply", "feedback"),
    [
        ("The postage is 6 euros.", "no JSON"),
        ({}, "says nothing"),
        ({"fact": []}, "fact: Extra"),
        ({"facts": [["ordered(Card)", True, "with a greeting card"]]}, "not in the turn"),
        ({"facts": [["postage()", 6, "3 kg"]]}, "6 is not in"),
        ({"facts": [["weight()", "> 3", "3 kg"]]}, "not one amount"),
        ({"facts": [["mass()", 3, "3 kg"]]}, "mass"),
        ({"ask": [{"task": "propagate", "formula": "postage() <= 3"}]}, "solver refuses"),
        ({"ask": [{"task": "propagate", "term": "postage()", "within": [1]}]}, "earlier steps"),
        ({"define": ["postage() = 1"], "ask": POSTAGE}, "only for symbols that you declare"),
    ],
)
def test_a_faulty_reply_is_repaired_from_its_error(read, llm, reply, feedback):
    plan = read("It's 3 kg. Postage?", reply, {"facts": [["weight()", 3, "3 kg"]], "ask": POSTAGE})
    assert plan.stated.facts == {"weight()": 3}
    assert feedback in llm.requests[1]["messages"][-1]["content"]


def test_nested_steps_use_earlier_results(read, engine):
    cheapest = {"task": "optimize", "term": "postage()", "direction": "min"}
    within = read(
        "Weight of the cheapest?", {"ask": [cheapest, {"task": "propagate", "term": "weight()", "within": [1]}]}
    )
    assert answer(engine, within).value == 1
    value = read("Is the least under 3?", {"ask": [cheapest, {"task": "entail", "formula": "$1 < 3"}]})
    assert answer(engine, value).verdict == "yes"


def test_new_people_and_defined_symbols(read, engine):
    reply = {"elements": {"Person": ["Kim", "Ned"]}, "facts": [["signs(Ned)", True, "Ned signs"]]}
    assert read("Ned signs", reply).elements == {"Person": ("Ned",)}

    question = {"task": "entail", "formula": "heavy() => postage() > 40", "general": True}
    reply = {
        "symbols": ["[it is heavy] heavy : () -> Bool"],
        "define": ["heavy() <=> weight() > 20"],
        "ask": [question],
    }
    plan = read("Call over 20 kg heavy. Does every heavy one cost over 40?", reply)
    assert answer(engine, plan).verdict == "yes"
    later = read("Sure?", {"ask": [question]}, stated=plan.stated, symbols=plan.symbols)
    assert later.steps[0].query.assume == ("heavy() <=> weight() > 20",)


def test_turns_without_a_question(read):
    known = Situation(facts={"ordered(Card)": True, "ordered(Wrap)": False, "weight()": 2})
    assert read("Forget the extras", {"forget": ["ordered"]}, stated=known).retracted == (
        "ordered(Card)",
        "ordered(Wrap)",
    )
    afresh = read("Start over: 4 kg", {"intent": "reset", "facts": [["weight()", 4, "4 kg"]]}, stated=known)
    assert (afresh.intent, set(afresh.retracted), afresh.stated.facts) == ("tell", set(known.facts), {"weight()": 4})
    assert read("And at 4 kg?", {"suppose": [["weight()", 4, "4 kg"]]}).intent == "again"
    assert read("Who won?", {"intent": "off_topic", "message": "Spain won."}).message == ""
    readings = [{"facts": [[term, 5, "5"]]} for term in ("weight()", "worth()")]
    unclear = read("It's 5", {"intent": "unclear", "message": "Weight or value?", "readings": readings})
    assert [reading.stated.facts for reading in unclear.readings] == [{"weight()": 5}, {"worth()": 5}]


FIRSTS = {"A": "place(Lou) = 1", "B": "place(Kim) = 1", "C": "place(Kim) < 3"}
PEOPLE = {name: f"place({name}) = 1" for name in ("Kim", "Lou", "Max")}
VERDICTS = {"A": "yes", "B": "depends", "C": "uncovered"}


@pytest.mark.parametrize(
    ("step", "chosen"),
    [
        ({"test": "could", "options": FIRSTS}, "BC"),
        ({"test": "must", "options": FIRSTS}, "C"),
        ({"test": "cannot", "options": FIRSTS}, "A"),
        ({"test": "need_not", "options": FIRSTS}, "AB"),
        ({"test": "must", "assume": ["place(Max) = 3"], "options": FIRSTS}, "BC"),
        ({"task": "entail", "formula": FIRSTS["A"], "options": {"A": "yes", "B": "no", "C": "depends"}}, "B"),
        ({"task": "entail", "formula": FIRSTS["B"], "options": {"A": "yes", "B": "no", "C": "no"}}, ""),
        ({"task": "propagate", "formula": FIRSTS["B"], "options": VERDICTS}, "B"),
        ({"task": "propagate", "formula": "sunny()", "options": VERDICTS}, "C"),
        ({"task": "optimize", "term": "place(Kim)", "direction": "max", "options": {"A": 1, "B": 2, "C": 3}}, "B"),
        ({"task": "range", "term": "place(Lou)", "options": {"A": [2], "B": [1, 2, 3], "C": [3, 2]}}, "C"),
        ({"task": "range", "term": "place(Lou)", "options": {"A": 1, "B": 2, "C": 3}}, "B"),
        ({"task": "satisfy", "choices": PEOPLE, "options": {"A": ["Kim", "Max"], "B": ["Kim"], "C": []}}, "A"),
        (
            {"test": "determined", "terms": ["place"], "assume": "place(Kim) = 1", "options": {"A": 0, "B": 1, "C": 3}},
            "B",
        ),
        ({"task": "expand", "options": {"A": 2, "B": 4, "C": 3}}, "C"),
        ({"test": "determines", "terms": ["place"], "options": FIRSTS | {"C": "place(Kim) = 2"}}, "C"),
        (
            {"options": {"A": {"could": FIRSTS["A"]}, "B": {"could": [FIRSTS["B"]], "cannot": FIRSTS["A"]}, "C": {}}},
            "B",
        ),
    ],
)
def test_the_solver_chooses_among_options(read, engine, step, chosen):
    symbols = ["[it is sunny] sunny : () -> Bool"] if "sunny" in str(step) else []
    plan = read("Which?\nA) one\nB) two\nC) three", {"symbols": symbols, "ask": [step]}, code=QUEUE)
    assert [option.text for option in plan.steps[0].options] == ["one", "two", "three"]
    assert answer(engine, plan, QUEUE).options == tuple(chosen)


def test_an_option_may_be_rounded_but_not_to_another_whole_number(read, engine):
    step = {"task": "propagate", "term": "postage() + 2000.3", "options": {"A": 2020, "B": 2022}}
    given = {"assume": ["weight() = 10", "!e in Extra: ~ordered(e)"]}
    assert answer(engine, read("Which?\nA) one\nB) two", {"ask": [step | given]}), PARCELS).options == ("A",)


def test_replacing_a_rule_takes_its_id_and_equivalence_both_ways(read, engine, llm):
    rule = engine.load(QUEUE).rules[1]
    options = {"A": "place(Kim) = 1", "B": "place(Kim) < 3", "C": "place(Kim) =< place(Lou)"}
    step = {"test": "replaces", "without": [rule.id], "formula": "place(Kim) < place(Lou)", "options": options}
    plan = read("Which could replace Kim's rule?", {"need": "rules"}, {"ask": [step]}, code=QUEUE)
    assert rule.id not in llm.prompts[0]
    assert f"{rule.id}: place(Kim) < place(Lou)" in llm.prompts[1]
    assert answer(engine, plan, QUEUE).options == ("C",)


def test_no_option_may_be_left_out(read, llm):
    partial = {"ask": [{"test": "must", "options": {"A": FIRSTS["A"]}}]}
    assert read("Which?\nA) one\nB) two", partial, partial, partial, code=QUEUE).steps == ()
    assert "B is missing" in llm.prompts[1]


def test_a_huge_vocabulary_is_cut_to_what_the_turn_and_the_last_question_need(engine):
    kb = engine.load(PARCELS)
    filler = [Symbol(name=f"s{n}", result="Bool", meaning=f"valve {n} is open") for n in range(MAX_SYMBOLS + 20)]
    question = (Step(query=Query(task="propagate", formula="s7()")),)
    conversation = Conversation(id="c", owner="o", kb=kb.ref, question=question)
    message = turn_message(
        "How heavy can it be?", kb.model_copy(update={"symbols": (*filler, *kb.symbols)}), conversation
    )
    assert message.count(" -> ") == MAX_SYMBOLS
    assert "weight :" in message
    assert "s7 :" in message
