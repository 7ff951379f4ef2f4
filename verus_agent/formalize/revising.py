"""Starts a draft from an earlier version, so that a revised document or a correction pays only for what changed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from verus_agent.documents import passage_line
from verus_agent.formalize.asking import concurrently
from verus_agent.formalize.budget import PROBLEMS_CHARS, clip, fit
from verus_agent.formalize.draft import Draft, Edit, Remark, RemarkKind, Sentence
from verus_agent.formalize.excerpts import Excerpt, excerpts_of, regroup
from verus_agent.formalize.vocabulary import Vocabulary
from verus_agent.formalize.workshop import Workshop
from verus_agent.logic import KnowledgeBase, Passage, Rule
from verus_agent.logic.terms import NAME

CORRECTION = "correction"
"""The `source` of a passage that the owner wrote."""

_REMARKS: dict[str, RemarkKind] = {"formalized": "in vocabulary", "not_a_rule": "not a rule", "left_out": "left out"}


def with_corrections(passages: Sequence[Passage], previous: KnowledgeBase) -> list[Passage]:
    """The owner's corrections outlive a revision, unless it changes the passages that they correct."""
    standing = {passage.id for passage in passages}
    corrections = [p for p in previous.passages if p.source == CORRECTION and p.id not in standing]
    standing |= {passage.id for passage in corrections}
    quoted = [rule.text for rule in previous.rules if rule.passage in standing]
    return [*passages, *(passage for passage in corrections if any(passage.text in text for text in quoted))]


def draft_from(previous: KnowledgeBase, passages: Sequence[Passage]) -> Draft:
    """What still holds of `previous`. The excerpts that the draft leaves unaccounted for are to be formalized."""
    excerpts = excerpts_of(passages)
    standing: dict[str | None, tuple[Excerpt, ...]] = {}
    for excerpt in excerpts:
        standing[excerpt.passage.id] = (*standing.get(excerpt.passage.id, ()), excerpt)
    contradictions = [finding for finding in previous.report.findings if finding.kind == "contradiction"]
    # When one side of a contradiction goes, the other deserves a fresh reading.
    reopened = {
        p for finding in contradictions if not standing.keys() >= set(finding.passages) for p in finding.passages
    }
    standing = {passage: parts for passage, parts in standing.items() if passage not in reopened}

    vocabulary = _vocabulary(previous)
    remarks = [
        Remark("contradiction", sum(map(standing.__getitem__, f.passages), ()), f.message.partition(": ")[2])
        for f in contradictions
        if standing.keys() >= set(f.passages)
    ]
    for entry in previous.report.coverage:
        if sources := standing.get(entry.passage):
            lost = entry.symbols if entry.status == "left_out" else ()
            remarks.append(Remark(_REMARKS[entry.status], sources, entry.reason.removeprefix("In part: "), lost))
            decided = (vocabulary.symbols[name] for name in entry.symbols if name in vocabulary.symbols)
            vocabulary = vocabulary.declaring(symbol.citing(sources) for symbol in decided)
    defining = set(_lines_in_definitions(previous.code))
    sentences = tuple(
        _sentence(rule, standing.get(rule.passage, ()), rule.line in defining)
        for rule in previous.rules
        if rule.passage is None or rule.passage in standing
    )
    return Draft(excerpts, vocabulary, sentences, tuple(remarks))


def _vocabulary(kb: KnowledgeBase) -> Vocabulary:
    """With the roles that the engine inferred, and the elements that only a structure lists."""
    vocabulary = Vocabulary.of(kb.code)
    listed = dict(re.findall(r"^\s*(\w+)\s*:=\s*\{([^}]*)\}", kb.code, re.M))
    types = (f"type {name} := {{{listed[name]}}}" for name in vocabulary.types if name in listed)
    symbols = (replace(vocabulary.symbols[s.name], role=s.role) for s in kb.symbols if s.name in vocabulary.symbols)
    return vocabulary.declaring([*Vocabulary.of("\n".join(types)).types.values(), *symbols])


def _lines_in_definitions(code: str) -> Iterator[int]:
    bare = re.sub(r"\[[^\]]*\]|//.*", lambda match: "\n" * match[0].count("\n"), code)
    depth = 0
    for number, line in enumerate(bare.splitlines(), 1):
        if depth > 1 or (depth == 1 and line.lstrip().startswith("{")):
            yield number
        depth += line.count("{") - line.count("}")


def _sentence(rule: Rule, excerpts: tuple[Excerpt, ...], defining: bool) -> Sentence:
    formula = rule.formula
    if defining and not re.search("<-|←", formula):
        formula += " <- true"
    quoted = tuple(excerpt for excerpt in excerpts if excerpt.text in rule.text) or excerpts
    sentence = Sentence(f"{formula}.", quoted, tuple(flag for flag in rule.flags if flag != "suspect"))
    return sentence if sentence.text == rule.text else replace(sentence, wording=rule.text)


def revise_formulas(draft: Draft, previous: KnowledgeBase, workshop: Workshop) -> Draft:
    """Formalize the new excerpts beside the sentences that they, or the removed passages, may affect."""
    new = draft.unaccounted()
    standing = {excerpt.passage.id for excerpt in draft.excerpts}
    gone = [
        entry for entry in previous.report.coverage if entry.passage not in standing and entry.status != "not_a_rule"
    ]
    removed = [clip(passage_line(passage)) for entry in gone if (passage := previous.passage(entry.passage))]
    orphaned = [name for entry in gone for name in entry.symbols]
    orphaned += [
        name for rule in previous.rules if rule.passage and rule.passage not in standing for name in rule.symbols
    ]
    batches = regroup(new, (symbol.sources for symbol in draft.vocabulary.symbols.values())) or [[]] * bool(gone)

    def revise(batch: list[Excerpt]) -> Edit:
        first = batch is batches[0]
        affected = [*draft.mentioning(draft.vocabulary.decided_by(batch)), *draft.mentioning(orphaned * first)]
        task = {
            "REMOVED PASSAGES": "\n".join(fit(removed * first, str, PROBLEMS_CHARS // 2)),
            "NEW PASSAGES": clip(" ".join(excerpt.label for excerpt in batch)) or "none",
        }
        return workshop.edit("revision", draft, affected, batch, task)

    with workshop.job.step("Formula extraction", "llm", f"New: {len(new)}. Removed: {len(gone)}.") as step:
        edit = Edit.of(concurrently(revise, batches))
        step.output = "\n".join(sentence.formula for sentence in edit.written)
    return _without_stale(draft.edited(edit), previous)


def _without_stale(draft: Draft, previous: KnowledgeBase) -> Draft:
    """Without the symbols that only removed passages used, their types, and the assumptions about them."""
    stated = {name for sentence in draft.sentences if sentence.sources for name in sentence.symbols}
    stale = {name for rule in previous.rules if rule.passage for name in rule.symbols} - stated
    assumptions = [sentence for sentence in draft.mentioning(stale) if "assumed" in sentence.flags]
    draft = draft.without(assumptions)
    symbols = draft.vocabulary.symbols
    draft = draft.without(symbols[name] for name in stale if name in symbols and not draft.mentioning([name]))
    types = draft.vocabulary.types
    texts = [*(s.signature for s in draft.vocabulary.symbols.values()), *(s.formula for s in draft.sentences)]
    texts += (declared.code.removeprefix(f"type {name}") for name, declared in types.items())
    named = set(re.findall(NAME, " ".join(texts)))
    return draft.without(types[old.name] for old in previous.types if old.name in types and old.name not in named)
