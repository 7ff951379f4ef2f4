"""The built-in reader takes as a fact only what is said of this case as it is, and works out what code can."""

import pytest

from verus_agent.agent import Agent
from verus_agent.logic import Conversation, Job
from verus_agent.settings import load_settings
from verus_agent.understand import Reader, builtin

CLUB = """
vocabulary V {
    type Pass := {Small, Large}
    type Extra := {Sauna, Towel, Locker}
    type Coach := {Ida, Jon, Kai}
    type Hall := {Pool, Court}
    [the age of the member (years)]
    age : () -> Int  // input
    [how long the member has been with the club (years)]
    membership_years : () -> Int  // input
    [the member is a student]
    student : () -> Bool  // input
    [the member is a single parent]
    single_parent : () -> Bool  // input
    [the member has asthma]
    asthma : () -> Bool  // input
    [the member has a high pulse]
    high_pulse : () -> Bool  // input
    [the member was injured at the club]
    injured : () -> Bool  // input
    [the partner of the member is retired]
    partner_retired : () -> Bool  // input
    [the monthly income of the member (euros)]
    income : () -> Int  // input
    [the weekly training time (hours)]
    training : () -> Real  // input
    [the number of guests]
    guests : () -> Int  // input
    [the pass]
    pass_size : () -> Pass  // input
    [the extra is booked]
    booked : Extra -> Bool  // input
    [parking is wanted]
    parking : () -> Bool  // input
    [the hall where a coach works]
    hall : Coach -> Hall  // input
    [the parking charge (euros)]
    parking_charge : () -> Int  // derived
    [the total fee (euros)]
    fee : () -> Int  // derived
    [a medical certificate is needed]
    certificate : () -> Bool  // derived
}
theory T:V {
    0 =< age() =< 120 & 0 =< guests() =< 9 & income() >= 0 & 0 =< training() =< 60 & 0 =< membership_years() =< age().
    parking_charge() = (if parking() & pass_size() = Small then 5 else 0).
    fee() = (if student() | single_parent() | income() < 1000 | partner_retired() then 20 else 40)
        + 3 * #{e in Extra: booked(e)} + 2 * guests() + parking_charge().
    certificate() <=> asthma() | high_pulse() | injured() | age() >= 70.
    hall(Ida) = Pool | hall(Jon) = Pool.
}
"""


@pytest.fixture(scope="module")
def club(engine):
    return engine.load(CLUB)


@pytest.fixture
def ask(engine, club):
    agent = Agent(club, engine, Reader(load_settings(), engine), Job())
    conversation = Conversation(id="1", owner="local", kb=club.ref)

    def say(*turns):
        nonlocal conversation
        for turn in turns:
            conversation, answer = agent.turn(conversation, turn)
        return answer

    return say


NOT_MINE_NOW = [
    "My brother has asthma.",
    "Both my parents have asthma.",
    "I have a sister who has asthma.",
    "The other member was injured.",
    "Tom has asthma.",
    "Asthma runs in my family.",
    "I had asthma as a child.",
    "I might have asthma.",
    "I don't know if I have asthma.",
    "I have pre-asthma.",
    "I have a low pulse.",
    "I'll be 70 in March.",
    "I turn 70 next week.",
]


@pytest.mark.parametrize("statement", NOT_MINE_NOW)
def test_what_is_not_so_of_the_speaker_now_decides_nothing(ask, statement):
    answer = ask(f"{statement} Do I need a certificate?")
    assert (answer.facts, answer.verdict in ("yes", "no")) == ({}, False)


@pytest.mark.parametrize(
    "statement",
    [
        "My doctor says I have asthma.",
        "I was injured last year.",
        "My wife is 60 and I am 72.",
        "I was 69, now I'm 70.",
        "My brother is fine, but I have asthma.",
    ],
)
def test_the_speakers_own_facts_still_count(ask, statement):
    assert ask(f"{statement} Do I need a certificate?").verdict == "yes"


