"""Correcting the rules in words, from the review or typed in the chat."""

import re
from contextlib import suppress

from verus_agent.errors import NotFoundError
from verus_agent.logic import Job, KnowledgeBase, Plan, Situation
from verus_agent.ui import markup, session, switching
from verus_agent.ui.payloads import Ask, Correct
from verus_agent.ui.replies import Button, Reply
from verus_agent.ui.server import runtime
from verus_agent.understand.quantities import find_quantities

_ANNOUNCED = re.compile(r"\s*(?:correction|(?:correct|change|fix) the rules?)\s*:\s*(\S.*)", re.IGNORECASE | re.DOTALL)
_REPLACED = re.compile(r"(?:,\s*not|\binstead of|\brather than)\s+(.+)", re.IGNORECASE)
_PERSONAL = re.compile(r"\b(?:I|my|me|we|our)\b|\?", re.IGNORECASE)


def offer(turn: str) -> Reply | None:
    """Ask before a typed turn changes the rules. None for a turn that does not look like a correction."""
    announced, replaced = _ANNOUNCED.fullmatch(turn), _REPLACED.search(turn)
    if not (announced or (replaced and not _PERSONAL.search(turn))):
        return None
    chat = session.current_chat()
    if replaced and not announced:
        # "…, not 4" is about the rules when 4 is their number, and not one that the person gave.
        quoted = set().union(*(_numbers(rule.text) for rule in chat.kb.rules))
        if not (_numbers(replaced[1]) & quoted) - set(chat.conversation.situation.facts.values()):
            return None
    instruction = announced[1] if announced else turn
    return _confirm(Correct(kb=markup.address(chat.kb.ref), instruction=instruction), None if announced else turn)


def correct(request: Correct, job: Job) -> Reply:
    """This chat moves on to the new version with its facts; other chats keep theirs."""
    verus = runtime.verus()
    before = verus.kb(session.own_name(request.kb))
    if session.destination() not in (None, request.send_to):
        return _confirm(request)
    kb = verus.correct(before.name, request.instruction, job)
    stated = _facts_to_carry(before, kb)
    reply = switching.to_new_version(kb, "is corrected.", job, before)
    if stated:
        session.current_chat().follow(Plan(intent="tell", stated=stated))
    return reply


def _confirm(request: Correct, turn: str | None = None) -> Reply:
    host = session.destination()
    text = "Shall I correct the rules? That makes a new version and keeps the old one."
    text += f" The rules and their passages would be sent to {host}." if host else ""
    buttons = [
        Button(label="Yes, correct the rules", request=request.model_copy(update={"send_to": host}), look="primary")
    ]
    if turn:
        buttons.append(Button(label="No, it is about my case", request=Ask(turn=turn)))
    return Reply([markup.escape(text)], buttons)


def _numbers(text: str) -> set[object]:
    return {quantity.value for quantity in find_quantities(text) if not quantity.weak}


def _facts_to_carry(before: KnowledgeBase, after: KnowledgeBase) -> Situation:
    with suppress(NotFoundError):
        chat = session.current_chat()
        if (chat.kb.owner, chat.kb.name) == (before.owner, before.name):
            facts = chat.conversation.stated.facts
            return Situation(facts={term: value for term, value in facts.items() if after.symbol_of(term)})
    return Situation()
