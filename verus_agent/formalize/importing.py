"""Makes a knowledge base of FO(·) that a person wrote or edited. No language model is involved."""

import re
from collections.abc import Iterator, Sequence

from verus_agent.documents import passage_id
from verus_agent.engine import Engine
from verus_agent.logic import Coverage, Finding, Job, KnowledgeBase, Notes, Passage, Report, Rule

ASSUMED = "Assumed: "
"""Starts the annotation of a sentence that no passage states, so that the file alone keeps the flag."""

_LASTING = ("contradiction", "example", "misquotation")
"""Findings that hold while their rules do. The solver's are found afresh, as another rule may have mended them."""


def import_kb(
    code: str,
    engine: Engine,
    *,
    passages: Sequence[Passage] = (),
    previous: KnowledgeBase | None = None,
    job: Job | None = None,
) -> KnowledgeBase:
    """Load `code` and tie each rule to the passage that its annotation quotes.

    An annotation that quotes none of `passages` becomes a passage itself. `previous` lends its passages and notes,
    and the flags and findings of the rules that have not changed.
    """
    kb = engine.load(code, job)
    previous = previous or KnowledgeBase(code="")
    known = _Passages(passages or previous.passages)
    rules = tuple(_keep_flags(known.link(rule), previous) for rule in kb.rules)
    misquoting = list(_misquoting(rules, previous))
    suspect = {rule for finding in misquoting for rule in finding.rules}
    rules = tuple(rule.model_copy(update={"flags": ("suspect",)}) if rule.id in suspect else rule for rule in rules)
    unchanged = {rule.id for rule in rules}
    carried = [
        finding
        for finding in previous.report.findings
        if finding.kind in _LASTING and finding.rules and unchanged.issuperset(finding.rules)
    ]
    report = Report(
        findings=(*kb.report.findings, *misquoting, *carried), coverage=_coverage(known.all, rules, previous)
    )
    notes = _notes_that_hold(previous, kb)
    return kb.model_copy(update={"rules": rules, "passages": tuple(known.all), "notes": notes, "report": report})


def _notes_that_hold(previous: KnowledgeBase, kb: KnowledgeBase) -> Notes:
    """A symbol with another meaning must not be said in its old words."""
    declared = {(symbol.name, symbol.meaning, len(symbol.arguments)) for symbol in previous.symbols}
    same = {symbol.name for symbol in kb.symbols if (symbol.name, symbol.meaning, len(symbol.arguments)) in declared}
    symbols = {name: note for name, note in previous.notes.symbols.items() if name in same}
    return previous.notes.model_copy(update={"symbols": symbols})


class _Passages:
    """Finds the passage that an annotation quotes, whatever its case, spacing and punctuation."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.all = list(passages)
        self._document = {_words(passage.text): passage for passage in reversed(passages)}
        self._exact = dict(self._document)

    def link(self, rule: Rule) -> Rule:
        if rule.text.startswith(ASSUMED):
            return rule.model_copy(update={"text": rule.text.removeprefix(ASSUMED), "flags": ("assumed",)})
        words = _words(rule.text)
        if not words.strip():
            return rule
        if passage := self._exact.get(words):
            return rule.model_copy(update={"text": passage.text, "passage": passage.id})
        passage = self._overlapping(words) or self._add(rule.text)
        return rule.model_copy(update={"passage": passage.id})

    def _overlapping(self, words: str) -> Passage | None:
        """The shortest passage that holds the annotation, else the longest that makes up much of it."""
        around = [text for text in self._document if words in text]
        within = [text for text in self._document if text in words and 3 * len(text) >= len(words)]
        best = min(around, key=len, default=None) or max(within, key=len, default=None)
        return self._document[best] if best else None

    def _add(self, text: str) -> Passage:
        passage = self._exact[_words(text)] = Passage(id=passage_id(text), text=text)
        self.all.append(passage)
        return passage


def _words(text: str) -> str:
    return " " + " ".join(re.findall(r"[^\W_]+|[<>≤≥+%]", text.casefold())) + " "


def _keep_flags(rule: Rule, previous: KnowledgeBase) -> Rule:
    before = previous.rule(rule.id)
    if before is None or _words(before.text) != _words(rule.text):
        return rule
    return rule.model_copy(update={"flags": before.flags, "text": before.text, "passage": before.passage})


def _misquoting(rules: Sequence[Rule], previous: KnowledgeBase) -> Iterator[Finding]:
    """A finding for each edited rule whose annotation still gives a figure that the edit took out."""
    quoted = {_words(rule.text) for rule in previous.rules}
    for rule in rules:
        if _words(rule.text) in quoted and previous.rule(rule.id) is None:
            before, after = (
                _figures(" ".join(other.formula for other in version if _words(other.text) == _words(rule.text)))
                for version in (previous.rules, rules)
            )
            if (gone := (before - after) & _figures(rule.text)) and after - before:
                message = f"A formula was edited, but the passage that it quotes still says {min(gone):g}."
                yield Finding(kind="misquotation", message=message, rules=(rule.id,))


def _figures(text: str) -> set[float]:
    return set(map(float, re.findall(r"\b\d+(?:\.\d+)?", re.sub(r"(?<=\d),(?=\d{3}\b)", "", text))))


def _coverage(passages: Sequence[Passage], rules: Sequence[Rule], previous: KnowledgeBase) -> tuple[Coverage, ...]:
    cited = {rule.passage for rule in rules}
    no_longer_cited = {rule.passage for rule in previous.rules} - cited
    before = {entry.passage: entry for entry in previous.report.coverage if entry.passage not in no_longer_cited}
    return tuple(
        Coverage(passage=passage.id, status="formalized")
        if passage.id in cited
        else before.get(passage.id) or Coverage(passage=passage.id, status="left_out", reason="No rule quotes it.")
        for passage in passages
    )
