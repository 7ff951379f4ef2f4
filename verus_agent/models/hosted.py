"""Any LangChain chat model, with a time limit, retries, a limit on calls at once, and Stop."""

import asyncio
import os
import re
from collections.abc import Sequence
from concurrent.futures import wait
from contextlib import suppress
from functools import cache
from ipaddress import ip_address
from threading import Lock, Semaphore, Thread
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from dotenv import load_dotenv

from verus_agent.errors import ModelError, SetupError
from verus_agent.logic import Job, Usage
from verus_agent.models.interface import POLL_SECONDS, Completion, Message, holding
from verus_agent.models.replies import without_thinking
from verus_agent.settings import Settings

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel
    from langchain_core.messages import AIMessage

OPENAI_URL = "https://api.openai.com/v1"
RETRY_WAITS = (0.5, 2, 6)
"""Seconds before each further try, unless the provider asks for longer."""
MAX_RETRY_WAIT = 60
MAX_DETAIL = 300

_CUT_OFF = {"length", "max_tokens", "incomplete"}
_ADVICE = {
    401: "Check its API key.",
    403: "Check that the API key may use this model.",
    404: "Check the model's name in VERUS_LLM, and the server's address.",
    429: "Try again later, or lower VERUS_LLM_CONCURRENCY.",
}
_starting = Lock()


class HostedModel:
    """LangChain is imported at the first call, which keeps commands that need no model quick."""

    def __init__(self, name: str, settings: Settings) -> None:
        self.name = name
        self._provider, _, self._model = name.partition(":")
        self._settings = settings
        self._key = settings.openai_api_key.get_secret_value() if settings.openai_api_key else ""
        self._slots = Semaphore(settings.llm_concurrency)
        self._client: BaseChatModel | None = None
        if self._provider != "openai":
            # The other providers read their keys and addresses from the environment alone.
            load_dotenv(".env")
        self.destination = self._destination()

    def complete(self, messages: Sequence[Message], job: Job | None = None, *, seed: int | None = None) -> Completion:
        job = job or Job()
        with _starting:
            self._client = client = self._client or self._connect()
            loop = _loop()
        with holding(self._slots, job):
            call = asyncio.run_coroutine_threadsafe(self._call(client, messages, seed), loop)
            try:
                while not wait([call], POLL_SECONDS).done:
                    job.check()
            finally:
                call.cancel()
        reply = call.result()
        spent: Any = reply.usage_metadata or {}
        job.spend(Usage(calls=1, tokens_in=spent.get("input_tokens", 0), tokens_out=spent.get("output_tokens", 0)))
        endings = (
            reply.response_metadata.get(key) for key in ("finish_reason", "stop_reason", "done_reason", "status")
        )
        return Completion(without_thinking(reply.text), any(str(ending).lower() in _CUT_OFF for ending in endings))

    def _destination(self) -> str | None:
        addresses = {
            "openai": self._settings.openai_base_url or OPENAI_URL,
            "ollama": os.environ.get("OLLAMA_HOST") or "localhost",
        }
        address = addresses.get(self._provider, self._provider)
        try:
            host = urlsplit(address if "//" in address else f"//{address}").hostname or self._provider
        except ValueError:
            raise SetupError(f"The server address for {self.name} is not a valid URL.") from None
        with suppress(ValueError):
            return None if host == "localhost" or ip_address(host).is_loopback else host
        return host

    def _connect(self) -> "BaseChatModel":
        options = self._openai_options() if self._provider == "openai" else {}
        from langchain.chat_models import init_chat_model

        try:
            client: BaseChatModel = init_chat_model(self._model, model_provider=self._provider, **options)
        except ImportError as error:
            raise SetupError(f"{self.name} needs a package that is not installed. {error}") from error
        except Exception as error:
            raise SetupError(f"VERUS_LLM={self.name} cannot be set up: {self._detail(error)}") from None
        return client

    def _openai_options(self) -> dict[str, Any]:
        own_server = self._settings.openai_base_url
        if not (self._key or own_server):
            raise SetupError(f"{self.name} needs OPENAI_API_KEY. Set it in the environment or in .env.")
        return {
            "api_key": self._key or "unused",
            "base_url": own_server or OPENAI_URL,
            "max_retries": 0,
            # Compatible servers seldom have the Responses API, which LangChain picks by the model's name.
            "use_responses_api": False if own_server else None,
        }

    async def _call(self, client: "BaseChatModel", messages: Sequence[Message], seed: int | None) -> "AIMessage":
        options: dict[str, Any] = {"seed": seed} if seed is not None and self._provider == "openai" else {}
        waits = iter(RETRY_WAITS)
        try:
            async with asyncio.timeout(self._settings.llm_timeout):
                while True:
                    try:
                        return await client.ainvoke([tuple[str, str](message) for message in messages], **options)
                    except Exception as error:
                        pause = next(waits, None)
                        if pause is None or not _may_pass(error):
                            # The cause is left off: providers echo keys in their errors.
                            raise self._failure(error) from None
                        await asyncio.sleep(max(pause, _asked_wait(error)))
        except TimeoutError:
            raise ModelError(
                f"The language model {self.name} did not reply within {self._settings.llm_timeout:g} seconds. "
                "Try again, or raise VERUS_LLM_TIMEOUT."
            ) from None

    def _failure(self, error: Exception) -> ModelError:
        status = getattr(error, "status_code", None)
        what = f"failed with HTTP {status}" if status else "could not be reached" if _may_pass(error) else "failed"
        advice = _ADVICE.get(status or 0, "Run `verus-agent doctor` to try it again.")
        return ModelError(f"The language model {self.name} {what}: {self._detail(error)}. {advice}")

    def _detail(self, error: Exception) -> str:
        """The provider's own words on one line, without anything that may be a key."""
        body = getattr(error, "body", None)
        text = str(body.get("message", error) if isinstance(body, dict) else error)
        secrets = [value for name, value in os.environ.items() if re.search("KEY|TOKEN|SECRET", name)]
        for secret in (self._key, *secrets):
            if len(secret) > 3:
                text = text.replace(secret, "[key]")
        text = re.sub(r"\bsk-[\w*-]+|(?<=://)[^/\s]+(?=@)", "[key]", text)
        return " ".join(text.split())[:MAX_DETAIL].rstrip(".") or type(error).__name__


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """Calls run on one loop of their own, where cancelling one closes its connection."""
    loop = asyncio.new_event_loop()
    Thread(target=loop.run_forever, name="verus-llm", daemon=True).start()
    return loop


def _may_pass(error: Exception) -> bool:
    """Whether trying again can help."""
    if isinstance(status := getattr(error, "status_code", None), int):
        return (status in (408, 429) or status >= 500) and getattr(error, "code", None) != "insufficient_quota"
    return bool(getattr(error, "is_retryable", False)) or "Connect" in type(error).__name__


def _asked_wait(error: Any) -> float:
    try:
        return min(float(error.response.headers["retry-after"]), MAX_RETRY_WAIT)
    except (AttributeError, KeyError, ValueError):
        return 0
