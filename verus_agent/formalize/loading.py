"""Has the engine load a draft, setting aside the parts that it refuses, and makes the KnowledgeBase of the rest."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from verus_agent.engine import Engine
from verus_agent.errors import InvalidKBError
from verus_agent.formalize.draft import Draft, Part, Remark, Sentence
from verus_agent.formalize.excerpts import Excerpt, passage_ids
from verus_agent.logic import Coverage, Finding, Job, KnowledgeBase, Report, Rule

Faults = dict[Part, str]


@dataclass(frozen=True)
class Loaded:
    draft: Draft
    """All of it, with the broken parts."""
    kb: KnowledgeBase
    """The parts that load."""
    sentences: dict[str, Sentence]
    """By rule id."""
    broken: Faults
    warned: Faults

    def sentences_of(self, rule_ids: Iterable[str | None]) -> list[Sentence]:
        return list(dict.fromkeys(self.sentences[rule] for rule in rule_ids if rule in self.sentences))

    def faults_of(self, findings: Iterable[Finding]) -> Faults:
        """Findings on lines of `kb.code`, by the part at fault."""
        return _faults(self.draft.without(self.broken), findings)


def load_draft(draft: Draft, engine: Engine, job: Job) -> Loaded:
    """One fault can hide another, so this goes on until what remains loads."""
    broken: Faults = {}
    while True:
        sound = draft.without(broken)
        try:
            kb = engine.load(code_of(sound), job)
        except InvalidKBError as error:
            found = _faults(sound, error.findings) or _first_fault(sound, error, engine, job)
            broken |= found
        else:
            break
    parts = _parts_by_line(sound)
    sentences = {rule.id: part for rule in kb.rules if isinstance(part := parts.get(rule.line), Sentence)}
    warnings = [finding for finding in kb.report.findings if finding.severity != "advice"]
    return Loaded(draft, _with_sources(kb, sound, sentences), sentences, broken, _faults(sound, warnings))


def code_of(draft: Draft) -> str:
    return "".join(f"{line}\n" for line, _ in draft.lines())


def _parts_by_line(draft: Draft) -> dict[int, Part | None]:
    return {number: part for number, (_, part) in enumerate(draft.lines(), 1)}


def _faults(draft: Draft, findings: Iterable[Finding]) -> Faults:
    parts = _parts_by_line(draft)
    faults: Faults = {}
    for finding in findings:
        if part := parts.get(finding.line or 0):
            faults[part] = f"{faults.get(part, '')} {finding.message}".strip()
    return faults


def _first_fault(draft: Draft, error: InvalidKBError, engine: Engine, job: Job) -> Faults:
    """For an error that names no line: the part that ends the shortest prefix that fails, by bisection."""
    parts: list[Part] = [*draft.vocabulary.types.values(), *draft.vocabulary.symbols.values(), *draft.sentences]
    if not parts:
        raise error

    def fails(index: int) -> bool:
        try:
            engine.load(code_of(draft.without(parts[index + 1 :])), job)
        except InvalidKBError:
            return True
        return False

    return {parts[bisect_left(range(len(parts) - 1), True, key=fails)]: str(error)}


def _with_sources(kb: KnowledgeBase, draft: Draft, sentences: dict[str, Sentence]) -> KnowledgeBase:
    rules = tuple(_citing(rule, sentences[rule.id]) if rule.id in sentences else rule for rule in kb.rules)
    contradictions = [_contradiction(remark, sentences) for remark in draft.remarks if remark.kind == "contradiction"]
    distinct = {frozenset(finding.passages): finding for finding in contradictions}
    report = Report(findings=(*distinct.values(), *kb.report.findings), coverage=_coverage(draft))
    passages = tuple({excerpt.passage.id: excerpt.passage for excerpt in draft.excerpts}.values())
    return kb.model_copy(update={"rules": rules, "passages": passages, "report": report})


def _citing(rule: Rule, sentence: Sentence) -> Rule:
    passage = sentence.sources[0].passage.id if sentence.sources else None
    return rule.model_copy(update={"text": sentence.text, "passage": passage, "flags": sentence.flags})


def _contradiction(remark: Remark, sentences: dict[str, Sentence]) -> Finding:
    rules = (rule for rule, sentence in sentences.items() if sentence.sources and sentence.sources[0] in remark.sources)
    return Finding(
        kind="contradiction",
        message=f"The document contradicts itself: {remark.reason or 'these passages cannot all hold'}",
        passages=passage_ids(remark.sources),
        rules=tuple(rules),
    )


def _coverage(draft: Draft) -> tuple[Coverage, ...]:
    cited = {source for sentence in draft.sentences for source in sentence.sources}
    remarks: dict[Excerpt, list[Remark]] = {excerpt: [] for excerpt in draft.excerpts}
    unaccounted = Remark("left out", tuple(draft.unaccounted()), "The model wrote nothing for it.")
    for remark in (*draft.remarks, unaccounted):
        for source in remark.sources:
            remarks[source].append(remark)
    entries = []
    for _, run in groupby(draft.excerpts, key=lambda excerpt: excerpt.passage.id):
        excerpts = list(run)
        # A dropped sentence is no loss where another one still states the excerpt.
        said = [r for excerpt in excerpts for r in remarks[excerpt] if r.kind != "drop" or excerpt not in cited]
        entries.append(_passage_coverage(draft, excerpts, said, not cited.isdisjoint(excerpts)))
    return tuple(entries)


def _passage_coverage(draft: Draft, excerpts: Sequence[Excerpt], remarks: Sequence[Remark], cited: bool) -> Coverage:
    passage = excerpts[0].passage.id
    symbols = draft.vocabulary.decided_by(excerpts)
    if losses := [remark for remark in remarks if remark.kind in ("left out", "drop")]:
        symbols += [name for remark in losses for name in remark.symbols]
        reason = ("In part: " if cited else "") + " ".join(dict.fromkeys(remark.reason for remark in losses))
        return Coverage(passage=passage, status="left_out", reason=reason, symbols=tuple(dict.fromkeys(symbols)))
    if cited or any(remark.kind == "in vocabulary" for remark in remarks):
        return Coverage(passage=passage, status="formalized", symbols=tuple(symbols))
    reason = next(remark.reason for remark in remarks if remark.kind == "not a rule")
    return Coverage(passage=passage, status="not_a_rule", reason=reason)
