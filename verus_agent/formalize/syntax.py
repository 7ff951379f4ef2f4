"""The paper's third step, syntax refinement: what the parser or the linter objects to goes back to the LLM."""

from dataclasses import replace

from verus_agent.formalize.draft import Draft, Edit, Part, Remark, Sentence
from verus_agent.formalize.folint import folint_advice
from verus_agent.formalize.loading import Faults, Loaded
from verus_agent.formalize.workshop import Problem, Workshop, label_of

MAX_ROUNDS = 3


def refine_syntax(draft: Draft, workshop: Workshop) -> Loaded:
    """A draft that loads. What cannot be repaired is left out, and its passage says so."""
    with workshop.job.step("Syntax refinement", "tool") as step:
        first = workshop.load(draft)
        loaded = repair_syntax(first, workshop)
        faults = _faults(first, workshop)
        lines = [f"{_text(part)}\n  {message}" for part, message in faults.items()]
        outcome = f"Sent back for repair: {len(faults)}. Left out: {len(loaded.broken)}."
        step.output = "\n".join([*lines, outcome]) if faults else "Every sentence is well formed."
        return _without_broken(loaded, workshop)


def repair_syntax(loaded: Loaded, workshop: Workshop) -> Loaded:
    for attempt in range(MAX_ROUNDS):
        faults = _faults(loaded, workshop)
        if not faults:
            break
        advice = loaded.faults_of(folint_advice(loaded.kb.code, workshop.job)) if loaded.warned else {}
        problems = [
            _problem(loaded.draft, part, f"{message} {advice.get(part, '')}") for part, message in faults.items()
        ]
        edit = workshop.repairs("syntax", loaded.draft, problems, attempt)
        loaded = _apply_harmless(loaded, edit, workshop)
        if not loaded.broken and not edit.changes_logic:
            break
    return loaded


def _faults(loaded: Loaded, workshop: Workshop) -> Faults:
    return {part: message for part, message in loaded.warned.items() if part not in workshop.settled} | loaded.broken


def _text(part: Part) -> str:
    return part.formula if isinstance(part, Sentence) else part.code


def _problem(draft: Draft, part: Part, message: str) -> Problem:
    if isinstance(part, Sentence):
        return Problem(f"{label_of(draft, part)}: {message}", [part])
    return Problem(f"{message} The declaration: {part.code}")


def _apply_harmless(loaded: Loaded, edit: Edit, workshop: Workshop) -> Loaded:
    """With the edit, or as much of it as breaks nothing that loaded before."""
    for_broken = {old: new for old, new in edit.replaced.items() if old in loaded.broken}
    cautious = Edit(edit.declarations, replaced=for_broken, remarks=edit.remarks)
    for attempt in (edit, cautious, replace(cautious, declarations=[])):
        candidate = workshop.load(loaded.draft.edited(attempt))
        if not _harmed(candidate) - _harmed(loaded):
            return candidate
    return loaded


def _harmed(loaded: Loaded) -> set[object]:
    """What the broken parts stand for, which a repair keeps: a sentence's quotation, a declaration's name."""
    return {part.text if isinstance(part, Sentence) else part.name for part in loaded.broken}


def _without_broken(loaded: Loaded, workshop: Workshop) -> Loaded:
    if not loaded.broken:
        return loaded
    remarks = [
        Remark("left out", part.sources, f"Its formula could not be repaired: {message}", part.symbols)
        for part, message in loaded.broken.items()
        if isinstance(part, Sentence)
    ]
    return _without_broken(workshop.load(loaded.draft.without(loaded.broken).remarking(*remarks)), workshop)
