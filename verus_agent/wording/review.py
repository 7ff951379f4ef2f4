"""A knowledge base's report as plain text: what was found, what was left out, and each passage beside its formulas."""

from collections import Counter
from collections.abc import Iterator

from verus_agent.logic import Finding, KnowledgeBase, Passage, Rule
from verus_agent.wording.words import Words, listed

_SEVERITIES = ("error", "warning", "advice")
_STATUSES = {"formalized": "formalized", "not_a_rule": "not a rule", "left_out": "left out"}


def review(kb: KnowledgeBase) -> str:
    """What its owner needs to check it."""
    words = Words(kb)
    findings = sorted(kb.report.findings, key=lambda finding: _SEVERITIES.index(finding.severity))
    sections = {
        "Findings": [line for finding in findings for line in _finding(kb, words, finding)] or ["None."],
        "Left out": list(_left_out(kb, words)),
        "Symbols": list(_symbols(kb)),
        "Passages and their formulas": list(_passages(kb, words)),
        "Rules that quote no passage": [
            line for rule in kb.rules if not kb.passage(rule.passage) for line in _unsourced(rule)
        ],
    }
    blocks = ["\n".join([title, *(f"  {line}" for line in lines)]) for title, lines in sections.items() if lines]
    return "\n\n".join(["\n".join(_overview(kb)), *blocks])


def _overview(kb: KnowledgeBase) -> Iterator[str]:
    report = kb.report
    yield f"{kb.name or 'Knowledge base'}, version {kb.version}" + (f": {kb.notes.title}" if kb.notes.title else "")
    yield from filter(None, (kb.notes.summary, kb.notes.notice))
    statuses: Counter[str] = Counter(entry.status for entry in report.coverage)
    coverage = ", ".join(f"{statuses[status]} {name}" for status, name in _STATUSES.items())
    yield f"Rules: {len(kb.rules)}. Passages: {coverage}."
    if report.examples:
        failing = sum(finding.kind == "example" for finding in report.findings)
        yield f"Test cases written from the passages: {len(report.examples) - failing} of {len(report.examples)} pass."
    if report.model:
        usage = report.usage
        yield (
            f"Built by {report.model}. Calls: {usage.calls}, and {usage.cached} from the cache. "
            f"Tokens: {usage.tokens_in:,} in, {usage.tokens_out:,} out."
        )


def _finding(kb: KnowledgeBase, words: Words, finding: Finding) -> Iterator[str]:
    line = f" (line {finding.line})" if finding.line else ""
    yield f"{finding.severity.capitalize()}{line}: {finding.message}"
    if finding.case:
        yield f"  Case: {listed([words.fact(*fact) for fact in finding.case.items()])}"
    cited = finding.passages or (rule.passage for rule in map(kb.rule, finding.rules) if rule)
    yield from (f"  {_quoted(words, passage)}" for passage in map(kb.passage, dict.fromkeys(cited)) if passage)


def _left_out(kb: KnowledgeBase, words: Words) -> Iterator[str]:
    for entry in kb.report.coverage:
        if entry.status == "left_out" and (passage := kb.passage(entry.passage)):
            yield from (_quoted(words, passage), f"  {entry.reason}")


def _symbols(kb: KnowledgeBase) -> Iterator[str]:
    for symbol in kb.symbols:
        unit = f" ({symbol.unit})" if symbol.unit else ""
        meaning = f": {symbol.meaning}" if symbol.meaning else ""
        yield f"{symbol.name}({', '.join(symbol.arguments)}), {symbol.role}{meaning}{unit}"


def _passages(kb: KnowledgeBase, words: Words) -> Iterator[str]:
    coverage = {entry.passage: entry for entry in kb.report.coverage}
    for passage in kb.passages:
        yield _quoted(words, passage)
        rules = [rule for rule in kb.rules if rule.passage == passage.id]
        yield from map(_formula, rules)
        entry = coverage.get(passage.id)
        if entry and entry.status != "formalized":
            yield f"  ({_STATUSES[entry.status]}{': ' * bool(entry.reason)}{entry.reason})"
        elif not rules:
            yield "  (in the vocabulary, or in the formula of another passage)"


def _unsourced(rule: Rule) -> list[str]:
    return [rule.text or "(no annotation)", _formula(rule)]


def _quoted(words: Words, passage: Passage) -> str:
    place = words.place(passage)
    return f'"{passage.text}"' + (f" ({place})" if place else "")


def _formula(rule: Rule) -> str:
    return f"  {' '.join(rule.formula.split())}" + (f"  [{', '.join(rule.flags)}]" if rule.flags else "")
