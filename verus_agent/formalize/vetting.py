"""The last checks before a version is stored, none of which needs a language model."""

from collections.abc import Iterator, Sequence

from verus_agent.engine import Engine
from verus_agent.logic import Example, Finding, Job, KnowledgeBase

SAVED_TEST = "saved-test"


def vet(kb: KnowledgeBase, tests: Sequence[Example], engine: Engine, job: Job | None = None) -> KnowledgeBase:
    """Add to the report the solver's checks, if no build has run them, and each saved test that fails."""
    job = job or Job()
    findings = [finding for finding in kb.report.findings if finding.kind != SAVED_TEST]
    if kb.report.model is None:
        with job.step("Solver checks", "tool") as step:
            found = engine.audit(kb, job)
            step.output = "\n".join(finding.message for finding in found) or "Nothing found."
        findings += (finding for finding in found if finding not in findings)
    if tests:
        with job.step("Saved tests", "tool") as step:
            failed = list(_failures(kb, tests, engine, job))
            step.output = f"{len(tests) - len(failed)} of {len(tests)} pass."
        findings += failed
    return kb.model_copy(update={"report": kb.report.model_copy(update={"findings": tuple(findings)})})


def _failures(kb: KnowledgeBase, tests: Sequence[Example], engine: Engine, job: Job) -> Iterator[Finding]:
    for test in tests:
        answer = engine.solve(kb, test.query, job)
        if test.expect.misses(answer):
            yield Finding(
                kind=SAVED_TEST,
                message=f"A saved answer no longer holds: {test.text} {answer.text}".rstrip(),
                rules=tuple(reason.rule for reason in answer.reasons if reason.rule),
                case=test.query.facts,
            )
