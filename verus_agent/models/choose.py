"""Which models the settings name, what they still need, and a call that tries one."""

import time
from typing import NamedTuple

from verus_agent.errors import ModelError, SetupError
from verus_agent.logic import Job
from verus_agent.models.hosted import HostedModel
from verus_agent.models.interface import LanguageModel, Message, SmallModel
from verus_agent.models.local import INSTALL_LOCAL, LocalModel, llama_installed
from verus_agent.models.weights import DEFAULT_LLM, DEFAULT_SLM, Download, Weights, on_disk, parse_weights
from verus_agent.settings import Settings

DEFAULT_OPENAI = "openai:gpt-6.2-sol"

SETUP_HELP = f"""\
Set up a language model in one of these ways, in the environment or in a .env file:
- A hosted model: set OPENAI_API_KEY. For another provider, set its key and VERUS_LLM=PROVIDER:MODEL.
- Ollama: set VERUS_LLM=openai:MODEL and OPENAI_BASE_URL=http://localhost:11434/v1.
- On this machine: run `{INSTALL_LOCAL}`, then `verus-agent download` (about {DEFAULT_LLM.gigabytes} GB)."""


class Probe(NamedTuple):
    ok: bool
    text: str


def open_llm(settings: Settings) -> LanguageModel | None:
    """The large model. Nothing is loaded, downloaded or contacted until its first call."""
    name = _llm_name(settings)
    if name == "none":
        return None
    if weights := _llm_weights(settings):
        # A default that nobody has agreed to download is not set up.
        return LocalModel(weights, settings) if settings.llm or on_disk(weights) else None
    if not all(name.partition(":")):
        raise SetupError("VERUS_LLM must be PROVIDER:MODEL (such as openai:MODEL), local, local:FILE or none.")
    return HostedModel(name, settings)


def open_slm(settings: Settings) -> SmallModel | None:
    """The small model, which reads turns under a grammar."""
    weights = _slm_weights(settings)
    return LocalModel(weights, settings) if weights else None


def pending_downloads(settings: Settings) -> list[Download]:
    """The files that these settings need and this machine lacks. Ask the person before passing one to `download`."""
    needed = dict.fromkeys([_llm_weights(settings), _slm_weights(settings)])
    return [weights for weights in needed if isinstance(weights, Download) and not on_disk(weights)]


def probe(model: LanguageModel, job: Job | None = None) -> Probe:
    """Make one tiny call, and say how it went."""
    messages = [Message("user", "Reply with the one word: ready")]
    start = time.monotonic()
    try:
        if isinstance(model, LocalModel):
            reply = model.generate(messages, 'root ::= "ready"', job)
        else:
            reply = model.complete(messages, job)
    except (ModelError, SetupError) as error:
        return Probe(False, str(error))
    if not reply.text:
        return Probe(False, f"{model.name} sent an empty reply.")
    return Probe(True, f"{model.name} replied in {time.monotonic() - start:.1f} s.")


def _llm_name(settings: Settings) -> str:
    if settings.llm:
        return DEFAULT_OPENAI if settings.llm == "openai" else settings.llm.strip()
    if settings.openai_api_key:
        return DEFAULT_OPENAI
    return "local" if llama_installed() else "none"


def _llm_weights(settings: Settings) -> Weights | None:
    provider, _, source = _llm_name(settings).partition(":")
    return parse_weights(source or "local", DEFAULT_LLM) if provider == "local" else None


def _slm_weights(settings: Settings) -> Weights | None:
    return None if settings.slm == "none" else parse_weights(settings.slm, DEFAULT_SLM)
