"""The checks beyond the paper (test cases, the solver's audit, coverage), and their review by the LLM."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from verus_agent.formalize.draft import Edit
from verus_agent.formalize.examples import Failure, run_examples, with_checks
from verus_agent.formalize.folint import folint_advice
from verus_agent.formalize.loading import Loaded
from verus_agent.formalize.semantics import conflict_in
from verus_agent.formalize.syntax import repair_syntax
from verus_agent.formalize.workshop import Problem, Workshop, label_of
from verus_agent.logic import Example, Finding, KnowledgeBase
from verus_agent.logic.terms import spell_fact

MAX_ROUNDS = 2


@dataclass(frozen=True)
class Checked:
    loaded: Loaded
    examples: list[Example]
    failures: list[Failure]
    audit: tuple[Finding, ...]

    @property
    def doubts(self) -> list[Finding]:
        """What the audit found, other than advice and the contradictions that are known to be the document's."""
        return [f for f in self.audit if f.severity != "advice" and not _contradictory(self.loaded.kb, f.rules)]

    @property
    def faults(self) -> int:
        return len(self.failures) + len(self.doubts) + len(self.loaded.draft.unaccounted())

    def dismissing(self, failures: Sequence[Failure]) -> "Checked":
        """Without these test cases."""
        wrong = [failure.example for failure in failures]
        examples = [example for example in self.examples if example not in wrong]
        return replace(self, examples=examples, failures=[f for f in self.failures if f.example not in wrong])

    def kb(self) -> KnowledgeBase:
        return with_checks(
            self.loaded.kb, self.examples, [*(failure.finding for failure in self.failures), *self.audit]
        )


def run_checks(loaded: Loaded, examples: Sequence[Example], workshop: Workshop) -> Checked:
    """Without what merely follows from a contradiction or a left-out passage that the report has already."""
    kb = loaded.kb
    ran, failures = run_examples(kb, examples, workshop.engine, workshop.job)
    left_out = {name for entry in kb.report.coverage if entry.status == "left_out" for name in entry.symbols}
    audit = tuple(
        finding
        for finding in workshop.engine.audit(kb, workshop.job)
        if finding.kind != "unused-symbol" or not left_out.issuperset(finding.symbols)
    )
    return Checked(loaded, ran, failures, audit).dismissing([f for f in failures if _contradictory(kb, f.consulted)])


def _contradictory(kb: KnowledgeBase, rules: Collection[str]) -> bool:
    """Whether these include two rules whose passages are known to contradict each other."""
    known = (finding for finding in kb.report.findings if finding.kind == "contradiction")
    return any(len(set(finding.rules).intersection(rules)) > 1 for finding in known)


def check_and_review(
    loaded: Loaded, examples: Sequence[Example], workshop: Workshop, known: Collection[Finding] = ()
) -> KnowledgeBase:
    """Each finding is put to the LLM once, unless the repair was undone; those `known` from before are not."""
    with workshop.job.step("Checks", "tool") as step:
        checked = run_checks(loaded, examples, workshop)
        at_first = checked.faults
        seen = {finding.message for finding in known}
        undone = False
        for attempt in range(MAX_ROUNDS):
            problems = {key: problem for key, problem in _problems(checked).items() if key not in seen}
            if not problems:
                break
            edit = workshop.repairs("review", checked.loaded.draft, list(problems.values()), attempt * undone)
            checked, undone = _apply_if_better(checked, edit, workshop)
            seen.update(() if undone else problems)
        passed = len(checked.examples) - len(checked.failures)
        step.output = (
            f"Test cases that pass: {passed} of {len(checked.examples)}. "
            f"Doubts: {at_first} at first, {checked.faults} after review."
        )
        return with_checks(checked.kb(), checked.examples, folint_advice(checked.loaded.kb.code, workshop.job))


def _problems(checked: Checked) -> dict[str, Problem]:
    """By a key that stays the same from round to round."""
    loaded = checked.loaded
    problems = {
        excerpt.label: Problem(f"{excerpt.label} has no sentence and no remark. Account for it.", (), [excerpt])
        for excerpt in loaded.draft.unaccounted()
    }
    for failure in checked.failures:
        message = f"E{checked.examples.index(failure.example) + 1}. {failure.in_symbols}"
        problems[failure.finding.message] = _problem(loaded, message, failure.finding, failure.consulted)
    for finding in checked.doubts:
        case = ", ".join(spell_fact(*fact) for fact in finding.case.items())
        problems[finding.message] = _problem(loaded, finding.message + (case and f" For example: {case}."), finding)
    return problems


def _problem(loaded: Loaded, message: str, finding: Finding, consulted: Sequence[str] = ()) -> Problem:
    draft = loaded.draft
    at_fault = loaded.sentences_of([*finding.rules, *consulted])
    labels = ", ".join(label_of(draft, sentence) for sentence in at_fault)
    excerpts = [excerpt for excerpt in draft.excerpts if excerpt.passage.id in finding.passages]
    symbols = [draft.vocabulary.symbols[name] for name in finding.symbols if name in draft.vocabulary.symbols]
    nearby = [sentence for sentence in draft.sentences if not set(excerpts).isdisjoint(sentence.sources)]
    return Problem(
        message + (labels and f" See {labels}."),
        list(dict.fromkeys([*at_fault, *nearby, *draft.mentioning(finding.symbols)])),
        [*excerpts, *(source for symbol in symbols for source in symbol.sources)],
    )


def _apply_if_better(checked: Checked, edit: Edit, workshop: Workshop) -> tuple[Checked, bool]:
    """With the edit, and whether its changes to the logic had to be undone. Its remarks hold either way."""
    draft = checked.loaded.draft
    wrong = [f for f in checked.failures if checked.examples.index(f.example) + 1 in edit.wrong_examples]
    unchanged = checked.dismissing(wrong)
    examples = unchanged.examples
    if remarks := [remark for remark in edit.remarks if remark.kind == "contradiction" or not remark.symbols]:
        unchanged = replace(unchanged, loaded=workshop.load(draft.remarking(*remarks)))
    if not edit.changes_logic:
        return unchanged, False
    loaded = repair_syntax(workshop.load(draft.edited(edit)), workshop)
    if not loaded.broken and not conflict_in(loaded, workshop):
        candidate = run_checks(loaded, examples, workshop)
        # A changed vocabulary must not pass for a repair by making the failing cases ill-typed.
        if candidate.faults + (len(examples) - len(candidate.examples)) <= unchanged.faults:
            return candidate, False
    return unchanged, True
