"""With no generative model, end to end: the score must not slip, and the bundled assistants must work."""

from collections import Counter
from pathlib import Path

import pytest

from verus_agent import Verus
from verus_agent.evaluation import domains

DOMAINS = Path(__file__).parents[2] / "benchmarks" / "domains"
LEAST_RIGHT = 125
MOST_WRONG = 2


@pytest.fixture
def verus():
    with Verus() as api:
        yield api


def test_the_score_on_the_tuning_domains_holds(verus):
    results = domains.score(verus, DOMAINS)
    outcomes = Counter(result.outcome for result in results)
    misses = [(result.id, result.outcome) for result in results if result.outcome != "right"]
    assert outcomes["right"] >= LEAST_RIGHT, misses
    assert outcomes["wrong"] <= MOST_WRONG, misses


@pytest.mark.parametrize("name", ["bmi", "car_insurance"])
def test_every_starter_question_is_answered(verus, name):
    for starter in verus.kb(name).notes.starters:
        answer = verus.chat(name).ask(starter)
        assert (answer.status, answer.unused) == ("answered", ()), starter


def test_a_conversation_with_a_supposition_and_a_bare_reply(verus):
    chat = verus.chat("car_insurance")
    assert chat.ask("I'm 17 and drive a truck worth 20k. Can I get a policy?").verdict == "no"
    assert chat.ask("what if I were 25").needs == ("licence_years()",)
    eligible, cheapest = chat.ask("three. and what's the cheapest car to insure then?").steps
    assert (eligible.verdict, cheapest.value, cheapest.optimum) == ("yes", "Sedan", 206)
    assert "Sedan | 1.03" in [reason.text for reason in chat.ask("why?").reasons]


def test_words_that_were_not_understood_are_asked_about_only_when_the_answer_is_open(verus):
    assert verus.chat("car_insurance").ask("I crashed while drunk. Am I covered?").verdict == "no"
    assert verus.chat("car_insurance").ask("I drive a van worth 20k. What's the premium?").status == "clarify"
