"""The small-model reader: scripted lines for its checks, and the real SmolLM2 from end to end."""

import pytest

from tests.smollm import smollm
from tests.understand.test_llm_reader import PARCELS
from verus_agent.logic import Conversation, Job, Query
from verus_agent.models import Completion, open_slm
from verus_agent.settings import Settings
from verus_agent.understand import Reader, slm


class Scripted:
    def __init__(self, reply):
        self.reply = reply

    def generate(self, messages, grammar, job):
        return Completion(self.reply)


@pytest.fixture
def read(engine):
    kb = engine.load(PARCELS)
    return lambda turn, reply: slm.read(turn, kb, Conversation(id="c", owner="o", kb=kb.ref), Scripted(reply), Job())


def test_lines_that_the_turn_bears_out_make_a_plan(read):
    plan = read(
        "My parcel weighs 2500 g and I did not order a card. What is the postage?",
        "weight() = 2500 g\nordered(Card) = false\n? postage()",
    )
    assert plan.stated.facts == {"weight()": 2.5, "ordered(Card)": False}
    assert plan.steps[0].query == Query(task="propagate", term="postage()")
    assert "2500 g" in plan.evidence["weight()"]


def test_code_reads_comparisons_and_suppositions(read):
    plan = read("If the weight is over 3 kg, what is the lowest postage?", "weight() = 3 kg\n? min postage()")
    assert (plan.stated.facts, plan.supposed.conditions) == ({}, ("weight() > 3",))
    assert plan.steps[0].query == Query(task="optimize", term="postage()", direction="min")


@pytest.mark.parametrize(
    ("turn", "reply"),
    [
        ("It weighs 3 kg. What is the postage?", "weight() = 3 kg\nordered(Card) = true\n? postage()"),
        ("It weighs 3 kg. What is the postage?", "? postage()"),
        ("It weighs 3 kg. What is the postage?", "weight() = 3 kg\n? worth()"),
        ("The weight is 3. What is the postage?", "worth() = 3\n? postage()"),
        ("I did not order a card. What is the postage?", "ordered(Card) = true\n? postage()"),
        ("I ordered a card. What is the postage?", "? postage()"),
        (
            "I ordered a card or a ribbon. What is the postage?",
            "ordered(Card) = true\nordered(Ribbon) = true\n? postage()",
        ),
        ("What is the lowest postage?", "? max postage()"),
    ],
    ids=["invented", "lost number", "other goal", "misplaced", "polarity", "lost name", "either", "direction"],
)
def test_a_guess_becomes_a_question(read, turn, reply):
    plan = read(turn, reply)
    assert (plan.intent, plan.steps, plan.stated.facts) == ("unclear", (), {})


def test_the_real_model_is_right_or_asks(engine):
    settings = Settings(reader="slm", slm=str(smollm()), local_threads=1, local_context=2048)
    kb, model, job = engine.load(PARCELS), open_slm(settings), Job()
    turns = {
        "The weight is 2500 g. What is the postage?": {"weight()": 2.5},
        "The weight is 3 kg.": {"weight()": 3},
        "The contents are worth 40 euros.": {"worth()": 40},
        "What is the postage?": {},
    }
    reader = Reader(settings, engine, None, model)
    plans = {turn: reader.read(turn, kb, Conversation(id="c", owner="o", kb=kb.ref), job) for turn in turns}
    model.close()
    understood = {turn: plan.stated.facts for turn, plan in plans.items() if plan.intent != "unclear"}
    assert job.usage.calls == len(turns)
    assert understood
    assert understood == {turn: turns[turn] for turn in understood}
