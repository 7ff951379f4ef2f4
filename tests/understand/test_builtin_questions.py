"""How the built-in reader takes questions, judged by the solver's answers."""

import pytest

from verus_agent.logic import Conversation
from verus_agent.understand.builtin import read

CAMP = """
vocabulary V {
    type Guide := {Ida, Jon, Kai}
    type Trail := {Meadow, Forest, Ridge}
    type Pitch := {Tent, Caravan, Cabin}
    type Extra := {Firewood, Breakfast, Shower}
    [the trail that a guide takes]
    trail : Guide -> Trail  // input
    [the guide is qualified]
    qualified : Guide -> Bool  // table
    [the pay for a trail (euros)]
    rate : Trail -> Int  // table
    [the earnings of a guide (euros)]
    earnings : Guide -> Int  // derived
    [the pitch of the camper]
    pitch : () -> Pitch  // input
    [the camper orders the extra]
    orders : Extra -> Bool  // input
    [the age of the camper (years)]
    age : () -> Int  // input
    [the camper is a resident]
    resident : () -> Bool  // input
    [the rent of a pitch (euros)]
    rent : Pitch -> Int  // table
    [the price of an extra (euros)]
    price : Extra -> Int  // table
    [the camper may use the sauna]
    sauna : () -> Bool  // derived
    [the deposit (euros)]
    deposit : () -> Int  // derived
    [the total bill (euros)]
    bill : () -> Int  // derived
}
theory T:V {
    qualified(Ida) & qualified(Jon) & ~qualified(Kai).
    rate(Meadow) = 40 & rate(Forest) = 60 & rate(Ridge) = 90.
    [Only qualified guides take the ridge.]
    !g in Guide: trail(g) = Ridge => qualified(g).
    trail(Ida) ~= trail(Kai).
    !g in Guide: earnings(g) = rate(trail(g)).
    rent(Tent) = 10 & rent(Caravan) = 20 & rent(Cabin) = 50.
    price(Firewood) = 6 & price(Breakfast) = 9 & price(Shower) = 1.
    pitch() = Cabin => ~orders(Firewood).
    ~(orders(Firewood) & orders(Breakfast)).
    0 =< age() =< 99.
    sauna() <=> age() >= 18 & pitch() ~= Tent.
    [The deposit is 5 euros for residents and 25 for others.]
    deposit() = (if resident() then 5 else 25).
    bill() = rent(pitch()) + sum{{price(e) | e in Extra: orders(e)}} + deposit().
}
"""
OUT = "Ida takes the ridge, Jon the meadow and Kai the forest."


@pytest.fixture(scope="module")
def camp(engine):
    return engine.load(CAMP)


@pytest.fixture
def ask(verus, camp):
    def last_answer(turns):
        chat = verus.chat(camp, keep=False)
        return [chat.ask(turn) for turn in turns.split(" | ")][-1]

    return last_answer


@pytest.mark.parametrize(
    ("turns", "options"),
    [
        ("Who can't take the ridge?", {"Kai"}),
        ("Who is unable to take the ridge?", {"Kai"}),
        ("Who can take the ridge?", {"Ida", "Jon"}),
        ("Which trails can't Kai take?", {"Ridge"}),
        ("I order firewood. Which pitches are ruled out?", {"Cabin"}),
        ("Which extras can't I have with breakfast?", {"Firewood"}),
        ("Which extras can I have with breakfast?", {"Shower"}),
        ("Who doesn't have to take the ridge?", {"Ida", "Jon", "Kai"}),
        ("Who can go with Ida?", {"Jon"}),
        ("Ida takes the ridge. Who else can take the ridge?", {"Jon"}),
        ("Who besides Jon is qualified?", {"Ida"}),
        ("Can Ida take the ridge? | Who else can?", {"Jon"}),
        ("Who can take the ridge? | And the forest?", {"Ida", "Jon", "Kai"}),
        ("Which pitches are there for someone who can't use the sauna?", {"Tent", "Caravan", "Cabin"}),
        ("What can Kai take?", {"Meadow", "Forest"}),
        ("Which extras cost more than 5?", {"Firewood", "Breakfast"}),
    ],
)
def test_who_and_which(ask, turns, options):
    answer = ask(turns)
    assert (answer.status, set(answer.options), answer.possible) == ("answered", options, ())


