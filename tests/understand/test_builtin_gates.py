"""Words that the built-in reader could not use lead to a question, wherever they could change the answer."""

import pytest

from verus_agent.agent import Agent
from verus_agent.logic import Conversation, Job
from verus_agent.settings import load_settings
from verus_agent.understand import Reader

FERRY = """
vocabulary V {
    type Deck := {One_Berth, Lounge}
    type Singer := {Ida, Jon, Kai}
    [the deck of the ticket]
    deck : () -> Deck  // input
    [the number of bicycles taken]
    bicycles : () -> Int  // input
    [the traveller brings a musical instrument]
    instrument : () -> Bool  // input
    [the weight of the trailer (kg)]
    trailer_weight : () -> Int  // input
    [the weight of the rucksack (kg)]
    rucksack_weight : () -> Int  // input
    [the length of the trip (nights)]
    trip : () -> Int  // input
    [the position of a singer in the evening show]
    position : Singer -> Int  // input
    [the fare (euros)]
    fare : () -> Int  // derived
    [a porter is needed]
    porter : () -> Bool  // derived
}
theory T:V {
    0 =< bicycles() =< 3 & 0 =< trailer_weight() =< 900 & 0 =< rucksack_weight() =< 40 & 1 =< trip() =< 20.
    fare() = (if deck() = Lounge then 20 else 50) + 5 * bicycles() + (if instrument() then 10 else 0).
    porter() <=> rucksack_weight() > 25.
    !s in Singer: 1 =< position(s) =< 3.
    !s, t in Singer: s ~= t => position(s) ~= position(t).
}
"""


@pytest.fixture(scope="module")
def ferry(engine):
    return engine.load(FERRY)


@pytest.fixture
def ask(engine, ferry):
    agent = Agent(ferry, engine, Reader(load_settings(), engine), Job())
    conversation = Conversation(id="1", owner="local", kb=ferry.ref)

    def say(turn):
        nonlocal conversation
        conversation, answer = agent.turn(conversation, turn)
        return answer

    return say


@pytest.mark.parametrize(
    "turn",
    [
        "I have my cello with me. What is the lowest fare?",
        "I have my cello with me. Is there any way the fare is under 25 euros?",
        "I have my cello with me. What range can the fare be in?",
        "Lounge, with one tandem. What is the fare?",
        "What is the fare for a late lounge ticket?",
        "Which way is cheapest?",
        "Could Kai ever be late?",
    ],
)
def test_an_answer_that_a_dropped_word_could_change_is_not_given(ask, turn):
    assert ask(turn).status == "clarify"


def test_a_settled_answer_is_given_despite_a_dropped_statement(ask):
    assert ask("Lounge, with one tandem. My rucksack weighs 30 kg. Is a porter needed?").verdict == "yes"


def test_the_answer_without_the_dropped_words_is_offered(ask):
    offered = ask("I have my cello with me. What is the lowest fare?").replies
    assert ask(offered[-1]).value == 20
    assert ask("What is the highest fare?").value == 75


def test_a_statement_dropped_earlier_is_recalled_once(ask):
    ask("I have my cello with me.")
    reminder = ask("What is the lowest fare?")
    assert (reminder.status, "cello" in reminder.text) == ("clarify", True)
    assert ask("What is the lowest fare?").value == 20


def test_a_statement_that_was_put_right_is_not_recalled(ask):
    ask("I have my cello with me.")
    ask("I bring a musical instrument.")
    assert ask("What is the lowest fare?").value == 30


def test_a_lost_correction_stops_even_a_settled_answer(ask):
    ask("My rucksack weighs 30 kg.")
    assert ask("Sorry, it is 10 kg each.").status == "clarify"
    assert ask("Is a porter needed?").status == "clarify"


@pytest.mark.parametrize(
    ("turn", "facts"),
    [
        ("I'm taking one bicycle", {"bicycles()": 1}),
        ("The trip is two weeks", {"trip()": 14}),
        ("Jon is second and Kai is last", {"position(Jon)": 2, "position(Kai)": 3}),
        ("The trailer is 30 kg, the rucksack 12 kg", {"trailer_weight()": 30, "rucksack_weight()": 12}),
    ],
)
def test_numbers_find_their_place(ask, turn, facts):
    assert ask(turn).facts == facts


@pytest.mark.parametrize(
    ("turn", "query"),
    [
        ("At worst, what is the fare?", {"task": "optimize", "direction": "max"}),
        ("What are the lowest and highest fares?", {"direction": None, "term": "fare()"}),
        ("How heavy can it be without a porter?", {"task": "optimize", "term": "rucksack_weight()"}),
        ("Which deck is cheapest?", {"term": "fare()", "report": "deck()"}),
        ("Is it true that if the rucksack is 30 kg, a porter is needed?", {"facts": {"rucksack_weight()": 30}}),
        ("Can Ida be before Jon?", {"task": "satisfy", "formula": "position(Ida) < position(Jon)"}),
        ("From what rucksack weight is a porter needed?", {"direction": "min", "term": "rucksack_weight()"}),
    ],
)
def test_words_for_an_end_or_an_order_shape_the_question(ask, turn, query):
    assert ask(turn).query.model_dump(include=set(query)) == query
