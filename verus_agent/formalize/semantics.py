"""The paper's fourth step, semantic refinement: a minimal set of sentences that cannot all hold goes back to the LLM.

Unlike the paper, a repair is flagged, and a conflict that is the document's own is reported instead of repaired.
"""

from dataclasses import replace

from verus_agent.errors import InvalidKBError
from verus_agent.formalize.draft import Draft, Edit, Remark, Sentence
from verus_agent.formalize.excerpts import sections_of
from verus_agent.formalize.loading import Loaded
from verus_agent.formalize.syntax import repair_syntax
from verus_agent.formalize.workshop import Problem, Workshop, label_of
from verus_agent.logic import Query

MAX_ROUNDS = 2
"""For one conflict."""
CONFLICTS_PER_SECTION = 4
"""Beyond so many, conflicts are reported without asking."""


def refine_semantics(loaded: Loaded, workshop: Workshop) -> Loaded:
    """A satisfiable draft."""
    allowance = CONFLICTS_PER_SECTION * len(sections_of(loaded.draft.excerpts))
    log: list[str] = []
    with workshop.job.step("Semantic refinement", "tool") as step:
        while core := conflict_in(loaded, workshop):
            log.append("These cannot all hold:\n" + "\n".join(f"  {sentence.formula}" for sentence in core))
            loaded, outcome = _resolve(loaded, core, workshop, MAX_ROUNDS if allowance > 0 else 0)
            log.append(outcome)
            allowance -= 1
        step.output = "\n".join([*log, "The solver finds no conflict among the rules."])
    return loaded


def conflict_in(loaded: Loaded, workshop: Workshop) -> list[Sentence]:
    """A minimal set of sentences that cannot all hold; empty if the solver finds none."""
    answer = workshop.engine.solve(loaded.kb, Query(task="satisfy"), workshop.job)
    if answer.status != "conflict":
        return []
    if core := loaded.sentences_of(reason.rule for reason in answer.reasons):
        return core
    raise InvalidKBError("The rules contradict each other, and the solver could not tell which. Try building again.")


def _resolve(loaded: Loaded, core: list[Sentence], workshop: Workshop, rounds: int) -> tuple[Loaded, str]:
    draft = loaded.draft
    if assumed := [sentence for sentence in core if not sentence.sources]:
        return workshop.load(draft.without(assumed[:1])), "The assumption among them was dropped."
    problem = Problem(f"{', '.join(label_of(draft, sentence) for sentence in core)} cannot all be true.", core)
    verdict = None
    for attempt in range(rounds):
        edit = workshop.repairs("conflict", draft, [problem], attempt)
        if verdict := next((remark for remark in edit.remarks if remark.kind == "contradiction"), None):
            break
        if edit.changes_logic:
            candidate = repair_syntax(workshop.load(draft.edited(_flagged(edit, core))), workshop)
            if not candidate.broken and not _persists(candidate, draft, core, workshop):
                return candidate, "Repaired, and flagged for review."
    return workshop.load(_set_aside(draft, core, verdict)), "Left out, and reported with their passages."


def _flagged(edit: Edit, core: list[Sentence]) -> Edit:
    """Whatever the repair writes is flagged, the whole core if it only redeclares, and what it drops is left out."""
    replaced = edit.replaced or {sentence: [sentence] for sentence in core}
    return Edit(
        edit.declarations,
        [sentence.flagged("repaired") for sentence in edit.added],
        {old: [sentence.flagged("repaired") for sentence in new] for old, new in replaced.items()},
        [replace(remark, kind="left out") if remark.kind == "drop" else remark for remark in edit.remarks],
    )


def _persists(candidate: Loaded, before: Draft, core: list[Sentence], workshop: Workshop) -> bool:
    """Whether a conflict remains other than one that was there already, behind this one."""
    remaining = set(conflict_in(candidate, workshop))
    return bool(remaining) and (remaining == set(core) or not remaining <= set(before.sentences))


def _set_aside(draft: Draft, core: list[Sentence], verdict: Remark | None) -> Draft:
    """Neither side is chosen: both go, so that the other rules stay usable until the owner decides."""
    named = [sentence for sentence in core if verdict and sentence.sources[0] in verdict.sources]
    sides = named if len(named) > 1 else core
    sources = tuple(dict.fromkeys(sentence.sources[0] for sentence in sides))
    reason = verdict.reason if verdict else "as they were formalized, these passages cannot all hold."
    losses = (Remark("left out", side.sources[:1], "It is part of a contradiction.", side.symbols) for side in sides)
    return draft.without(sides).remarking(Remark("contradiction", sources, reason), *losses)
