"""Who reads a turn, and what happens when a model fails."""

import pytest

from tests.scripted_llm import Reply
from tests.understand.test_llm_reader import PARCELS, POSTAGE
from verus_agent.errors import StoppedError
from verus_agent.logic import Conversation, Job
from verus_agent.models import open_llm, open_slm
from verus_agent.settings import Settings
from verus_agent.understand import Reader, builtin

PLAIN = "The weight is 3 kg. What is the postage?"
TANGLED = "Unless my aunt objects, either wrap or else ribbon goes on, so what would she be billed?"
CHOICE = "Which is true?\nA) The weight is 3 kg.\nB) The weight is 4 kg."


@pytest.fixture
def read(engine):
    def read(turn, job=None, **overrides):
        settings, kb = Settings(**overrides), engine.load(PARCELS)
        reader = Reader(settings, engine, open_llm(settings), open_slm(settings))
        return reader.read(turn, kb, Conversation(id="c", owner="o", kb=kb.ref), job)

    return read


@pytest.fixture
def unsure(monkeypatch):
    """The built-in reader's real reading, marked as not confident."""
    real = builtin.read
    monkeypatch.setattr(builtin, "read", lambda *given: builtin.Reading(real(*given).plan, confident=False))


def test_only_a_hard_turn_costs_a_call(read, llm):
    assert (read(PLAIN).reader, llm.prompts) == ("builtin", [])
    llm.script({"ask": POSTAGE})
    steps = []
    assert read(TANGLED, Job(steps.append)).reader == "llm"
    assert [(step.kind, step.done) for step in steps] == [("llm", False), ("llm", True)]


def test_a_setting_forces_one_reader(read, llm):
    assert (read(TANGLED, reader="builtin").reader, llm.prompts) == ("builtin", [])
    llm.script({"ask": POSTAGE})
    assert read(PLAIN, reader="llm").reader == "llm"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"reader": "llm"}, "OPENAI_API_KEY"), ({"reader": "slm"}, "VERUS_SLM"), ({"reader": "slm", "slm": "x.gguf"}, "")],
)
def test_a_forced_reader_that_is_not_set_up_says_so(read, settings, cause):
    plan = read(PLAIN, **settings)
    assert plan.intent == "off_topic"
    assert plan.message
    assert cause in plan.message


def test_private_turns_reach_no_server(read, llm):
    assert read(TANGLED, private_turns=True).reader == "builtin"
    assert "VERUS_PRIVATE_TURNS" in read(TANGLED, private_turns=True, reader="llm").message
    assert read(CHOICE, private_turns=True).intent == "off_topic"
    assert llm.prompts == []


@pytest.mark.parametrize(("reply", "cause"), [(Reply("No", status=401), "HTTP 401"), ("junk", "no usable reply")])
def test_a_failing_model_leaves_the_built_in_reading_and_names_the_cause(read, llm, unsure, reply, cause):
    llm.respond = lambda _: reply
    plan = read(PLAIN)
    assert (plan.reader, plan.stated.facts) == ("builtin", {"weight()": 3})
    assert cause in plan.warnings[0]
    assert cause in read(PLAIN, reader="llm").message


def test_multiple_choice_needs_the_large_model(read):
    assert "large language model" in read(CHOICE).message


def test_stop_is_the_one_exception(read, llm):
    job = Job()
    llm.respond = lambda _: job.stop() or Reply("{}", delay=1)
    with pytest.raises(StoppedError):
        read(TANGLED, job)
