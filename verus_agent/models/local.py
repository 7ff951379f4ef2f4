"""A GGUF model under llama.cpp, in a process that can be killed."""

import json
import subprocess
import sys
import time
import weakref
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Semaphore, Thread
from typing import IO, Any

from verus_agent.errors import ModelError, SetupError
from verus_agent.logic import Job, Usage
from verus_agent.models.interface import POLL_SECONDS, Completion, Message, holding
from verus_agent.models.replies import without_thinking
from verus_agent.models.weights import Weights, require
from verus_agent.settings import Settings

INSTALL_LOCAL = 'pip install "verus-agent[local]"'
MAX_REPLY_TOKENS = 8192
MAX_GRAMMAR_TOKENS = 512


def llama_installed() -> bool:
    return find_spec("llama_cpp") is not None


class LocalModel:
    """It starts at the first call, serves one call at a time, and starts afresh after a Stop, timeout or crash."""

    destination = None

    def __init__(self, weights: Weights, settings: Settings) -> None:
        self.name = f"local:{weights.name if isinstance(weights, Path) else weights.file}"
        self._weights = weights
        self._settings = settings
        self._turn = Semaphore()
        self._worker: _Worker | None = None

    def complete(self, messages: Sequence[Message], job: Job | None = None, *, seed: int | None = None) -> Completion:
        reply = self._call(messages, job or Job(), seed=seed, grammar=None, max_tokens=MAX_REPLY_TOKENS)
        return reply._replace(text=without_thinking(reply.text))

    def generate(self, messages: Sequence[Message], grammar: str, job: Job | None = None) -> Completion:
        return self._call(messages, job or Job(), seed=None, grammar=grammar, max_tokens=MAX_GRAMMAR_TOKENS)

    def close(self) -> None:
        if worker := self._worker:
            self._worker = None
            worker.kill()

    def _call(self, messages: Sequence[Message], job: Job, **options: Any) -> Completion:
        with holding(self._turn, job):
            if not (self._worker and self._worker.alive):
                self._worker = self._start()
            try:
                self._worker.send({"messages": [message._asdict() for message in messages], **options})
                reply = self._await(self._worker, job)
            except BaseException:
                self.close()
                raise
        if "error" in reply:
            raise ModelError(f"The model {self.name} failed: {reply['error']}")
        job.spend(Usage(calls=1, tokens_in=reply["tokens_in"], tokens_out=reply["tokens_out"]))
        return Completion(reply["text"], reply["cut_off"])

    def _start(self) -> "_Worker":
        if not llama_installed():
            raise SetupError(f"A local model needs llama.cpp. Install it with: {INSTALL_LOCAL}")
        return _Worker(require(self._weights), self._settings.local_context, self._settings.local_threads or 0)

    def _await(self, worker: "_Worker", job: Job) -> dict[str, Any]:
        timeout = self._settings.llm_timeout
        deadline = time.monotonic() + timeout
        while time.monotonic() < deadline:
            job.check()
            with suppress(Empty):
                return worker.replies.get(timeout=POLL_SECONDS)
        raise ModelError(f"The model {self.name} did not reply within {timeout:g} seconds. Raise VERUS_LLM_TIMEOUT.")


class _Worker:
    """The process. It runs a script by path, so it imports neither this package nor the caller's `__main__`."""

    def __init__(self, *arguments: object) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("llama_worker.py")), *map(str, arguments)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.replies: SimpleQueue[dict[str, Any]] = SimpleQueue()
        self.kill = weakref.finalize(self, _kill, self._process)
        Thread(target=_listen, args=(self._process.stdout, self.replies), daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def send(self, request: dict[str, Any]) -> None:
        # A process that has died is reported by the listener.
        with suppress(OSError):
            if pipe := self._process.stdin:
                pipe.write(json.dumps(request).encode() + b"\n")
                pipe.flush()


def _listen(pipe: IO[bytes], replies: SimpleQueue[dict[str, Any]]) -> None:
    with pipe, suppress(ValueError):
        for line in pipe:
            replies.put(json.loads(line))
    replies.put({"error": "llama.cpp stopped without a reply. It may have run out of memory."})


def _kill(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    with suppress(OSError):
        if process.stdin:
            process.stdin.close()
    process.wait()
