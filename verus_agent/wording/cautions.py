"""What the reader of an answer should know about the rules behind it."""

from verus_agent.logic import Answer, KnowledgeBase
from verus_agent.logic.terms import symbols_in

MAX_QUOTED = 160

_FLAGS = {
    "assumed": "This rests on common sense that the document does not state",
    "repaired": "This rests on a rule that was changed to remove a contradiction",
    "suspect": "This rests on a rule that failed a check when it was built",
}


def cautions(kb: KnowledgeBase, answer: Answer) -> list[str]:
    """A line for each flagged rule that the answer cites, and for each left-out passage about the same things."""
    lines = [
        f"{_FLAGS.get(flag, 'This rests on a flagged rule')}: {quote(reason.text)}"
        for reason in answer.reasons
        for flag in reason.flags
        if reason.kind == "rule"
    ]
    query = answer.query
    if query is None or answer.status not in ("answered", "conflict"):
        return lines
    touched = set(symbols_in(" ".join(filter(None, (query.term, query.formula, query.report))))) | {query.term}
    touched.update(name for reason in answer.reasons if (rule := kb.rule(reason.rule)) for name in rule.symbols)
    for entry in kb.report.coverage:
        if entry.status == "left_out" and touched & set(entry.symbols) and (passage := kb.passage(entry.passage)):
            lines.append(f"A related passage is not part of the rules, and may matter: {quote(passage.text)}")
    return lines


def quote(text: str) -> str:
    return f'"{text}"' if len(text) <= MAX_QUOTED else f'"{text[:MAX_QUOTED].rstrip()}…"'
