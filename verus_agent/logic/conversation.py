"""A Conversation: all that one chat remembers."""

from verus_agent.logic.answer import Answer
from verus_agent.logic.kb import KBRef
from verus_agent.logic.plan import Plan, Situation, Step
from verus_agent.logic.record import Record


class Conversation(Record):
    id: str
    owner: str
    kb: KBRef
    stated: Situation = Situation()
    supposed: Situation = Situation()
    elements: dict[str, tuple[str, ...]] = {}
    symbols: tuple[str, ...] = ()
    question: tuple[Step, ...] = ()
    """The last complete question."""
    compare: bool = False
    answer: Answer | None = None
    """The last answer to it, which "why?" explains."""
    asking: str | None = None
    """The term that the assistant has just asked for: a bare reply is its value."""
    readings: dict[str, Plan] = {}
    """The readings that the assistant has just offered, by their words."""
    turns: tuple[str, ...] = ()
    """The person's last few turns, oldest first, so that a reader can resolve "he" and "that"."""
