"""The JSON that the LLM reader is asked for in `prompts/read_turn.txt`."""

from typing import Any, Literal

from pydantic import ConfigDict, Field, model_validator

from verus_agent.logic import Intent, Record, Task, Value
from verus_agent.logic.query import MAX_SCENARIOS

MAX_STEPS = 12
MAX_READINGS = 4

Statement = tuple[str, Value, str] | tuple[str, str]
"""A term, its value and a quote; or a formula and a quote."""
Modality = Literal["could", "must", "cannot", "need_not"]
OptionReply = Value | tuple[Value, ...] | dict[Modality, str | tuple[str, ...]]


class _Strict(Record):
    """A misspelt key is sent back, since ignoring it would lose part of the turn."""

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: Any) -> Any:
        return {key: value for key, value in data.items() if value is not None} if isinstance(data, dict) else data


class StepReply(_Strict):
    task: Task | None = None
    term: str | None = None
    formula: str | None = None
    direction: Literal["min", "max"] | None = None
    report: str | None = None
    count: int | None = Field(default=None, ge=1, le=MAX_SCENARIOS)
    want: str | None = None
    choices: dict[str, str] = {}
    facts: tuple[Statement, ...] = ()
    assume: tuple[str, ...] | str = ()
    without: tuple[str, ...] = ()
    general: bool = False
    within: tuple[int, ...] = ()
    label: str = ""
    over: str | None = None
    values: tuple[Value, ...] = ()
    test: Modality | Literal["determines", "determined", "replaces"] | None = None
    terms: tuple[str, ...] = ()
    options: dict[str, OptionReply] = {}


class Reply(_Strict):
    intent: Intent | None = None
    facts: tuple[Statement, ...] = ()
    suppose: tuple[Statement, ...] = ()
    forget: tuple[str, ...] = ()
    unused: tuple[str, ...] = ()
    elements: dict[str, tuple[str, ...]] = {}
    symbols: tuple[str, ...] = ()
    define: tuple[str, ...] = ()
    ask: tuple[StepReply, ...] = Field(default=(), max_length=MAX_STEPS)
    compare: bool = False
    follow_up: bool = False
    message: str = ""
    readings: tuple["Reply", ...] = Field(default=(), max_length=MAX_READINGS)
    need: Literal["rules"] | None = None
