import pytest

from tests import scripted_build as boats
from verus_agent.documents import read_documents
from verus_agent.formalize import formalize
from verus_agent.logic import Upload
from verus_agent.models import open_llm
from verus_agent.settings import Settings


@pytest.fixture
def model(llm, monkeypatch):
    """The scripted LLM, as in an installation without the extra `lint`, which costs a process for each build."""
    monkeypatch.setattr("verus_agent.formalize.folint.find_spec", lambda _: None)
    return open_llm(Settings())


@pytest.fixture
def passages_of():
    return lambda text: read_documents([Upload(name="rules.md", data=text.encode())])


@pytest.fixture
def script(llm):
    """Set the reply to each step: a text, a function of the prompt, or a list of them in turn. The rest go well."""

    def set_replies(**replies):
        usual = {
            "symbols": boats.SYMBOLS,
            "formulas": boats.FORMULAS,
            "examples": boats.json_lines(boats.EXAMPLES),
            "notes": boats.json_lines(boats.NOTES),
        }

        def respond(prompt):
            reply = (usual | replies).get(boats.step_of(prompt), "keep")
            if isinstance(reply, list):
                reply = reply.pop(0) if len(reply) > 1 else reply[0]
            return reply(prompt) if callable(reply) else reply

        llm.prompts.clear()
        llm.respond = respond

    return set_replies


@pytest.fixture
def build(script, model, engine, passages_of):
    def run(document=boats.DOCUMENT, *, previous=None, refinement="full", job=None, **replies):
        script(**replies)
        return formalize(passages_of(document), model, engine, previous=previous, refinement=refinement, job=job)

    return run


@pytest.fixture
def asked(llm):
    """The prompts of one step."""
    return lambda step: [prompt for prompt in llm.prompts if boats.step_of(prompt) == step]
