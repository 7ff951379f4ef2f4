"""KB creation from top to bottom: the paper's four steps, then our further checks and the notes."""

from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Literal

from verus_agent.engine import Engine
from verus_agent.errors import InputError, InvalidKBError
from verus_agent.formalize.asking import Asker
from verus_agent.formalize.checks import check_and_review, run_checks
from verus_agent.formalize.correcting import apply_correction, correction_passage
from verus_agent.formalize.draft import Draft
from verus_agent.formalize.examples import write_examples
from verus_agent.formalize.excerpts import excerpts_of, passage_ids, sections_of, show_excerpts
from verus_agent.formalize.extraction import extract_formulas, extract_symbols
from verus_agent.formalize.loading import Loaded, load_draft
from verus_agent.formalize.notes import write_notes
from verus_agent.formalize.revising import draft_from, revise_formulas, with_corrections
from verus_agent.formalize.semantics import conflict_in, refine_semantics
from verus_agent.formalize.syntax import refine_syntax, repair_syntax
from verus_agent.formalize.workshop import Workshop
from verus_agent.logic import Job, KnowledgeBase, Passage, Usage
from verus_agent.logic.report import CHARS_PER_TOKEN
from verus_agent.models import LanguageModel
from verus_agent.resources import prompt

Refinement = Literal["none", "syntax", "both", "full"]

SENT_PER_CALL = 2
"""A call sends its section and a vocabulary of about the same length."""


def formalize(
    passages: Sequence[Passage],
    llm: LanguageModel,
    engine: Engine,
    *,
    previous: KnowledgeBase | None = None,
    refinement: Refinement = "full",
    job: Job | None = None,
) -> KnowledgeBase:
    """A checked knowledge base of the passages, with its report.

    `refinement` stops early, for the ablation: "none" raises InvalidKBError if the first draft does not load, "syntax"
    may return rules that cannot all hold, and "both" is the paper's whole method. With `previous`, its vocabulary and
    the rules of unchanged passages are kept.
    """
    job = job or Job()
    spent = job.usage
    draft = draft_from(previous, with_corrections(passages, previous)) if previous else Draft(excerpts_of(passages))
    workshop = Workshop(engine, Asker(llm, job), frozenset(draft.sentences))
    new = draft.unaccounted()

    draft = extract_symbols(draft, new, workshop.asker)
    draft = revise_formulas(draft, previous, workshop) if previous else extract_formulas(draft, workshop.asker)
    if not any(sentence.sources for sentence in draft.sentences):
        raise InputError("The document states no rule, condition or fact that could be formalized.")
    loaded = _unrefined(draft, workshop) if refinement == "none" else refine_syntax(draft, workshop)
    if not loaded.kb.rules:
        raise InvalidKBError(
            f"The language model {llm.name} wrote no formula that could be used. Try a more capable one."
        )
    if refinement in ("both", "full"):
        loaded = refine_semantics(loaded, workshop)
    kb = _check_and_annotate(loaded, passage_ids(new), previous, workshop) if refinement == "full" else loaded.kb
    return _signed(kb, llm, job, spent)


def correct(
    kb: KnowledgeBase, instruction: str, llm: LanguageModel, engine: Engine, job: Job | None = None
) -> KnowledgeBase:
    """The next version, with the owner's correction as a passage. Raises InputError if it cannot be carried out."""
    job = job or Job()
    spent = job.usage
    correction = correction_passage(instruction)
    draft = draft_from(kb, [*(passage for passage in kb.passages if passage.id != correction.id), correction])
    workshop = Workshop(engine, Asker(llm, job), frozenset(draft.sentences))
    with job.step("Correction", "llm", correction.text) as step:
        loaded = repair_syntax(workshop.load(apply_correction(draft, correction, workshop)), workshop)
        if loaded.broken:
            raise InputError("Nothing was changed: the correction could not be written as a rule. Try other words.")
        if core := conflict_in(loaded, workshop):
            quoted = " ".join(dict.fromkeys(f"“{sentence.text}”" for sentence in core))
            raise InputError(f"Nothing was changed, because these could then not all hold: {quoted}")
        step.output = "\n".join(s.formula for s in loaded.draft.sentences if s not in workshop.settled)
    with job.step("Checks", "tool") as step:
        # The test cases that the correction overturns were written from the text that it corrects.
        checked = run_checks(loaded, kb.report.examples, workshop)
        failed_before = {finding.message for finding in kb.report.findings}
        overturned = [failure for failure in checked.failures if failure.finding.message not in failed_before]
        checked = checked.dismissing(overturned)
        step.output = f"Test cases that the correction overturns: {len(overturned)}."
    notes = write_notes(loaded, workshop.asker, kb)
    return _signed(checked.kb().model_copy(update={"notes": notes}), llm, job, spent)


def estimate_tokens(passages: Sequence[Passage]) -> int:
    """Roughly how many tokens a full build sends, repairs aside."""
    calls = [["symbols"], ["formulas", "language"], ["examples"], ["notes"]]
    instructions = sum(len(prompt(f"build_{name}")) for call in calls for name in call)
    sections = (len(show_excerpts(section)) for section in sections_of(excerpts_of(passages)))
    return sum(instructions + len(calls) * SENT_PER_CALL * size for size in sections) // CHARS_PER_TOKEN


def _unrefined(draft: Draft, workshop: Workshop) -> Loaded:
    loaded = load_draft(draft, workshop.engine, workshop.job)
    if loaded.broken:
        raise InvalidKBError(f"The first draft does not load: {next(iter(loaded.broken.values()))}")
    return loaded


def _check_and_annotate(
    loaded: Loaded, new: Collection[str], previous: KnowledgeBase | None, workshop: Workshop
) -> KnowledgeBase:
    before = previous.report if previous else loaded.kb.report
    unchanged = {passage.id for passage in loaded.kb.passages}.difference(new)
    with ThreadPoolExecutor(1) as pool:
        notes = pool.submit(write_notes, loaded, workshop.asker, previous)
        with workshop.job.step("Examples", "llm") as step:
            examples = [example for example in before.examples if unchanged.issuperset(example.passages)]
            examples += write_examples(loaded.kb, workshop.asker, new)
            step.output = "\n".join(dict.fromkeys(example.text for example in examples))
        reviewing = replace(workshop, settled=frozenset(loaded.draft.sentences))
        kb = check_and_review(loaded, examples, reviewing, before.findings)
        return kb.model_copy(update={"notes": notes.result()})


def _signed(kb: KnowledgeBase, llm: LanguageModel, job: Job, spent: Usage) -> KnowledgeBase:
    """With the model's name, and what the job has spent since `spent`."""
    usage = Usage(**{name: count - getattr(spent, name) for name, count in job.usage})
    return kb.model_copy(update={"report": kb.report.model_copy(update={"usage": usage, "model": llm.name})})
