"""The Engine: what the rest of the product calls. The solving happens in workers; this process imports no solver."""

import json
import weakref
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple, Self

from verus_agent.engine.limits import GRACE_SECONDS, LOAD_SECONDS, MAX_WARM_KBS, REVIEW_SECONDS
from verus_agent.engine.pool import Pool, WorkerDiedError
from verus_agent.errors import EngineError, InputError, InvalidKBError
from verus_agent.logic import Answer, AnswerKB, Difference, Finding, Job, KnowledgeBase, Query, Rule


class Text(NamedTuple):
    """What a worker compiles: the code, with a Query's further elements and symbols."""

    code: str
    elements: dict[str, tuple[str, ...]] = {}
    symbols: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        digest, is_dated = _digest(self.code)
        rest = [self.elements, self.symbols, date.today().isoformat() if is_dated else None]
        return sha256((digest + json.dumps(rest, sort_keys=True)).encode()).hexdigest()[:32]


@lru_cache(MAX_WARM_KBS)
def _digest(code: str) -> tuple[str, bool]:
    return sha256(code.encode(errors="backslashreplace")).hexdigest(), "#TODAY" in code


class Engine:
    """Thread-safe. Workers start when first needed, and end with `close` or with this process."""

    def __init__(
        self, *, workers: int = 4, timeout: float = 10.0, memory_mb: int = 2048, cache_dir: Path | None = None
    ) -> None:
        self.timeout = timeout
        self.pool = Pool(workers, memory_mb, cache_dir and cache_dir.resolve())
        weakref.finalize(self, self.pool.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.pool.close()

    def load(self, code: str, job: Job | None = None) -> KnowledgeBase:
        """Compile FO(·) and outline it. Raises InvalidKBError, with a finding for each sentence that fails."""
        return KnowledgeBase.model_validate({"code": code, **self.run("outline", [Text(code)], LOAD_SECONDS, job)})

    def solve(self, kb: KnowledgeBase, query: Query, job: Job | None = None) -> Answer:
        """Raises only StoppedError: a Query that cannot be read gets `clarify`, one that is not decided `timeout`."""
        fields = query.model_dump(exclude_defaults=True)
        try:
            seconds = self.timeout + GRACE_SECONDS
            found: dict[str, Any] = self.run(
                "solve", [_text(kb, query)], seconds, job, query=fields, timeout=self.timeout
            )
        except InvalidKBError as error:
            found = {"status": "clarify", "text": _cause(error, query)}
        except EngineError as error:
            found = {"status": "timeout", "text": str(error)}
        known = {"task": query.task, "facts": query.facts, "assumed": query.assume, "query": query}
        if "reasons" in found:
            rules = {rule.id: rule for rule in kb.rules}
            found["reasons"] = [_quoted(reason, rules.get(reason.get("rule"))) for reason in found["reasons"]]
        return Answer.model_validate({**known, "kb": AnswerKB(name=kb.name, version=kb.version), **found})

    def check(self, kb: KnowledgeBase, query: Query, job: Job | None = None) -> str | None:
        """Why a Query cannot be run, if it cannot. Nothing is solved."""
        try:
            fields = query.model_dump(exclude_defaults=True)
            cause: str | None = self.run("check", [_text(kb, query)], LOAD_SECONDS, job, query=fields)
        except InvalidKBError as error:
            return _cause(error, query)
        return cause

    def export(self, kb: KnowledgeBase, job: Job | None = None) -> str:
        """FO(·) that runs in stock IDP-Z3."""
        return str(self.run("export", [Text(kb.code)], LOAD_SECONDS, job))

    def audit(self, kb: KnowledgeBase, job: Job | None = None) -> tuple[Finding, ...]:
        """What the solver finds wrong with the rules themselves."""
        answer = self.solve(kb, Query(task="explain"), job)
        if answer.status == "conflict":
            message = "These rules contradict each other: " + " ".join(f"“{reason.text}”" for reason in answer.reasons)
            rules = tuple(reason.rule for reason in answer.reasons if reason.rule)
            found = [Finding(kind="contradiction", severity="error", message=message, rules=rules)]
        elif answer.status == "answered":
            found = [Finding.model_validate(finding) for finding in self._review("audit", [kb], job)]
        else:
            message = "The solver could not settle whether the rules can all hold, so they were not checked further."
            found = [Finding(kind="unfinished", severity="advice", message=message)]
        return tuple(_with_passages(finding, kb) for finding in found)

    def diff(self, before: KnowledgeBase, after: KnowledgeBase, job: Job | None = None) -> Difference:
        """A case that the two decide differently, or the proof that there is none. Symbols are matched by name."""
        first, second = ({symbol.name for symbol in kb.symbols} for kb in (before, after))
        if first.isdisjoint(second):
            raise InputError("The two knowledge bases have no symbol in common, so no case can be put to both.")
        warnings = tuple(
            f"Only the {which} speaks of “{symbol.meaning or symbol.name}”."
            for which, kb, other in (("first", before, second), ("second", after, first))
            for symbol in kb.symbols
            if symbol.name not in other
        )
        return Difference.model_validate(self._review("diff", [before, after], job) | {"warnings": warnings})

    def _review(self, operation: str, kbs: Sequence[KnowledgeBase], job: Job | None) -> Any:
        texts = [Text(kb.code) for kb in kbs]
        return self.run(operation, texts, REVIEW_SECONDS + GRACE_SECONDS, job, timeout=REVIEW_SECONDS)

    def run(self, operation: str, texts: Sequence[Text], seconds: float, job: Job | None, **arguments: Any) -> Any:
        """One of the worker's OPERATIONS. If the worker dies under it, another has one try."""
        job = job or Job()
        with suppress(WorkerDiedError):
            return self._run(operation, texts, seconds, job, arguments)
        return self._run(operation, texts, seconds, job, arguments)

    def _run(self, operation: str, texts: Sequence[Text], seconds: float, job: Job, arguments: dict[str, Any]) -> Any:
        """The code only crosses the pipe when the worker lacks it."""
        keys = [text.key for text in texts]
        request = {"operation": operation, "keys": keys, "arguments": arguments}
        with self.pool.worker(keys[0], job) as worker:
            # A new worker's start counts as loading, not against the deadline of the operation.
            reply = worker.call(request, seconds, job) if worker.keys.issuperset(keys) else {"missing": keys}
            while "missing" in reply:
                for key, text in zip(keys, texts, strict=True):
                    opening = {"operation": "open", "arguments": {"key": key, **text._asdict()}}
                    if "invalid" in (opened := worker.call(opening, LOAD_SECONDS, job)):
                        raise InvalidKBError(opened["invalid"], [Finding.model_validate(f) for f in opened["findings"]])
                worker.keys = {*keys, *(worker.keys if len(worker.keys) < 4 * MAX_WARM_KBS else ())}
                reply = worker.call(request, seconds, job)
        return reply["result"]


def _text(kb: KnowledgeBase, query: Query) -> Text:
    return Text(kb.code, {sort: names for sort, names in query.elements.items() if names}, query.symbols)


def _cause(error: InvalidKBError, query: Query) -> str:
    return (
        f"in the further elements or symbols: {error.findings[0].message}"
        if query.elements or query.symbols
        else str(error)
    )


def _quoted(reason: dict[str, Any], rule: Rule | None) -> dict[str, Any]:
    """The caller's record of a rule may have a passage and flags that the code alone lacks."""
    if rule is None:
        return reason
    return reason | {"text": rule.text or reason["text"], "passage": rule.passage, "flags": rule.flags}


def _with_passages(finding: Finding, kb: KnowledgeBase) -> Finding:
    passages = (rule.passage for rule in map(kb.rule, finding.rules) if rule and rule.passage)
    return finding.model_copy(update={"passages": tuple(dict.fromkeys(passages))})