@pytest.mark.parametrize(
    ("turns", "value"),
    [
        ("Which trail pays best?", "Ridge"),
        ("Which trail pays worst?", "Meadow"),
        (f"{OUT} Who earns the least?", "Jon"),
        (f"{OUT} Whose earnings are highest?", "Ida"),
        (f"{OUT} What are the highest earnings?", 90),
        (f"{OUT} Who earns the least? | And the most?", "Ida"),
        ("What is the most expensive extra?", "Breakfast"),
        ("What is the highest deposit? | And the cheapest?", 5),
        ("How much is breakfast?", 9),
        ("How much does the forest pay?", 60),
        ("I'm a resident. What is the deposit? | What if I weren't?", 25),
        ("I'm a resident. How is the deposit calculated?", 5),
    ],
)
def test_the_value_asked_for(ask, turns, value):
    assert ask(turns).value == value


@pytest.mark.parametrize(
    ("turns", "verdict"),
    [
        ("Does my age matter for the bill?", "no"),
        ("I have a cabin. Does the pitch affect the bill?", "yes"),
        ("Does being a resident make a difference to the deposit?", "yes"),
        ("Does the bill depend on the extras?", "yes"),
        ("What is the deposit? | Does my age matter?", "no"),
        ("I have a tent. Does my age matter for the sauna?", "no"),
        ("I'm a resident. What is the deposit? | Is that over 10?", "no"),
        ("I'm a resident. What is the deposit? | Is that over 10? | And over 3?", "yes"),
        ("What is the lowest bill? | Is that under 20?", "yes"),
        ("Can the bill be under 15? | What about 16?", "yes"),
        ("I'm a resident. What is the deposit, and is it under 10?", "yes"),
        ("Can Kai go with Ida?", "no"),
        ("Can't Kai take the ridge?", "no"),
        ("I'm a resident and only want a shower. Is the bill higher for a cabin than for a tent?", "yes"),
        ("I'm a resident and only want a shower. Is a caravan cheaper than a tent?", "no"),
    ],
)
def test_yes_or_no(ask, turns, verdict):
    assert ask(turns).verdict == verdict


@pytest.mark.parametrize(
    "turns",
    [
        "How many guides can't take the ridge?",
        "Who can't take the ridge with Ida?",
        "Who has the highest rent?",
        "Does my age matter?",
        "Does the deposit affect the bill?",
        "Does the weather affect the bill?",
        "May I use the sauna? | Is that over 5?",
    ],
)
def test_no_other_question_is_answered_instead(ask, turns):
    assert ask(turns).status in ("clarify", "unsupported")


def test_a_lead_that_is_only_possible_is_not_named_as_the_winner(ask):
    answer = ask("Who earns the most?")
    assert (answer.value, answer.options, set(answer.possible)) == (None, (), {"Ida", "Jon", "Kai"})


@pytest.mark.parametrize(
    ("turns", "passage"),
    [
        ("How is the deposit worked out?", "5 euros for residents"),
        ("Who can't take the ridge? | Why?", "Only qualified guides"),
        ("Who can take the ridge? | Why?", "Only qualified guides"),
    ],
)
def test_the_deciding_rule_is_quoted(ask, turns, passage):
    assert any(passage in reason.text for reason in ask(turns).reasons)


def test_what_follows_gives_every_consequence(ask):
    [fixed] = ask("I'm 12 and a resident. What follows?").scenarios
    assert (fixed["sauna()"], fixed["deposit()"]) == (False, 5)


def test_another_one_adds_an_example(ask):
    assert len(ask("Show me two examples. | Another one").scenarios) == 3


def test_a_part_of_a_price_is_not_given_as_the_price(engine, verus):
    kb = engine.load("""
        vocabulary V {
            type Dish := {Soup, Curry}
            [the cost of the ingredients for a dish (euros)]
            ingredients : Dish -> Int  // table
        }
        theory T:V { ingredients(Soup) = 2 & ingredients(Curry) = 5. }
    """)
    assert verus.chat(kb).ask("What is the most expensive dish?").status == "clarify"
    assert verus.chat(kb).ask("Which dish has the most expensive ingredients?").value == "Curry"


def test_people_whom_the_rules_do_not_name_are_ranked(engine, verus):
    kb = engine.load("""
        vocabulary V {
            [the age of the passenger (years)]
            age : () -> Int  // input
            [the fare (euros)]
            fare : () -> Int  // derived
        }
        theory T:V { fare() = (if age() < 12 then 4 else 9). }
    """)
    assert verus.chat(kb).ask("Mia is 8 and Leo is 40. Who has the higher fare?").value == "Leo"


@pytest.mark.parametrize(
    "turn",
    ["Who can't take the ridge?", "Who else is qualified?", "Can Kai go with Ida?", "How much is breakfast?"],
)
def test_a_reading_that_is_easy_to_get_wrong_is_not_confident(camp, turn):
    assert not read(turn, camp, Conversation(id="1", owner="local", kb=camp.ref)).confident