@pytest.mark.parametrize(
    ("turns", "facts"),
    [
        (["My wife is retired"], {"partner_retired()": True}),
        (["I'm retired"], {}),
        (["My wife is a student"], {}),
        (["I'm a parent"], {}),
        (["I'm a single parent"], {"single_parent()": True}),
        (["I hope to become a student"], {}),
        (["My income was 900 but now it's 1500"], {"income()": 1500}),
        (["My income went from 900 to 1500 euros"], {"income()": 1500}),
        (["I'm 40 and I joined at 25"], {"age()": 40, "membership_years()": 15}),
        (["I have been with the club since I was 25"], {}),
        (["I train 2 hours a day, 3 days a week"], {"training()": 6}),
        (["I train 2 hours a day"], {}),
        (["My income is 500 a week"], {"income()": 2174}),
        (["Large, with a towel"], {"pass_size()": "Large", "booked(Towel)": True}),
        (["I bring 1 guest", "What if I bring two more guests?"], {"guests()": 3}),
        (["My income is 2000", "What if my income doubled?"], {"income()": 4000}),
        (["My income is 2000", "What if I earned 10% less?", "What if I earned 500 less?"], {"income()": 1500}),
        (["What if I earned 500 less?"], {}),
        (["I booked the sauna", "Remove the sauna"], {"booked(Sauna)": False}),
        (["I booked the sauna", "Forget the sauna"], {}),
        (["I booked the sauna", "Swap the sauna for a towel"], {"booked(Sauna)": False, "booked(Towel)": True}),
        (["I booked the sauna", "A towel instead"], {"booked(Sauna)": False, "booked(Towel)": True}),
        (["I bring 1 guest", "I'm bringing another guest"], {"guests()": 2}),
        (["I'm 30", "I have 3 and 7"], {"age()": 30}),
        (["I book no extras"], {"booked(Sauna)": False, "booked(Towel)": False, "booked(Locker)": False}),
        (["I'm Kai", "I work in the pool"], {"hall(Kai)": "Pool"}),
    ],
)
def test_facts(ask, turns, facts):
    assert ask(*turns).facts == facts


def test_a_case_may_be_about_someone_else(ask):
    assert ask("My dad is 75.", "Does he need a certificate?").verdict == "yes"


def test_a_question_about_someone_else_leaves_the_speakers_facts_alone(ask):
    assert ask("I'm 30.", "My dad is 75, does he need a certificate?").verdict == "yes"
    assert ask("Do I need a certificate?").facts == {"age()": 30}


def test_one_persons_facts_do_not_answer_for_another(ask):
    assert ask("I have asthma.", "My dad is 50, does he need a certificate?").status == "clarify"


def test_a_reply_about_someone_else_leaves_the_speakers_facts_alone(ask):
    assert ask("I'm 30.", "Does my dad need a certificate?").status == "clarify"
    ask("He's 75.")
    assert ask("What is my fee?").facts == {"age()": 30}


def test_words_that_were_set_aside_can_be_taken_as_said(ask):
    offered = ask("I'll be 70 in March. Do I need a certificate?").replies
    assert ask(offered[-1]).verdict == "yes"


@pytest.mark.parametrize(
    ("turn", "verdict"),
    [
        ("Can Kai work in the pool alone?", "no"),
        ("Can Ida be the only coach in the pool?", "yes"),
        ("Small pass, I want parking. Is parking free?", "no"),
        ("Large pass, I want parking. Do I get free parking?", "yes"),
        ("I want parking. Is the parking safe?", None),
        ("I want parking. Is the parking cheap?", None),
    ],
)
def test_a_deciding_word_is_not_dropped(ask, turn, verdict):
    assert ask(turn).verdict == verdict


def test_another_currency_is_named_as_the_cause(ask):
    assert "EUR" in ask("My income is $2,000").text


