"""llama.cpp in its own process, with the real SmolLM2."""

import subprocess
import sys
import threading

import psutil
import pytest

from tests.smollm import smollm
from verus_agent import Verus
from verus_agent.errors import ModelError, NoModelError, SetupError, StoppedError
from verus_agent.logic import Job
from verus_agent.models import Message, open_llm, open_slm, probe
from verus_agent.settings import Settings

CAPITAL = [Message("user", "What is the capital of France?")]
CITIES = 'root ::= "The capital of France is " ("Rome" | "Paris" | "Oslo")'
ENDLESS = 'root ::= "one two " root'


def small(**settings):
    return open_slm(Settings(**{"slm": str(smollm()), "local_threads": 1, "local_context": 1024} | settings))


def workers():
    return {child for child in psutil.Process().children() if "llama_worker" in " ".join(child.cmdline())}


@pytest.fixture(scope="module")
def slm():
    model = small()
    yield model
    model.close()


def test_the_reply_follows_the_grammar_and_the_prompt(slm):
    assert slm.generate(CAPITAL, CITIES) == ("The capital of France is Paris", False)
    assert probe(slm).ok


def test_each_prefix_is_worked_through_once(slm):
    def spent(topic):
        job = Job()
        reply = slm.generate([Message("system", f"You know all about {topic}. " * 15), *CAPITAL], CITIES, job)
        assert reply.text.endswith("Paris")
        return job.usage.tokens_in

    first, _, again = spent("maps"), spent("rivers"), spent("maps")
    assert again < 25 < 90 < first


def test_the_large_role_runs_the_same_way():
    llm = open_llm(Settings(llm=f"local:{smollm()}", local_threads=1, local_context=512))
    assert llm.destination is None
    assert "Paris" in llm.complete(CAPITAL, seed=1).text
    llm.close()


def test_stop_kills_the_process_and_the_next_call_starts_another():
    before, model, job = workers(), small(), Job()
    assert probe(model).ok
    (process,) = workers() - before
    threading.Timer(0.2, job.stop).start()
    with pytest.raises(StoppedError):
        model.generate(CAPITAL, ENDLESS, job)
    assert not process.is_running()
    assert probe(model).ok
    model.close()


def test_closing_the_product_ends_the_process():
    before = workers()
    with Verus(Settings(slm=str(smollm()), local_threads=1, local_context=512)) as verus:
        assert probe(verus.slm).ok
        (process,) = workers() - before
    assert not process.is_running()


def test_a_timeout_names_its_setting():
    with pytest.raises(ModelError, match="VERUS_LLM_TIMEOUT"):
        small(llm_timeout=0.2).generate(CAPITAL, ENDLESS)


def test_a_prompt_that_does_not_fit_is_refused(slm):
    with pytest.raises(ModelError, match="VERUS_LOCAL_CONTEXT"):
        slm.complete([Message("user", "word " * 2000)])


def test_a_file_that_is_no_model_is_named(tmp_path):
    (tmp_path / "junk.gguf").write_text("junk")
    with pytest.raises(ModelError, match=r"junk\.gguf"):
        small(slm=str(tmp_path / "junk.gguf")).complete(CAPITAL)
    with pytest.raises(SetupError, match="does not exist"):
        small(slm="absent.gguf").complete(CAPITAL)


def test_a_call_never_starts_a_download():
    with pytest.raises(NoModelError, match="verus-agent download"):
        small(slm="nobody/nothing:absent.gguf").complete(CAPITAL)


def test_a_script_without_a_main_guard_runs_once(tmp_path):
    (tmp_path / "script.py").write_text(
        "from verus_agent.models import open_slm, probe\nfrom verus_agent.settings import Settings\n"
        f"print(probe(open_slm(Settings(slm={str(smollm())!r}, local_threads=1, local_context=512))).ok)"
    )
    assert subprocess.check_output([sys.executable, tmp_path / "script.py"], text=True) == "True\n"
