"""The one narrow interface that every language model stands behind."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import Semaphore
from typing import Literal, NamedTuple, Protocol

from verus_agent.logic import Job

POLL_SECONDS = 0.05
"""How often a wait looks for Stop."""


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    content: str


class Completion(NamedTuple):
    text: str
    cut_off: bool = False
    """The model reached its length limit, so the text is unfinished."""


class LanguageModel(Protocol):
    @property
    def name(self) -> str:
        """As the settings spell it: `openai:MODEL`, `local:FILE`."""

    @property
    def destination(self) -> str | None:
        """The host that text is sent to; None when it stays on this machine."""

    def complete(self, messages: Sequence[Message], job: Job | None = None, *, seed: int | None = None) -> Completion:
        """The reply, without thinking blocks. Raises ModelError, SetupError or StoppedError."""


class SmallModel(LanguageModel, Protocol):
    def generate(self, messages: Sequence[Message], grammar: str, job: Job | None = None) -> Completion:
        """A reply that the GBNF grammar admits. The work on all but the last message is kept for the next call."""


@contextmanager
def holding(slots: Semaphore, job: Job) -> Iterator[None]:
    """Hold one of the slots; the wait for it can be stopped."""
    job.check()
    while not slots.acquire(timeout=POLL_SECONDS):
        job.check()
    try:
        yield
    finally:
        slots.release()
