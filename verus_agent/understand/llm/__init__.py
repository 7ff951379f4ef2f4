"""The LLM reader: one call for an ordinary turn, checked by code and by the engine, and repaired from their errors."""

from typing import TYPE_CHECKING

from verus_agent.logic import Conversation, Job, KnowledgeBase, Plan
from verus_agent.models import LanguageModel, Message, ask, parse_json
from verus_agent.resources import prompt
from verus_agent.understand.llm.context import rules_message, turn_message
from verus_agent.understand.llm.reply import Reply
from verus_agent.understand.llm.statements import UnitMismatchError
from verus_agent.understand.llm.translation import Translation

if TYPE_CHECKING:
    from verus_agent.engine import Engine


def read(
    turn: str, kb: KnowledgeBase, conversation: Conversation, llm: LanguageModel, engine: "Engine", job: Job
) -> Plan:
    """Raises ModelError when the model is down or its replies stay unusable."""
    translation = Translation(turn, kb, conversation, engine, job)

    def plan_or_none(text: str) -> Plan | None:
        reply = parse_json(text, Reply)
        try:
            return None if reply.need else translation.plan(reply)
        except UnitMismatchError as error:
            return Plan(intent="unclear", message=str(error), reader="llm")

    def plan_only(text: str) -> Plan:
        if plan := plan_or_none(text):
            return plan
        raise ValueError("You have the rules already.")

    messages = [Message("system", prompt("read_turn")), Message("user", turn_message(turn, kb, conversation))]
    if plan := ask(llm, messages, plan_or_none, job):
        return plan
    messages += [Message("assistant", '{"need": "rules"}'), Message("user", rules_message(turn, kb))]
    return ask(llm, messages, plan_only, job)
