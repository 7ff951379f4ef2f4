"""The data of the Document and Review panes."""

import re
from collections import Counter
from itertools import groupby
from typing import Any

from verus_agent.logic import Coverage, Finding, KnowledgeBase, Passage, Rule
from verus_agent.ui.session import heading, title
from verus_agent.wording import Words
from verus_agent.wording.words import listed

_SEVERITY = ("error", "warning", "advice")
_STATUS = {"not_a_rule": "Not a rule", "left_out": "Left out"}
_FLAGS = {
    "assumed": "Common sense that the document does not state",
    "repaired": "Changed to remove a contradiction",
    "suspect": "Failed a check",
}


def document(kb: KnowledgeBase) -> dict[str, Any]:
    """The passages as headings, paragraphs, lists and tables again."""
    several = len({passage.source for passage in kb.passages}) > 1
    blocks: list[dict[str, Any]] = []
    above: tuple[str, ...] = ()
    before = ""
    for _, group in groupby(
        kb.passages, lambda each: (each.source, each.headings, each.kind, each.lead_in, each.columns)
    ):
        passages = list(group)
        first = passages[0]
        headings = (*([first.source] if several else []), *first.headings)
        new = [text for depth, text in enumerate(headings, 1) if headings[:depth] != above[:depth]]
        blocks.append(
            {
                "kind": first.kind,
                "headings": [text for text in new if text.casefold() != title(kb).casefold()],
                "lead_in": first.lead_in if first.lead_in and not before.endswith(first.lead_in) else None,
                "columns": first.columns,
                "passages": [_quote(passage) | {"number": _own_number(passage)} for passage in passages],
            }
        )
        above, before = headings, passages[-1].text
    return {"kb": heading(kb), "blocks": blocks}


def review(kb: KnowledgeBase) -> dict[str, Any]:
    """Each passage beside its formulas, then the rules that have no passage."""
    words = Words(kb)
    coverage = {entry.passage: entry for entry in kb.report.coverage}
    rules: dict[str | None, list[Rule]] = {passage.id: [] for passage in kb.passages}
    for rule in kb.rules:
        rules.setdefault(rule.passage if rule.passage in rules else None, []).append(rule)
    pairs = [_pair(each.text, words.place(each), rules[each.id], coverage.get(each.id)) for each in kb.passages]
    pairs += [_pair(rule.text or "No passage", None, [rule], None) for rule in rules.get(None, [])]
    return {
        "kb": heading(kb),
        "summary": summary(kb),
        "findings": [
            {
                "severity": each.severity,
                "message": describe(kb, each),
                "passages": list(map(_quote, passages_of(kb, each))),
            }
            for each in findings(kb)
        ],
        "pairs": pairs,
    }


def summary(kb: KnowledgeBase) -> str:
    """The report in a few sentences."""
    report = kb.report
    statuses = Counter(entry.status for entry in report.coverage)
    parts = [f"{counted(len(kb.rules), 'rule')} from {counted(len(kb.passages), 'passage')}."]
    if statuses["left_out"]:
        parts.append(f"{counted(statuses['left_out'], 'passage')} left out.")
    if assumed := sum("assumed" in rule.flags for rule in kb.rules):
        parts.append(f"{counted(assumed, 'rule')} added as common sense.")
    if flagged := sum(bool({*rule.flags} - {"assumed"}) for rule in kb.rules):
        parts.append(f"{counted(flagged, 'rule')} flagged for a second look.")
    if report.examples:
        passing = len(report.examples) - sum(finding.kind == "example" for finding in report.findings)
        parts.append(f"{passing} of {counted(len(report.examples), 'example')} pass.")
    parts.append(f"{counted(len(report.findings), 'finding')} to review." if report.findings else "No findings.")
    usage = report.usage
    if report.model and usage.calls:
        cost = f"{counted(usage.calls, 'call')} and {counted(usage.tokens_in + usage.tokens_out, 'token')}"
        parts.append(f"Built by {report.model} in {cost}.")
    elif report.model:
        parts.append(f"Built from earlier replies of {report.model}, with no new call.")
    return " ".join(parts)


def findings(kb: KnowledgeBase) -> list[Finding]:
    return sorted(kb.report.findings, key=lambda finding: _SEVERITY.index(finding.severity))


def describe(kb: KnowledgeBase, finding: Finding) -> str:
    case = listed([Words(kb).fact(*fact) for fact in finding.case.items()])
    return finding.message + (f" Case: {case}." if case else "")


def passages_of(kb: KnowledgeBase, finding: Finding) -> list[Passage]:
    cited = [*finding.passages, *(rule.passage for rule in map(kb.rule, finding.rules) if rule)]
    return list(filter(None, map(kb.passage, dict.fromkeys(cited))))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _own_number(passage: Passage) -> str | None:
    """The number of a passage, unless it is that of a heading above it or is part of its text."""
    number = passage.number
    pattern = rf"(?<![\w.]){re.escape(number or '')}(?!\w)"
    shown = re.match(pattern, passage.text) or any(re.search(pattern, heading) for heading in passage.headings)
    return None if shown else number


def _quote(passage: Passage) -> dict[str, str]:
    return {"id": passage.id, "text": passage.text}


def _pair(text: str, place: str | None, rules: list[Rule], coverage: Coverage | None) -> dict[str, Any]:
    marks = list(dict.fromkeys(_FLAGS.get(flag, flag) for rule in rules for flag in rule.flags))
    doubtful = bool(marks) or (coverage is not None and coverage.status == "left_out")
    if coverage and coverage.status in _STATUS:
        marks.append(": ".join(filter(None, (_STATUS[coverage.status], coverage.reason))))
    return {
        "text": text,
        "place": place,
        "formulas": [rule.formula for rule in rules],
        "marks": marks,
        "doubtful": doubtful,
    }
