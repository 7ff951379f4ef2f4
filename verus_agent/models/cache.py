"""Pay once: a model whose replies are kept, by model, prompt and seed."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from threading import Lock, Semaphore
from typing import Protocol
from weakref import WeakValueDictionary

from verus_agent.logic import Job, Usage
from verus_agent.logic.report import CHARS_PER_TOKEN
from verus_agent.models.interface import Completion, LanguageModel, Message, holding

# Equal calls queue behind the first, and then find its reply in the cache.
_running: WeakValueDictionary[str, Semaphore] = WeakValueDictionary()
_running_lock = Lock()


class CallCache(Protocol):
    def get(self, key: str) -> str | None: ...

    def put(self, key: str, text: str) -> None:
        """Replace what the key holds. Empty text marks a reply as dropped."""


@dataclass(frozen=True)
class _CachedModel:
    llm: LanguageModel
    cache: CallCache
    refresh: bool

    @property
    def name(self) -> str:
        return self.llm.name

    @property
    def destination(self) -> str | None:
        return self.llm.destination

    def key(self, messages: Sequence[Message], seed: int | None) -> str:
        return hashlib.sha256(json.dumps([self.name, self.destination, list(messages), seed]).encode()).hexdigest()

    def complete(self, messages: Sequence[Message], job: Job | None = None, *, seed: int | None = None) -> Completion:
        job = job or Job()
        key = self.key(messages, seed)
        with _running_lock:
            queue = _running.setdefault(key, Semaphore())
        with holding(queue, job):
            if not self.refresh and (text := self.cache.get(key)):
                characters = len(text) + sum(len(message.content) for message in messages)
                job.spend(Usage(cached=1, tokens_saved=characters // CHARS_PER_TOKEN))
                return Completion(text)
            reply = self.llm.complete(messages, job, seed=seed)
            if not reply.cut_off:
                self.cache.put(key, reply.text)
            return reply


def cached(llm: LanguageModel, cache: CallCache, *, refresh: bool = False) -> LanguageModel:
    """With `refresh` every call is made anew. Empty and cut-off replies are never replayed."""
    return _CachedModel(llm, cache, refresh)


def forget(llm: LanguageModel, messages: Sequence[Message], *, seed: int | None = None) -> None:
    """Drop a reply that proved unusable, if the model has a cache."""
    if isinstance(llm, _CachedModel):
        llm.cache.put(llm.key(messages, seed), "")