@pytest.mark.parametrize(
    "turn",
    [*NOT_MINE_NOW, "My dad is 75.", "I was a student.", "I'm 40 and I joined at 25.", "Remove the sauna."],
)
def test_such_turns_go_to_a_language_model_if_there_is_one(club, turn):
    assert not builtin.read(turn, club, Conversation(id="1", owner="local", kb=club.ref)).confident


def test_examples_for_everybody_else_keep_the_fact_just_given(ask):
    answer = ask("Put Kai in the Pool and give me two ways to place everybody else.")
    assert [scenario["hall(Kai)"] for scenario in answer.scenarios] == ["Pool", "Pool"]


def test_resetting_something_else_forgets_nothing(ask):
    assert ask("I'm 40.", "How do I reset my locker code?").facts == {"age()": 40}
    assert ask("Reset the conversation.").facts == {}


def test_a_bare_correction_is_of_the_number_just_given(ask):
    assert ask("I'm 8.", "I bring 2 guests.", "sorry, 4").facts == {"age()": 8, "guests()": 4}


def test_the_last_day_is_a_date_and_not_a_count_of_days(verus, engine):
    kb = engine.load(
        """vocabulary V {
            [the date on which the book was borrowed] borrowed : () -> Date  // input
            [the date on which the book is brought back] back : () -> Date  // input
            [the time from borrowing to bringing back (days)] kept : () -> Int  // derived
            [the last date for bringing the book back] deadline : () -> Date  // derived
        }
        theory T:V { kept() = back() - borrowed(). deadline() = borrowed() + 21. }"""
    )
    answer = verus.chat(kb).ask("I borrowed it on 1 May 2030. What's the last day to bring it back?")
    assert answer.value == "2030-05-22"


@pytest.mark.parametrize(
    ("turn", "facts"),
    [
        ("I was racing but I had not been drinking or taking drugs.", {"racing()": True, "under_influence()": False}),
        ("Not racing, not carrying passengers or goods for payment.", {"racing()": False, "commercial_use()": False}),
        ("I was drunk. Why isn't the damage covered?", {"under_influence()": True}),
    ],
)
def test_an_or_or_a_not_reaches_only_its_own_statement(verus, turn, facts):
    assert verus.chat("car_insurance").ask(turn).facts == facts


SHOP = """vocabulary V {
    type Good := {Candle, Vase}
    [the good that is ordered] good : () -> Good  // input
    [the quantity ordered] quantity : () -> Int  // input
    [the number of earlier orders] orders : () -> Int  // input
    [the buyer lives in the town] resident : () -> Bool  // input
    [the manager has given consent] manager_consent : () -> Bool  // input
    [the total price (euros)] price : () -> Int  // derived
}
theory T:V {
    1 =< quantity() =< 500 & 0 =< orders() =< 90.
    price() = quantity() * (if good() = Vase then 9 else 2) + (if resident() | manager_consent() then 0 else 5)
        + (if orders() = 0 then 3 else 0).
}"""


@pytest.mark.parametrize(
    ("turn", "facts"),
    [
        ("We need 200 candles. What does that come to?", {"quantity()": 200, "good()": "Candle"}),
        ("I live outside the town.", {"resident()": False}),
        ("I spoke to a manager. What is the total price?", {}),
        ("What is the highest total price for a single order?", {}),
    ],
)
def test_counts_places_and_bare_subjects(verus, engine, turn, facts):
    assert verus.chat(engine.load(SHOP)).ask(turn).facts == facts


def test_not_one_comma_another_gives_the_other(ask):
    assert ask("I want the large pass.", "Sorry, not large, small.").facts == {"pass_size()": "Small"}


def test_a_count_that_is_named_and_not_read_is_asked_about(ask):
    assert ask("Is there any way to bring guests on a small pass?").status == "clarify"


def test_a_limit_put_first_still_asks_for_the_most(ask):
    assert ask("At most how many guests can I bring?").value == 9
