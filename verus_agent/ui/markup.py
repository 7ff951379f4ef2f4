"""Replies as Chainlit's Markdown, in which the words of people and documents stay as they were typed."""

import re
from collections.abc import Sequence
from urllib.parse import urlencode

from verus_agent import wording
from verus_agent.logic import Answer, KBRef, KnowledgeBase, Reason, Table

_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
_VERDICT = re.compile(r"(Yes|No|It depends|Not necessarily)\b[.,:]?")


def escape(text: str) -> str:
    """Indents go too, since they would start a code block in which the backslashes show."""
    return "\n".join(_PUNCTUATION.sub(r"\\\1", line.strip()) for line in text.strip().splitlines())


def inline(text: str) -> str:
    return escape(" ".join(text.split()))


def remark(text: str) -> str:
    """One of the product's own messages, in which `this` is a command."""
    return re.sub(r"\\`([^`\n]+)\\`", lambda span: "`" + re.sub(r"\\(.)", r"\1", span[1]) + "`", escape(text))


def aside(text: str) -> str:
    """Small print."""
    return f"*{inline(text)}*"


def note(text: str) -> str:
    """A warning, in a box."""
    return f"> **Note** {inline(text)}"


def fenced(text: str, label: str = "text") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{label}\n{text}\n{fence}" if text else ""


def address(kb: KBRef, *, version: bool = False) -> str:
    """How the page names a knowledge base: `owner/name@version`. A bundled one has no owner."""
    return (f"{kb.owner}/" if kb.owner else "") + kb.name + (f"@{kb.version}" if version else "")


def quotation(text: str, kb: KBRef, passage: str | None, place: str | None) -> str:
    """A passage, with a link that page.js opens in the document."""
    if passage is None:
        return f"> “{inline(text)}”"
    target = urlencode({"kb": address(kb, version=True), "passage": passage})
    return f"> “{inline(text)}” [{inline(place or 'source')}](#cite?{target})"


def table(shown: Table) -> str:
    head, *rows = (f"| {' | '.join(map(inline, row))} |" for row in (shown.columns, *shown.rows))
    return "\n".join([head, "|" + " --- |" * len(shown.columns), *rows])


def answer_blocks(answer: Answer, kb: KnowledgeBase) -> list[str]:
    """The answer first, then its chain of passages, its table, what was understood, and the warnings."""
    blocks = [_lead(wording.lead(answer)), *_chain(wording.shown_reasons(answer), kb)]
    if answer.table:
        blocks.append(table(answer.table))
    if answer.understood:
        blocks.append(aside(f"Understood: {' · '.join(answer.understood)}"))
    return [*blocks, *map(note, answer.warnings)]


def _lead(text: str) -> str:
    verdict = _VERDICT.match(text)
    if verdict is None or not text[verdict.end() :].startswith(" "):
        return f"**{escape(text)}**" if verdict and verdict[0] == text else escape(text)
    return f"**{escape(verdict[0])}** {escape(text[verdict.end() :])}"


def _rule(reason: Reason, kb: KnowledgeBase) -> str:
    """A quotation with what makes it readable: a row's column names, an item's lead-in, the arithmetic."""
    passage = kb.passage(reason.passage)
    context = (" | ".join(passage.columns) or passage.lead_in) if passage else None
    lines = [f"> {aside(context)}"] if context and context not in reason.text else []
    lines.append(quotation(reason.text, kb.ref, reason.passage, reason.place))
    return "\n>\n".join([*lines, *([f"> {aside(reason.working)}"] if reason.working else [])])


def _chain(reasons: Sequence[Reason], kb: KnowledgeBase) -> list[str]:
    blocks = [_rule(reason, kb) for reason in reasons if reason.kind == "rule"]
    if given := [reason.text for reason in reasons if reason.kind == "fact"]:
        blocks.append(inline(f"Given: {'; '.join(given)}."))
    return list(dict.fromkeys(blocks))
