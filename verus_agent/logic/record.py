"""The base of every shared record, and the values that a term can have."""

from pydantic import BaseModel, ConfigDict, StrictBool, StrictFloat, StrictInt, StrictStr

Value = StrictBool | StrictInt | StrictFloat | StrictStr
"""A Boolean, a number, an element's name (never quoted), or a date as `2026-01-31`. A float means its decimal text."""

Facts = dict[str, Value]
"""Term to value: `{"size()": 3, "colour(Box)": "Red"}`."""


class Record(BaseModel):
    """A frozen record; `model_copy(update=...)` makes a changed one."""

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)


def encodable(text: str) -> str:
    """Text that a record can hold: Python reads undecodable input as lone surrogates, which JSON does not take."""
    return text.encode(errors="replace").decode()
