"""Longer texts: the record of a case, and the difference between two versions."""

import re

from verus_agent.logic import Answer, Conversation, Difference, Facts, KnowledgeBase
from verus_agent.wording.reply import lead, phrases, reason_line
from verus_agent.wording.words import Words, capital, listed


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


def difference(before: KnowledgeBase, after: KnowledgeBase, found: Difference) -> str:
    """`Given size 19: before, …; now, …`."""
    if found.status == "same":
        return "They decide every case in the same way."
    if found.status == "timeout":
        return "The solver could not settle in the time allowed whether they differ."
    words = Words(after.model_copy(update={"symbols": before.symbols + after.symbols}))

    def said(facts: Facts | None, other: Facts | None) -> str:
        if facts is None:
            return "the rules do not allow that case"
        otherwise = "the rules leave that open" if other else "the rules allow that case"
        return listed([words.statement(*fact, cents=True) for fact in facts.items()]) or otherwise

    if found.before is None and found.after is None:
        return "They differ, but only about things that have no name."

    case = f"given {listed(words.facts(found.facts))}: " if found.facts else ""
    return capital(f"{case}before, {said(found.before, found.after)}; now, {said(found.after, found.before)}.")
