"""Setting up the language model from the page, which only a person on their own machine may do.

What is set up here lasts until the app stops: the key is never written anywhere.
"""

from dataclasses import replace
from typing import Any

from verus_agent import models
from verus_agent.errors import InputError, ModelError, SetupError
from verus_agent.logic import Job, Progress
from verus_agent.models.choose import DEFAULT_OPENAI
from verus_agent.models.hosted import OPENAI_URL
from verus_agent.models.local import INSTALL_LOCAL, llama_installed
from verus_agent.settings import Settings
from verus_agent.ui.payloads import Connect
from verus_agent.ui.server import runtime
from verus_agent.ui.work import Turn

TEST_CALL_SECONDS = 90

PROVIDERS = (
    {"label": "OpenAI", "base_url": OPENAI_URL, "model": DEFAULT_OPENAI.partition(":")[2], "needs_key": True},
    {"label": "Ollama", "base_url": "http://localhost:11434/v1", "model": "", "needs_key": False},
    {"label": "Another OpenAI-compatible server", "base_url": "", "model": "", "needs_key": False},
)


def view() -> dict[str, Any]:
    llm = runtime.verus().llm
    downloads = models.pending_downloads(_changed(llm="local"))
    if not llama_installed():
        local = {"about": f"This needs the local extra. Run {INSTALL_LOCAL} and start Verus again."}
    elif downloads:
        local = {"about": f"This downloads {' and '.join(map(str, downloads))}.", "button": "Download the local model"}
    else:
        local = {"about": "The local model is downloaded.", "button": "Use the local model"}
    return {"in_use": llm and llm.name, "providers": PROVIDERS, "local": local}


def connect(form: Connect) -> dict[str, Any]:
    """The form's key alone is used: one from the environment must not go to an address typed here."""
    if form.base_url.username or form.base_url.password:
        raise InputError("Leave the name and password out of the base URL, and put the key in its own field.")
    address = str(form.base_url).rstrip("/")
    settings = _changed(llm=f"openai:{form.model}", openai_base_url=address, openai_api_key=form.key or None)
    outcome = _try(settings.model_copy(update={"llm_timeout": min(settings.llm_timeout, TEST_CALL_SECONDS)}), Job())
    runtime.verus().use_models(settings)
    return {"notice": outcome, "waiting": list(runtime.verus().waiting())}


def use_local(turn: Turn) -> str:
    """Download what is missing, try the model and start using it."""
    settings = _changed(llm="local")
    if not llama_installed():
        raise SetupError(f"A local model needs the local extra: {INSTALL_LOCAL}")
    for wanted in models.pending_downloads(settings):
        _download(wanted, turn)
    with turn.step("Try the model", "llm") as step:
        step.output = _try(settings, turn)
    runtime.verus().use_models(settings)
    return step.output


def _download(wanted: models.Download, turn: Turn) -> None:
    meter = Progress("Starting the download")

    def show(done: int, total: int | None) -> None:
        name = f"Downloaded {done / 1e9:.1f}" + (f" of {total / 1e9:.1f} GB" if total else " GB")
        if name != meter.name:
            meter.name = name
            turn.report(replace(meter))

    try:
        models.download(wanted, turn, progress=show)
    finally:
        turn.report(replace(meter, done=True))


def _try(settings: Settings, job: Job) -> str:
    llm = models.open_llm(settings)
    outcome = models.probe(llm, job) if llm else models.Probe(False, models.SETUP_HELP)
    if not outcome.ok:
        raise ModelError(outcome.text)
    return outcome.text


def _changed(**fields: object) -> Settings:
    if runtime.shared():
        raise SetupError("On a shared server, only its operator sets up models.")
    return runtime.verus().settings.model_copy(update=fields)
