"""Parsing, repairing and caching replies."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.scripted_llm import Reply
from verus_agent.errors import ModelError
from verus_agent.logic import Job, Record
from verus_agent.models import Message, ask, cached, open_llm, parse_json, unfence
from verus_agent.settings import Settings

HELLO = [Message("user", "Hello")]


class Size(Record):
    size: int


class Cache(dict):
    put = dict.__setitem__


def size(text):
    return parse_json(text, Size).size


@pytest.mark.parametrize(
    "text",
    ['{"size": 3}', 'Here {it} is: {"size": 3}. Done {ok}', '```json\n{"size": 3}\n```\nBye', '```\n{"size": 3}'],
)
def test_json_is_found_among_other_text(text):
    assert size(text) == 3


@pytest.mark.parametrize(
    ("text", "fault"),
    [("three", "no JSON"), ('{"size": 3', "not valid JSON"), ('{"size": "big"}', "size: "), ('{"a":' * 5000, "JSON")],
    ids=["prose", "unfinished", "shape", "deep"],
)
def test_bad_json_gives_feedback(text, fault):
    with pytest.raises(ValueError, match=fault):
        size(text)


def test_unfence_takes_the_longest_block():
    assert unfence("Use\n```\nx\n```\nin\n```idp\np() & q().\n```") == "p() & q()."


def test_a_mistake_goes_back_to_the_model(llm):
    llm.script({"size": "big"}, Reply('{"size": 1}', finish_reason="length"), {"size": 3})
    assert ask(open_llm(Settings()), HELLO, size) == 3
    assert "wrong shape" in llm.prompts[1]
    assert "cut off" in llm.prompts[2]


def test_equal_calls_pay_once_even_at_the_same_time(llm):
    llm.script(Reply("Hi", delay=0.2), "Other seed", "Fresh")
    model, cache, job = open_llm(Settings()), Cache(), Job()
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: cached(model, cache).complete(HELLO, job).text, range(4))) == {"Hi"}
    assert (job.usage.calls, job.usage.cached) == (1, 3)
    assert cached(model, cache).complete(HELLO, seed=1).text == "Other seed"
    assert cached(model, cache, refresh=True).complete(HELLO).text == "Fresh"
    assert cached(model, cache).complete(HELLO).text == "Fresh"


def test_junk_does_not_stay_in_the_cache(llm):
    llm.script("junk", "junk", "junk", {"size": 3})
    model = cached(open_llm(Settings()), Cache())
    with pytest.raises(ModelError, match="no usable reply in 3 tries"):
        ask(model, HELLO, size)
    assert ask(model, HELLO, size) == 3


def test_empty_and_cut_off_replies_are_not_replayed(llm):
    llm.script("", Reply("Hal", finish_reason="length"), "Whole")
    model = cached(open_llm(Settings()), Cache())
    assert [model.complete(HELLO).text for _ in range(4)] == ["", "Hal", "Whole", "Whole"]
