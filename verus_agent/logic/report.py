"""What the checks found in a knowledge base, for its owner to review."""

from typing import Literal

from verus_agent.logic.expectation import Example
from verus_agent.logic.record import Facts, Record

CHARS_PER_TOKEN = 4
"""For estimates of what a text costs."""


class Finding(Record):
    """One thing that is, or may be, wrong."""

    kind: str
    """A stable name: `syntax`, `contradiction`, `dead-rule`, `overlap`…"""
    message: str
    severity: Literal["error", "warning", "advice"] = "warning"
    line: int | None = None
    rules: tuple[str, ...] = ()
    passages: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ()
    case: Facts = {}
    """Facts that show it."""


class Coverage(Record):
    """What became of one passage."""

    passage: str
    status: Literal["formalized", "not_a_rule", "left_out"]
    reason: str = ""
    symbols: tuple[str, ...] = ()
    """For a passage left out, the symbols that it would have touched."""


class Usage(Record):
    """What language models cost. A reply from the cache counts only under `cached` and `tokens_saved`."""

    calls: int = 0
    cached: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    tokens_saved: int = 0
    """What the replies from the cache would have cost, estimated from their length."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: count + getattr(other, name) for name, count in self})


class Report(Record):
    findings: tuple[Finding, ...] = ()
    coverage: tuple[Coverage, ...] = ()
    examples: tuple[Example, ...] = ()
    """Cases written from the passages alone; one that fails is also a finding."""
    usage: Usage = Usage()
    model: str | None = None
