"""The errors, sorted by who can fix them. Each message is written for a person: the cause, then the next step.

VerusError
├── InputError        the person: a file, a name or a value is refused
│   ├── NotFoundError
│   └── InvalidKBError
├── SetupError        the operator: a setting, an extra or a model is missing
│   └── NoModelError
├── ModelError        the provider: a language model is down, slow or returns junk
├── EngineError       nobody: the solver ran out of time or memory, or crashed
└── StoppedError      the person pressed Stop
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError

    from verus_agent.logic.report import Finding


class VerusError(Exception):
    """Any failure that the product expects."""


class InputError(VerusError):
    """Input that is refused."""


class NotFoundError(InputError):
    """No such knowledge base, version or conversation, as far as this person may know."""


class InvalidKBError(InputError):
    """FO(·) that cannot be loaded; `findings` has each line and cause."""

    def __init__(self, message: str, findings: "Sequence[Finding]" = ()) -> None:
        super().__init__(message)
        self.findings = tuple(findings)


class SetupError(VerusError):
    """The installation or its settings cannot do what was asked."""


class NoModelError(SetupError):
    """The job needs a language model, and none is set up."""


class ModelError(VerusError):
    """A language model failed, or its replies stayed unusable."""


class EngineError(VerusError):
    """The solver could not finish a job that has no Answer to carry the status `timeout`."""


class StoppedError(VerusError):
    """The job was stopped on request."""


def describe_invalid(error: "ValidationError") -> str:
    """The first thing that is wrong with a record, in one line."""
    first = error.errors()[0]
    place = ".".join(str(part) for part in first["loc"][:2])
    return f"{place}: {first['msg']}." if place else f"{first['msg']}."
