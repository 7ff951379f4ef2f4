"""The build's calls to the LLM: prompts put together, calls run side by side, cut-off replies continued."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from verus_agent.errors import ModelError
from verus_agent.logic import Job
from verus_agent.models import LanguageModel, Message, forget
from verus_agent.resources import prompt

T = TypeVar("T")
R = TypeVar("R")

MAX_THREADS = 16
MAX_TRIES = 2
MAX_CONTINUATIONS = 4
TAIL_CHARS = 600


class UnusableReplyError(ModelError):
    """The model answers, but not in the form asked for. The optional steps of a build go on without it."""


def concurrently(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """The results in order. After a failure, work that has not begun is dropped."""
    with ThreadPoolExecutor(MAX_THREADS) as pool:
        return list(pool.map(work, items))


@dataclass(frozen=True)
class Asker:
    llm: LanguageModel
    job: Job

    def ask(self, prompts: Sequence[str], parts: dict[str, str], read: Callable[[str], R]) -> R:
        """What `read` makes of the reply to the named prompt files and the titled parts.

        A ValueError from `read` is one more try. Equal arguments give equal messages, so the cache can resume a build.
        """
        system = Message("system", "\n".join(prompt(f"build_{name}") for name in prompts))
        request = "\n\n".join(f"{title}\n{text}" for title, text in parts.items() if text)
        asked: list[list[Message]] = []
        for _ in range(MAX_TRIES):
            try:
                return read(self._whole_reply(system, request, asked))
            except ValueError as error:
                request += f"\n\nYour last reply could not be used. {error} Reply in the form asked for."
        for messages in asked:
            forget(self.llm, messages)
        raise UnusableReplyError(
            f"The language model {self.llm.name} gave no usable reply in {MAX_TRIES} tries. "
            "Try again, or set up a more capable model."
        )

    def _whole_reply(self, system: Message, request: str, asked: list[list[Message]]) -> str:
        """A cut-off reply keeps its whole lines, and the model is asked for the rest."""
        text = ""
        for _ in range(1 + MAX_CONTINUATIONS):
            rest = f"\n\nYour reply was cut off. Write only the lines that follow these:\n{text[-TAIL_CHARS:]}"
            asked.append([system, Message("user", request + (rest if text else ""))])
            reply = self.llm.complete(asked[-1], self.job)
            if not reply.cut_off:
                return text + reply.text
            whole_lines = reply.text.rpartition("\n")[0]
            if not whole_lines:
                break
            text += whole_lines + "\n"
        if not text:
            raise ValueError("It was cut off before its first line ended.")
        return text
