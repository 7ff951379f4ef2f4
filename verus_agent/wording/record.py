"""The record of a case, as Markdown."""

import re

from verus_agent.logic import Answer, Conversation, KnowledgeBase
from verus_agent.wording.reply import lead, phrases, reason_line
from verus_agent.wording.words import Words


def record(kb: KnowledgeBase, conversation: Conversation) -> str:
    """A case as Markdown: its facts, each answer with its passages, and the version that decided it."""
    words = Words(kb, conversation.symbols)
    lines = [f"# Case record: {_escape(kb.notes.title or kb.name)}", ""]
    lines += [f"Knowledge base {_escape(kb.name)}, version {kb.version}. {_escape(kb.notes.notice)}".rstrip(), ""]
    for title, situation in (("Facts", conversation.stated), ("Suppositions", conversation.supposed)):
        if situation:
            lines += [f"## {title}", "", *(f"- {_escape(phrase)}" for phrase in phrases(words, situation)), ""]
    for exchange in conversation.history:
        lines += [f"## {_escape(exchange.turn or 'From the panel')}", "", *_exchange(exchange.answer), ""]
    return "\n".join(lines)


def _exchange(answer: Answer) -> list[str]:
    details = [*map(reason_line, answer.reasons), *(f"Note: {warning}" for warning in answer.warnings)]
    if answer.table:
        details += (" | ".join(row) for row in (answer.table.columns, *answer.table.rows))
    return [_escape(lead(answer)), "", *(f"- {_escape(line)}" for line in details)]


def _escape(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>#&~])", r"\\\1", " ".join(text.split()))
