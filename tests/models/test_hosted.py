"""The real LangChain client against the scripted server."""

import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.scripted_llm import Reply
from verus_agent.errors import ModelError, SetupError, StoppedError
from verus_agent.logic import Job
from verus_agent.models import Message, hosted, open_llm, probe
from verus_agent.settings import Settings

HELLO = [Message("system", "Be {brief}."), Message("user", "Hello")]


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(hosted, "RETRY_WAITS", (0, 0))


def test_a_call_sends_the_messages_and_counts_its_cost(llm):
    llm.script("<think>Hm.</think>\nHi")
    job = Job()
    assert open_llm(Settings()).complete(HELLO, job, seed=7) == ("Hi", False)
    assert llm.prompts == ["Be {brief}.\n\nHello"]
    assert llm.requests[0]["seed"] == 7
    assert job.usage.calls == 1
    assert job.usage.tokens_in > 0


def test_a_cut_off_reply_is_marked(llm):
    llm.script(Reply("<think>So far", finish_reason="length"))
    assert open_llm(Settings()).complete(HELLO) == ("", True)


def test_rate_limits_and_server_faults_are_tried_again_a_few_times(llm):
    llm.script(Reply(status=429), Reply(status=503), "Hi")
    model = open_llm(Settings())
    assert model.complete(HELLO).text == "Hi"
    llm.respond = lambda _: Reply("Overloaded", status=500)
    with pytest.raises(ModelError, match="HTTP 500: Overloaded"):
        model.complete(HELLO)
    assert len(llm.prompts) == 6


def test_a_refused_key_is_tried_once_and_never_shown(llm):
    llm.script(Reply("Incorrect key test-key, or sk-ab***yz", status=401))
    with pytest.raises(ModelError, match="Check its API key") as caught:
        open_llm(Settings()).complete(HELLO)
    assert "test-key" not in str(caught.value)
    assert "sk-" not in str(caught.value)
    assert caught.value.__cause__ is None
    assert len(llm.prompts) == 1


def test_a_server_that_is_down_is_named():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        settings = Settings(llm="openai:any", openai_base_url=f"http://127.0.0.1:{closed.getsockname()[1]}/v1")
        result = probe(open_llm(settings))
    assert not result.ok
    assert "openai:any could not be reached" in result.text


def test_a_slow_reply_times_out(llm):
    llm.script(Reply("Late", delay=3))
    with pytest.raises(ModelError, match="VERUS_LLM_TIMEOUT"):
        open_llm(Settings(llm_timeout=0.3)).complete(HELLO)


def test_stop_ends_the_wait_and_frees_the_slot(llm):
    job, model = Job(), open_llm(Settings(llm_concurrency=1))
    llm.respond = lambda _: job.stop() or Reply("Late", delay=3)
    with pytest.raises(StoppedError):
        model.complete(HELLO, job)
    llm.script("ready")
    assert probe(model).ok


def test_calls_at_once_reach_the_limit_and_no_more(llm):
    slots, pair = threading.Semaphore(2), threading.Barrier(2, timeout=20)

    def respond(_):
        if not slots.acquire(blocking=False):
            return "too many"
        pair.wait()
        slots.release()
        return "fine"

    llm.respond = respond
    model = open_llm(Settings(llm_concurrency=2))
    with ThreadPoolExecutor(6) as pool:
        assert {reply.text for reply in pool.map(model.complete, [HELLO] * 6)} == {"fine"}


@pytest.mark.parametrize(
    ("name", "cause"),
    [("cohere:any", "langchain-cohere"), ("nosuch:any", "nosuch"), ("openai:any", "OPENAI_API_KEY")],
)
def test_what_is_missing_is_named(name, cause, monkeypatch):
    monkeypatch.setitem(sys.modules, "langchain_cohere", None)
    with pytest.raises(SetupError, match=cause):
        open_llm(Settings(llm=name)).complete(HELLO)
