"""The paper's first two steps, symbol extraction and formula extraction, section by section over one vocabulary."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from verus_agent.formalize.asking import Asker, concurrently
from verus_agent.formalize.draft import Draft, Edit
from verus_agent.formalize.excerpts import Excerpt, regroup, sections_of, show_excerpts
from verus_agent.formalize.merging import merge_sections
from verus_agent.formalize.replies import read_edit
from verus_agent.formalize.vocabulary import Declaration
from verus_agent.logic import Job

WAVE = 8
"""How many sections declare their symbols at once. Each wave sees what the earlier ones declared."""


def extract_symbols(draft: Draft, excerpts: Sequence[Excerpt], asker: Asker) -> Draft:
    """The draft with the symbols of these excerpts. The first section goes alone, as it tends to set the terms."""
    sections = sections_of(excerpts)
    waves = [sections[:1], *(sections[start : start + WAVE] for start in range(1, len(sections), WAVE))]
    with asker.job.step("Symbol extraction", "llm", _extent(sections)) as step:
        for wave in waves:
            replies = concurrently(partial(_declare, draft, asker, len(sections) > 1), wave)
            draft = replace(draft, vocabulary=merge_sections(draft.vocabulary, replies, asker))
        step.output = draft.vocabulary.show("")
    return draft


def _declare(draft: Draft, asker: Asker, announce: bool, section: Sequence[Excerpt]) -> tuple[str, list[Declaration]]:
    """The vocabulary that a section was shown, and what it declared."""
    passages = show_excerpts(section)
    known = draft.vocabulary.show(passages)
    with _progress(asker, announce).step(f"Symbols of {_place(section)}", "llm"):
        parts = {"VOCABULARY SO FAR": known, "PASSAGES": passages}
        return known, asker.ask(["symbols"], parts, partial(read_edit, draft=draft)).declarations


def extract_formulas(draft: Draft, asker: Asker) -> Draft:
    """The passages that bear on one symbol are formalized together, so an exception meets its rule."""
    batches = regroup(draft.excerpts, (symbol.sources for symbol in draft.vocabulary.symbols.values()))
    with asker.job.step("Formula extraction", "llm", _extent(batches)) as step:
        for edit in concurrently(partial(_write, draft, asker, len(batches) > 1), batches):
            draft = draft.edited(edit, shrink=False)
        step.output = "\n".join(sentence.formula for sentence in draft.sentences)
    return draft


def _write(draft: Draft, asker: Asker, announce: bool, batch: Sequence[Excerpt]) -> Edit:
    passages = show_excerpts(batch)
    parts = {"VOCABULARY": draft.vocabulary.show(passages, draft.vocabulary.decided_by(batch)), "PASSAGES": passages}
    with _progress(asker, announce).step(f"Formulas of {_place(batch)}", "llm"):
        return asker.ask(["formulas", "language"], parts, partial(read_edit, draft=draft))


def _progress(asker: Asker, announce: bool) -> Job:
    """A lone section needs no step of its own."""
    return asker.job if announce else Job()


def _place(section: Sequence[Excerpt]) -> str:
    headings = section[0].passage.headings
    return f"the section from “{headings[-1] if headings else section[0].text[:40]}”"


def _extent(sections: Sequence[Sequence[Excerpt]]) -> str:
    return f"Passages: {len({excerpt.passage.id for part in sections for excerpt in part})}. Sections: {len(sections)}."
