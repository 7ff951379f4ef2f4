"""From a model's text to a value, with the mistakes sent back for repair."""

import json
import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from verus_agent.errors import ModelError
from verus_agent.logic import Job
from verus_agent.models.cache import forget
from verus_agent.models.interface import LanguageModel, Message

T = TypeVar("T")
R = TypeVar("R", bound=BaseModel)

MAX_TRIES = 3
MAX_FAULTS = 8

_THINKING = re.compile(r"\A(?:.*?</think(?:ing)?>|\s*<think(?:ing)?>.*)", re.DOTALL)
_FENCED = re.compile(r"^[ \t]*```[^\n`]*\n(.*?)(?:```[ \t]*$|\Z)", re.DOTALL | re.MULTILINE)


def without_thinking(text: str) -> str:
    """Some servers put the opening tag in the prompt, and a reply that is cut off has no closing one."""
    return _THINKING.sub("", text).strip()


def unfence(text: str) -> str:
    """The longest code block of a reply, or all of the reply if it has none."""
    blocks: list[str] = _FENCED.findall(text)
    return max(blocks, key=len, default=text).strip()


def parse_json(text: str, record: type[R]) -> R:
    """The JSON object in a reply, as a record. The ValueError is worded as feedback for the model."""
    body = unfence(text)
    start = re.search(r'\{\s*["}]', body) or re.search(r"\{", body)
    if start is None:
        raise ValueError("The reply holds no JSON object.")
    try:
        data, _ = json.JSONDecoder(strict=False).raw_decode(body, start.start())
        return record.model_validate(data)
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"The reply is not valid JSON: {error}.") from None
    except ValidationError as error:
        faults = [f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:MAX_FAULTS]]
        raise ValueError(f"The JSON has the wrong shape: {'; '.join(faults)}.") from None


def ask(
    llm: LanguageModel,
    messages: Sequence[Message],
    parse: Callable[[str], T],
    job: Job | None = None,
    *,
    tries: int = MAX_TRIES,
) -> T:
    """The first reply that `parse` accepts; each ValueError that it raises goes back to the model.

    When the tries run out, the replies are dropped from the cache, so that asking again gets new ones.
    """
    asked: list[Sequence[Message]] = []
    for _ in range(tries):
        asked.append(messages)
        reply = llm.complete(messages, job)
        try:
            if reply.cut_off:
                raise ValueError("The reply was cut off at the length limit; it must be shorter.")
            return parse(reply.text)
        except ValueError as error:
            fault = str(error)
        feedback = Message("user", f"{fault}\nSend the whole reply again, corrected.")
        messages = [*messages, Message("assistant", reply.text or "(nothing)"), feedback]
    for failed in asked:
        forget(llm, failed)
    raise ModelError(f"The language model {llm.name} gave no usable reply in {tries} tries.") from ValueError(fault)
